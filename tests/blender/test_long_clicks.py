"""A slow computation goes on in another process, while the scene is as it was."""

import bpy
import pytest

from motion_style import api
from motion_style.bridge.history import records
from motion_style.core.side_process import SideProcess

from support import clips, rigify, scenes
from support.background import in_the_background


@pytest.fixture
def results(monkeypatch):
    """Counts those that came from another process."""
    found, own = [], SideProcess.result
    monkeypatch.setattr(SideProcess, "result", lambda process: found.append(process) or own(process))
    return found


@pytest.mark.parametrize("make", [scenes.sample, lambda: rigify.human(scenes.short_walk())], ids=["plain", "rigify"])
@pytest.mark.parametrize(
    "step",
    [
        {"effect": "preset", "name": "Toddler"},
        {"effect": "preset", "name": "Drunk"},
        {"effect": "follow", "path": "Path"},
        {"effect": "adapt", "to": ["Ground"]},
    ],
    ids=lambda step: step.get("name", step["effect"]),
)
def test_it_gives_what_the_plain_call_gives_and_changes_nothing_until_then(make, step, results):
    def new_scene():
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.render.fps = 30
        rig = make()
        api.add_sample_set()
        api.apply("posture", rig, lean=5)
        return rig

    plain = new_scene()
    notes, heads, steps = api.apply(rig=plain, **step).notes, scenes.throughout(plain), api.steps(plain)
    rig = new_scene()
    before = scenes.snapshot(rig)

    def is_unchanged():
        assert scenes.snapshot(rig) == before

    found, breaks = in_the_background(lambda: api.apply(rig=rig, **step), is_unchanged)
    assert breaks == len(results) > 0 and found.notes == notes
    assert scenes.throughout(rig) == pytest.approx(heads, abs=1e-4)
    assert api.steps(rig) == steps


def test_imports_checks_and_loads_come_back_too(tmp_path, results):
    rig, path = scenes.sample(), clips.bvh(tmp_path / "walk.bvh")
    assert in_the_background(lambda: api.import_motion(path))[0].rig.name == "walk"
    assert in_the_background(lambda: api.inspect(rig))[0]["quality"] == api.inspect(rig)["quality"]
    assert "plays the new action" in in_the_background(lambda: api.load_motion(path, rig))[0].notes[0]
    assert len(results) == 3


def test_a_warning_is_stored_with_the_step_that_raised_it():
    rig = scenes.sample("jump")
    api.apply_recipe(
        {"version": 2, "steps": [{"effect": "retime", "speed": 0.4}, {"effect": "posture", "lean": 2}]}, rig
    )
    slowed, leaning = records.record_of(scenes.track(rig)).timeline
    ((warning,), flight) = slowed.remarks, api.inspect(rig)["quality"]["metrics"]["flight"]
    assert warning.is_warning and warning.at == pytest.approx(flight["time"], abs=0.05) and not leaning.remarks
    api.adjust(0, rig, speed=0.99)
    assert not records.record_of(scenes.track(rig)).timeline[0].remarks


def test_a_body_preset_takes_the_place_of_make_child():
    rig = scenes.sample()
    api.apply("child", rig, age=4)
    api.apply_preset("Giant", rig, replace=True)
    assert api.inspect(rig)["height"] == pytest.approx(3.5, abs=0.02)
