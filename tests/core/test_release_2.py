"""What users made with 0.2.0 still works: presets, recipes, marker maps and events. Its effects give the same."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from motion_style.core import version
from motion_style.core.effects.acting import stored as saved_styles
from motion_style.core.effects.catalogue import EFFECTS

from support.sampled_results import result_of
from support.stored import lost, read_json
from support.terminal import printed

FIXTURES = Path(__file__).parents[1] / "fixtures" / "release_2"
RESULTS = read_json(FIXTURES / "effects.json")
EXPECTED = read_json(FIXTURES / "expected.json")
MILLIMETRE = 1e-3


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    shutil.copytree(FIXTURES, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.blend"))
    monkeypatch.chdir(tmp_path)


def assert_same_result(found, wanted):
    assert found["frames"] == wanted["frames"]
    np.testing.assert_allclose(found["joints"], wanted["joints"], rtol=0, atol=MILLIMETRE)


@pytest.mark.parametrize("name", RESULTS)
def test_an_effect_or_preset_gives_what_it_gave_unless_its_method_is_declared_changed(tmp_path, name):
    """If this fails, enter the effect in the catalogue's table of revisions, so that older steps say "Out of date"."""
    found = result_of(RESULTS[name]["arguments"], tmp_path)
    if not any(version.is_older("0.2.0", EFFECTS[effect].revised) for effect in RESULTS[name]["effects"]):
        assert_same_result(found, RESULTS[name])
    assert np.isfinite(found["joints"]).all()


@pytest.mark.parametrize(("name", "effect"), [("Bent", "apply_style"), ("Reserved", "clone_expressivity")])
def test_a_saved_style_or_profile_is_found_as_a_preset_with_all_its_numbers(tmp_path, name, effect):
    printed("presets", "export", name, "exported.json")
    (then,), (now,) = (read_json(tmp_path / file)["steps"] for file in (f"presets/{name}.json", "exported.json"))
    assert now["effect"] == effect
    if effect == "apply_style":  # whose numbers get names
        (example,) = saved_styles.from_data(now["style"]).examples
        in_order = [np.ravel(value) for value in list(vars(example).values())[:17]]
        now["style"] = [2, *np.concatenate(in_order).round(4)]
    assert {key: now[key] for key in then} == then


def test_a_preset_that_asks_for_a_duplicate_gives_the_same_result(tmp_path):
    assert read_json(tmp_path / "presets" / "Small Copy.json")["steps"][0]["mode"] == "duplicate"
    assert_same_result(result_of(["walk.bvh", "--preset", "Small Copy"], tmp_path), EXPECTED["Small Copy"])


def test_a_recipe_that_asks_for_a_duplicate_changes_a_files_own_body(tmp_path):
    stored = result_of(["walk.bvh", "--recipe", "duplicate.json"], tmp_path)
    assert_same_result(stored, result_of(["walk.bvh", "--step", "child age=5"], tmp_path))


def test_a_marker_map_still_names_the_markers(tmp_path):
    found, wanted = json.loads(printed("inspect", "markers.trc", "--json")), dict(EXPECTED["markers.trc"])
    assert lost(wanted.pop("roles"), found["roles"]) == []
    assert {key: found[key] for key in wanted} == pytest.approx(wanted, abs=0.02)
    (tmp_path / "markers.map").unlink()
    assert "markers.trc" in printed("inspect", "markers.trc", status=1)


def test_events_are_written_as_a_game_has_learnt_to_read_them(tmp_path):
    printed("apply", "walk.bvh", "-o", "again/walk.bvh", "--events")
    then, now = read_json(tmp_path / "events.json"), read_json(tmp_path / "again" / "walk.events.json")
    (old_clip,), (new_clip,) = then.pop("clips"), now["clips"]
    old_events = old_clip.pop("events")
    assert lost(then, now) == lost(old_clip, new_clip) == []
    assert sum(event["type"] == "footstep" for event in old_events) >= 3
    for old, new in zip(old_events, new_clip["events"], strict=True):
        assert lost(old, new) == []
