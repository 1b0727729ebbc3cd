"""The command line with narrow or closed output, impossible names, closed folders and little memory."""

import json
import os
import select
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest

from motion_style import cli
from motion_style.batch import receipts
from motion_style.core import capacity
from motion_style.core.clip import timing
from motion_style.core.errors import MotionError
from motion_style.core.formats import files
from motion_style.core.study.dots import Display, find_dots

from support import clips, terminal

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="Needs Linux's devices and limits")
NAMES = ["a.bvh", "歩く.bvh", "z.bvh"]


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in NAMES:
        clips.bvh(tmp_path / "in" / name, clips.clip().take(slice(0, 20)))
    return tmp_path


def results(home):
    return sorted(path.name for path in (home / "out").iterdir() if path.name != receipts.FOLDER)


@pytest.mark.parametrize("encoding", ["cp1252", "cp1251", "ascii"])
def test_output_in_an_encoding_that_lacks_a_files_name(home, encoding):
    narrow = {"environment": {"PYTHONIOENCODING": encoding}}
    status, printed = terminal.run("apply", "in", "-o", "out", "--step", "retime speed=2", **narrow)
    assert (status, results(home)) == (0, sorted(NAMES))
    assert r"\u6b69\u304f.bvh" in printed
    for line in (["effects"], ["inspect", "in/歩く.bvh"], ["presets", "save", "歩く", "--step", "scale"], ["presets"]):
        assert terminal.run(*line, **narrow)[0] == 0


@pytest.mark.parametrize("jobs", [1, 2])
def test_every_file_is_done_after_the_reader_of_the_output_has_left(home, jobs):
    (home / "in/0 broken.bvh").write_text("HIERARCHY")
    reading, writing = os.pipe()
    os.close(reading)
    gone = {"stdout": writing, "stderr": writing}
    assert terminal.run("apply", "in", "-o", "out", "--jobs", jobs, "--summary", "s.json", **gone)[0] == 1
    assert results(home) == sorted(NAMES) and len(json.loads((home / "s.json").read_text())) == 4
    assert terminal.run("effects", **gone)[0] == terminal.run("--help", **gone)[0] == 0
    os.close(writing)


def test_every_file_is_done_with_no_output_streams_at_all(home):
    assert terminal.run("apply", "in", "-o", "out", preexec_fn=lambda: os.closerange(0, 3))[0] == 0
    assert results(home) == sorted(NAMES)


@on_linux
def test_output_that_is_lost_on_a_full_disk_is_a_failure(home):
    with open("/dev/full", "w") as full:
        status, printed = terminal.run("inspect", "in/a.bvh", "--json", stdout=full)
    assert (status, printed.count("\n"), "No space left" in printed) == (1, 1, True)


@pytest.mark.parametrize(
    "line",
    [
        "apply in/a.bvh -o LONG.bvh",
        "apply in/a.bvh -o new/LONG/a.bvh",
        "apply in -o out --summary LONG.csv",
        "apply LONG.bvh -o out",
        "apply in/a.bvh -o out --recipe LONG.json",
        "inspect in/a.bvh --report LONG.html",
        "inspect LONG.bvh",
        "render in/a.bvh -o LONG.mp4",
        "demo -o LONG",
        "stimuli LONG.toml",
        "presets export Child LONG.json",
    ],
)
def test_a_name_that_is_too_long_is_refused_in_a_sentence(home, capsys, line):
    before = terminal.tree(home)
    assert cli.main(line.replace("LONG", "n" * 300).split()) in (1, 2)
    said = capsys.readouterr().err
    assert "name too long" in said and "report this" not in said
    assert terminal.tree(home) == before


def test_a_name_of_the_greatest_length_is_written(home):
    assert cli.main(["apply", "in/a.bvh", "-o", "n" * 251 + ".bvh"]) == 0


@pytest.mark.parametrize(
    "line", ["apply closed -o out", "apply closed/a.bvh -o out", "apply a.bvh -o closed/b.bvh", "inspect closed/a.bvh"]
)
def test_a_folder_that_may_not_be_read_is_refused_in_a_sentence(line):
    # Root may read everything, and the tests' own folders are closed to everybody else.
    # So may Python's be, and so the commands are loaded first.
    as_a_user = (
        "import encodings.ascii\nfrom motion_style import cli\ncli._parser([])\nif os.getuid() == 0: os.setuid(65534)"
    )
    with tempfile.TemporaryDirectory() as folder:
        for name in ("a.bvh", "closed/a.bvh"):
            clips.bvh(Path(folder, name)).chmod(0o644)
        Path(folder).chmod(0o777)
        Path(folder, "closed").chmod(0)
        status, printed = terminal.run(*line.split(), first=as_a_user, cwd=folder)
    assert (status, printed.count("\n")) == (1, 1)
    assert "Permission denied" in printed and "report this" not in printed


