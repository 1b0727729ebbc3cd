import csv
import json
import os
import subprocess
import sys
import time

import pytest

from motion_style import cli
from motion_style.batch import receipts

from support import clips


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number in range(40):
        clips.bvh(
            tmp_path / f"in/{number:02}.bvh",
            clips.clip(["walk", "jump", "wave", "kick"][number % 4]).take(slice(number // 4, 60)),
        )
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != receipts.FOLDER}


def test_a_batch_matches_its_clips_one_at_a_time_and_survives_being_killed(folder, checkout):
    for path in sorted((folder / "in").iterdir(), reverse=True):
        assert cli.main(["apply", str(path), "-o", f"single/{path.name}", "--preset", "Child"]) == 0
    line = ["apply", "in", "-o", "out", "--preset", "Child", "--jobs", "2", "--skip-existing"]
    (folder / "motion_style").symlink_to(checkout)
    process = subprocess.Popen(
        [sys.executable, "-m", "motion_style", *line], stdout=subprocess.DEVNULL, start_new_session=True
    )
    while len(list(folder.glob("out/*.bvh"))) < 10 and process.poll() is None:
        time.sleep(0.01)
    os.killpg(process.pid, 9)
    process.wait()
    whole = {path.name: path.read_bytes() for path in folder.glob("out/*.bvh")}
    assert 10 <= len(whole) < 40 and whole.items() <= contents(folder / "single").items()
    assert cli.main(line) == 0
    assert contents(folder / "out") == contents(folder / "single")


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_the_summary_is_worst_first_and_its_names_stay_text(tmp_path, monkeypatch, capsys, jobs):
    monkeypatch.chdir(tmp_path)
    clips.bvh(tmp_path / "a good.bvh")
    clips.bvh(tmp_path / "=1+1.bvh")
    (tmp_path / "broken.bvh").write_text("HIERARCHY")
    (tmp_path / "LICENSE.txt").write_text("Free")
    rules = [{"actions": "=*", "steps": [{"effect": "retime", "speed": 4}]}]
    (tmp_path / "rules.json").write_text(json.dumps({"version": 2, "steps": [], "rules": rules}))
    batch = "apply", ".", "-o", "out", "--recipe", "rules.json"
    assert cli.main([*batch, "--summary", "out/table.csv", "--jobs", jobs]) == 1
    assert "broken.bvh" in capsys.readouterr().err
    rows = list(csv.DictReader((tmp_path / "out/table.csv").read_text().splitlines()))
    assert [(row["file"], row["quality"]) for row in rows] == [
        ("broken.bvh", "failed"),
        ("'=1+1.bvh", "bad"),
        ("a good.bvh", "good"),
    ]
    assert float(rows[1]["speed"]) == pytest.approx(4 * float(rows[2]["speed"]), rel=0.02)
    cli.main([*batch, "--summary", "out/table.json", "--skip-existing"])
    assert [row["quality"] for row in json.loads((tmp_path / "out/table.json").read_text())] == [
        "failed",
        "bad",
        "good",
    ]


@pytest.mark.parametrize(
    "more", [["--step", "blend clips=out/A.bvh"], ["--format", "csv", "--summary", "out/a.csv"], ["other/A.bvh"]]
)
def test_nothing_that_is_read_or_written_is_written_over(tmp_path, monkeypatch, more):
    monkeypatch.chdir(tmp_path)
    assert cli.main(["apply", "-o", "out", "b.bvh", "a.bvh", *more]) == 2
