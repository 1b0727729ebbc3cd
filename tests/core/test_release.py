"""What users made with the first release still works: presets, recipes, studies and BVH files.

Old numbers are pinned only where the result is exact. An effect's maths may improve.
"""

import json
import shutil

import numpy as np
import pytest

from support.stored import lost, read_csv, read_json
from support.terminal import printed


@pytest.fixture
def release_1(checkout, tmp_path):
    """A copy of the files that scripts/release_fixtures.py made."""
    return shutil.copytree(checkout / "tests" / "fixtures" / "release_1", tmp_path / "release_1")


@pytest.fixture
def expected(release_1):
    return read_json(release_1 / "expected.json")


@pytest.fixture
def saved_presets(release_1, monkeypatch):
    monkeypatch.setenv("MOTION_STYLE_PRESETS", str(release_1 / "presets"))


def joints(clip, *steps):
    """The rows of the joint table that the steps make of the clip."""
    table = clip.with_name("joints.csv")
    printed("apply", clip, "-o", table, *steps)
    return [{name: float(value) for name, value in row.items()} for row in read_csv(table)]


def assert_ends_alike(rows, wanted):
    assert len(rows) == wanted["frames"]
    assert rows[-1] == pytest.approx(wanted["last row"], abs=1e-3)


def test_a_plain_preset_gives_the_same_result(release_1, saved_presets, expected):
    assert_ends_alike(joints(release_1 / "walk.bvh", "--preset", "Small"), expected["Small"])


def test_a_recipe_gives_the_same_result(release_1, expected):
    rows = joints(release_1 / "walk.bvh", "--recipe", release_1 / "recipe.json")
    assert_ends_alike(rows, expected["recipe.json"])


def test_a_saved_style_bends_the_back_as_it_was_taught(release_1, saved_presets):
    def head_ahead_of_hips(*steps):
        return np.mean([row["HeadZ"] - row["HipsZ"] for row in joints(release_1 / "walk.bvh", *steps)])

    # The styled clip's spine was bent by 17°, half a metre below the head.
    assert head_ahead_of_hips("--preset", "Bent") - head_ahead_of_hips() == pytest.approx(0.15, abs=0.03)


def test_a_gesture_profile_narrows_a_wave(release_1, saved_presets):
    wave, narrowed = release_1 / "wave.bvh", release_1 / "narrowed.bvh"
    printed("apply", wave, "-o", narrowed, "--preset", "Reserved")
    found = json.loads(printed("inspect", narrowed, "--neutral", wave, "--json"))
    # The profile is of the same wave after "expressivity spatial=-0.6".
    assert found["expressivity"]["lateral"] == pytest.approx(-0.6, abs=0.1)
    assert found["expressivity"]["vertical"] < -0.5


@pytest.mark.parametrize("name", ["Small", "Bent", "Reserved"])
def test_a_preset_file_imports_with_its_settings(release_1, name):
    old, exported = release_1 / "presets" / f"{name}.json", release_1 / "exported.json"
    printed("presets", "import", old)
    printed("presets", "export", name, exported)
    for then, now in zip(read_json(old)["steps"], read_json(exported)["steps"], strict=True):
        assert lost(then, now) == []


def test_a_bvh_tells_its_unit_in_the_frame_time(release_1, expected):
    found = json.loads(printed("inspect", release_1 / "tiny.bvh", "--json"))
    assert found["height"] == pytest.approx(0.3, abs=1e-3)
    assert {key: found[key] for key in expected["tiny.bvh"]} == pytest.approx(expected["tiny.bvh"], abs=1e-3)


def tally(study, stimuli):
    return json.loads(printed("tally", study / "responses.csv", "--study", stimuli, "--json"))


def assert_same_rows(rows, wanted):
    for then, now in zip(wanted, rows, strict=True):
        assert lost(then, now) == []


def assert_same_tally(found, wanted):
    assert (found["viewers"], found["left_out"]) == (wanted["viewers"], wanted["left_out"])
    assert_same_rows(found["table"], wanted["table"])


def test_an_old_study_folder_tallies_the_same(release_1, expected):
    study = release_1 / "study"
    assert_same_tally(tally(study, study / "stimuli"), expected["tally"])


def test_a_study_rebuilds_with_the_same_names_lists_and_tally(release_1, expected):
    study = release_1 / "study"
    old, new = study / "stimuli", study / "rebuilt"
    printed("stimuli", study / "study.toml", "-o", new, "--no-videos")
    key = read_json(old / "conditions.json")
    for row in key:
        del row["duration"]  # a preset's tempo may change
    assert_same_rows(read_json(new / "conditions.json"), key)
    for name in ("list_1.csv", "list_2.csv"):
        assert_same_rows(read_csv(new / "lists" / name), read_csv(old / "lists" / name))
    assert read_json(new / "manifest.json")["sha256"] == read_json(old / "manifest.json")["sha256"]
    assert_same_tally(tally(study, new), expected["tally"])


def test_a_study_rebuilds_over_its_old_folder_with_the_same_dots(release_1):
    study = release_1 / "study"
    stimuli = study / "stimuli"
    exact = [row["stimulus"] for row in read_json(stimuli / "conditions.json") if row["condition"] != "styled"]

    def dots():
        rows = [row for name in exact for row in read_csv(stimuli / "dots" / f"{name}.csv")]
        return np.array([[row[column] for column in ("frame", "x", "y", "visible")] for row in rows], float)

    old = dots()
    for table in (stimuli / "dots").iterdir():
        table.unlink()
    printed("stimuli", study / "study.toml", "-o", stimuli, "--no-videos")
    np.testing.assert_allclose(dots(), old, rtol=0, atol=1e-3)
