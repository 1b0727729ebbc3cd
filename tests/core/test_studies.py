import csv
import json
from collections import Counter

import numpy as np
import pytest

from motion_style import cli
from motion_style.core.study.dots import Display, find_dots, pictures

from support import clips

STUDY = """
seed = 3
lists = 3
actors_per_list = 2
clips = "{actor}_{action}.bvh"
actors = ["a", "b", "c"]
[actions]
"=Walk" = "walk"
Wave = "wave"
[[conditions]]
name = "adult"
answer = "adult"
[[conditions]]
name = "scaled"
steps = ["scale"]
inverted = true
"""


def dots(motion=None, **display):
    return find_dots(motion or clips.clip(), Display(**{"in_place": True, "azimuth": 90} | display), 1)


@pytest.mark.parametrize("count", ["13", "15", "20"])
def test_every_actor_has_one_display_height_and_faces_the_azimuth(count):
    plain, other = dots(dots=count), dots(clips.facing(clips.clip().resized(0.6), 2.0), dots=count)
    assert (
        plain.places.shape == (len(clips.clip()), int(count), 2) and np.abs(plain.places - other.places).max() < 0.004
    )
    travelling = dots(in_place=False).places[:, 0, 0]
    assert travelling[-1] - travelling[0] > 1 and np.ptp(plain.places[:, 0, 0]) < 0.02


def test_dots_are_equal_and_pure_white_on_black():
    from scipy import ndimage

    picture = next(pictures(dots(clips.clip("wave"), azimuth=0), Display()))
    labels, count = ndimage.label(picture)
    areas = ndimage.sum(picture / 255, labels, range(1, count + 1))
    assert count == 13 and picture.max() == 255 and areas == pytest.approx(np.pi * (0.018 * 240) ** 2, rel=0.02)
    assert np.argwhere(picture)[0, 0] < 240 < np.argwhere(picture)[-1, 0]


def test_each_control_changes_only_what_it_says():
    plain = dots().places
    assert np.array_equal(dots(inverted=True).places, plain * [1, -1])
    assert np.array_equal(dots(reversed=True).places, plain[::-1])
    moved = dots(scrambled=True).places - plain
    assert np.ptp(moved, axis=0).max() < 1e-9 and np.abs(moved).mean() > 0.03
    shifted = dots(phase_scrambled=True).places
    assert (
        np.sort(shifted[:-1], axis=0) == pytest.approx(np.sort(plain[:-1], axis=0), abs=0.01)
        and np.abs(shifted - plain).max() > 0.05
    )
    masked = dots(mask=50).places
    assert masked.shape[1] == 63 and masked[:, :13] == pytest.approx(plain)
    visible = dots(lifetime=0.2).visible
    assert (visible.sum(axis=1) == 6).all() and visible.any(axis=0).all()


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("walk", "wave"):
        for actor in "abc":
            clips.bvh(tmp_path / f"{actor}_{name}.bvh", clips.clip(name).take(slice(0, 20)))
    (tmp_path / "study.toml").write_text(STUDY)
    assert cli.main(["stimuli", "study.toml", "-o", "out", "--no-videos"]) == 0
    return json.loads((tmp_path / "out/conditions.json").read_text())