@on_linux
@pytest.mark.parametrize("seconds", [100_000, 10_000])
def test_a_clip_slowed_past_a_memory_cap_is_refused(home, seconds):
    line = ["apply", "in/a.bvh", "-o", "out", "--step", f"retime duration={seconds}"]
    status, printed = terminal.run(*line, first=terminal.memory_cap(3))
    assert (status, "too many to hold" in printed, (home / "out").exists()) == (1, True, False)


@on_linux
def test_memory_that_runs_out_all_the_same_is_told_in_a_sentence(home):
    unchecked = "from motion_style.core import capacity; capacity.usable_bytes = lambda: 1e15"
    line = ["apply", "in/a.bvh", "-o", "out", "--step", "retime duration=100000"]
    status, printed = terminal.run(*line, first=f"{unchecked}\n{terminal.memory_cap(1)}")
    assert (status, printed.count("\n"), "not enough memory" in printed) == (1, 1, True)


def with_room_for(monkeypatch, frames):
    monkeypatch.setattr(capacity, "usable_bytes", lambda: frames * len(clips.clip().skeleton) * timing.BYTES_A_SAMPLE)


@pytest.mark.parametrize(
    "step", ["retime speed=0.01", "loop repeats=1000", "transition to=other", "align_time to=slow", "posture tempo=0.3"]
)
def test_an_effect_checks_the_length_before_it_makes_a_longer_clip(monkeypatch, step):
    walk = clips.clip()
    cycle = walk.take(slice(0, -1))  # its last frame leads on to its first, so slowing it makes new frames
    references = {"other": walk, "slow": clips.run(walk, "retime speed=0.5")}
    with_room_for(monkeypatch, 250)
    with pytest.raises(MotionError, match="too many to hold"):
        clips.edit(cycle, step, **references)


def test_readers_and_dots_check_the_length(tmp_path, monkeypatch):
    walk = clips.bvh(tmp_path / "walk.bvh")
    with_room_for(monkeypatch, 100)
    with pytest.raises(MotionError, match="133 frames, too many to hold"):
        files.read(walk)
    with_room_for(monkeypatch, 10)
    with pytest.raises(MotionError, match="over the limit"):
        files.read(walk)
    with_room_for(monkeypatch, 1000)
    with pytest.raises(MotionError, match="too many to hold"):
        find_dots(clips.clip(), Display(mask=2000), 1)


def test_a_long_take_of_a_full_rig_fits_an_ordinary_machine(monkeypatch):
    monkeypatch.setattr(capacity, "usable_bytes", lambda: 7.5e9)
    timing.check_length(100_000, 65)


def is_in_a_task(pid):
    """A worker asks for a signal from its standard input for just that long."""
    flags = Path(f"/proc/{pid}/fdinfo/0").read_text().partition("flags:")[2].split()[0]
    return int(flags, 8) & os.O_ASYNC


@on_linux
def test_workers_stop_in_mid_task_when_their_parent_is_killed(home):
    walk = clips.clip()
    long = walk.take(np.arange(6000) % len(walk))
    for name in NAMES:
        clips.bvh(home / "in" / name, long)
    (home / "temp").mkdir()
    line = ["apply", "in", "-o", "out", "--jobs", 2, *["--step", "emphasize", "--step", "lock_feet"] * 5]
    parent = terminal.start(*line, environment={"TMPDIR": str(home / "temp")})
    while len(list(home.glob("temp/*/*.task"))) < 2 and parent.poll() is None:
        time.sleep(0.01)
    children = Path(f"/proc/{parent.pid}/task/{parent.pid}/children")
    if not children.exists():
        parent.kill()
        pytest.skip("This kernel does not list a process's children")
    pids = children.read_text().split()
    workers = [os.pidfd_open(int(pid)) for pid in pids]
    while not all(map(is_in_a_task, pids)):
        time.sleep(0.01)
    parent.kill()
    parent.communicate()
    for worker in workers:
        assert select.select([worker], [], [], 400)[0]
    assert len(workers) == 2 and not (home / "out").exists() and not list(home.glob("temp/*"))