def test_lists_are_counterbalanced_blind_and_the_same_again(study, tmp_path):
    lists = [list(csv.DictReader((tmp_path / f"out/lists/list_{n}.csv").read_text().splitlines())) for n in (1, 2, 3)]
    assert len(study) == 12 and [len(trials) for trials in lists] == [8] * 3
    assert set(Counter(trial["stimulus"] for trials in lists for trial in trials).values()) == {2}
    assert "scaled" not in str(lists) and "'=Walk" in (tmp_path / "out/conditions.csv").read_text()
    assert len(json.loads((tmp_path / "out/manifest.json").read_text())["sha256"]) == 6
    assert cli.main(["stimuli", "study.toml", "-o", "again", "--no-videos"]) == 0
    for path in (tmp_path / "out").rglob("*.*"):
        assert path.read_bytes() == (tmp_path / "again" / path.relative_to(tmp_path / "out")).read_bytes()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("inverted", "invertd", "Did you mean 'inverted'"),
        ('"wave"', '"swim"', "matches 0"),
        ("seed = 3", "seed = 4", "another study"),
        ("seed = 3", "version = 2", "newer"),
    ],
)
def test_a_wrong_study_is_refused(study, tmp_path, capsys, old, new, words):
    (tmp_path / "study.toml").write_text(STUDY.replace(old, new))
    assert cli.main(["stimuli", "study.toml", "-o", "out", "--no-videos"]) and words in capsys.readouterr().err


def test_the_tally_leaves_out_a_viewer_below_chance(study, tmp_path, capsys):
    answers = {
        "sharp": lambda row: row["condition"] == "scaled",
        "half": lambda row: row["action"] == "Wave",
        "wrong": lambda row: True,
    }
    lines = [
        f"{who};{row['video']};{'Child' if says(row) else 'adult'};{len(who)}"
        for who, says in answers.items()
        for row in study
    ]
    (tmp_path / "responses.csv").write_text("\n".join(["Participant;Video;Answer;Confidence", *lines]))
    capsys.readouterr()
    assert cli.main(["tally", "responses.csv", "--study", "out", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["left_out"] == {"wrong": 0}
    assert [row["percent_child"] for row in found["table"]] == [0, 50, 25, 50, 100, 75]
    assert {row["confidence"] for row in found["table"]} == {4.5}


def tallied(study, tmp_path, capsys, comments, names=("r.csv",)):
    """The exit status and the output, for four answers with these comments."""
    rows = [f"p,{row['stimulus']},adult,{comment}" for row, comment in zip(study, comments, strict=False)]
    for name in names:
        (tmp_path / name).write_text("\n".join(["participant,stimulus,answer,comment", *rows]))
    capsys.readouterr()
    status = cli.main(["tally", *names, "--study", "out", "--json"])
    printed = capsys.readouterr()
    return status, printed.err or json.loads(printed.out)


@pytest.mark.parametrize(
    "comments",
    [["", '"odd', "", ""], ["", '"odd', 'about 5"', ""], ["", '"odd', "", '"again'], ["", '"' + "x" * 200_000]],
)
def test_a_quote_that_would_swallow_answers_is_refused_with_its_line(study, tmp_path, capsys, comments):
    status, said = tallied(study, tmp_path, capsys, comments)
    assert status == 1 and "Line 3 opens a quote" in said


def test_comments_may_hold_quotes_and_line_breaks(study, tmp_path, capsys):
    _, found = tallied(study, tmp_path, capsys, ['"two\nlines, ""odd"""', 'a 5" step', '"fun" walk', ""])
    assert found["table"][-1]["answers"] == 4 and [note[:19] for note in found["notes"]] == ["Some answered fewer"]


@pytest.mark.parametrize("names", [("r.csv", "r.csv"), ("r.csv", "copy.csv")])
def test_a_file_that_is_given_twice_counts_once_and_says_so(study, tmp_path, capsys, names):
    _, found = tallied(study, tmp_path, capsys, [""] * 4, names)
    assert found["table"][-1]["answers"] == 4 and "counted once" in found["notes"][0]


@pytest.mark.parametrize(
    ("more", "answers", "words"),
    [("p,{},adult", 5, "more than once"), ("p,,adult", 4, "line 6"), ("p,{}", 4, "line 6")],
)
def test_repeated_and_broken_rows_are_told(study, tmp_path, capsys, more, answers, words):
    _, found = tallied(study, tmp_path, capsys, ["", "", "", "\n" + more.format(study[0]["stimulus"])])
    assert found["table"][-1]["answers"] == answers and words in found["notes"][0]
