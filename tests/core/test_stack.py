"""A preset as a step, and rearranging the boxes."""

import json

import numpy as np
import pytest

from motion_style import cli
from motion_style.core.errors import UsageError
from motion_style.core.formats import files
from motion_style.core.recipes import presets, recipe, rivals, runner, stack
from motion_style.core.recipes.step import words_of

from support import acts, clips, geometry


def steps(*texts):
    return [step for text in texts for step in presets.steps_of(*words_of(text))]


def labels(found):
    return [box.label for box in stack.boxes(found)]


def result(found, motion=None):
    return runner.run(found, motion or acts.walk(4), {}).motion


def test_the_command_line_takes_a_preset_as_a_step(tmp_path):
    source = clips.bvh(tmp_path / "walk.bvh", acts.walk(4))
    line = ["apply", str(source), "-o", str(tmp_path / "sad.bvh")]
    assert cli.main([*line, "--step", "preset name=sad amount=0.8 start=1 end=3 part=arms"]) == 0
    before, after = (files.read(path).motion for path in (source, tmp_path / "sad.bvh"))
    change = geometry.pose_change(before, after)
    assert len(before) == len(after) and change[:30].max() < 0.01 and change[91:].max() < 0.01
    changed = {name for name, most in zip(before.skeleton.names, change.max(axis=0), strict=True) if most > 0.01}
    assert {name.split(".")[0] for name in changed} == {"Shoulder", "UpperArm", "Forearm"}


@pytest.mark.parametrize("name", ["Sad", "Cartoon", "Toddler", "Drunk"])
def test_an_amount_can_go_anywhere_and_back_and_through_a_file(name):
    found = steps(f"preset name={name} amount=0.4")
    for amount in (0, 3, 0.8):
        found = recipe.from_data(json.loads(json.dumps(recipe.to_data(found))))
        found = stack.with_box_changed(found, 0, {"amount": amount})
    assert found == steps(f"preset name={name} amount=0.8")


def test_a_setting_that_was_changed_inside_a_preset_follows_its_amount():
    found = stack.with_step_changed(steps("preset name=Sad amount=0.5"), 0, {"lean": 10})
    (step,) = stack.with_box_changed(found, 0, {"amount": 1})
    assert (step.settings.lean, step.settings.slouch, step.preset.use.name) == (20, 22, "Sad")


def test_the_range_of_a_presets_later_step_is_in_seconds_of_the_presets_input():
    presets.save("Slow Bow", steps("retime speed=0.5", "posture lean=30"))
    done = runner.run(steps("preset name='Slow Bow' start=1 end=2 fade=0.01"), acts.standing(4), {})
    bowing = done.motion.times[geometry.lean(done.motion) > geometry.lean(done.motion)[0] + 15]
    assert bowing[[0, -1]] == pytest.approx([1, 3], abs=0.1)


@pytest.mark.parametrize("name", [own.name for own in presets.library()[0] if own.shipped and own.kind != "body"])
def test_keep_timing_keeps_the_length_and_the_path(name):
    kept = result(steps(f"preset name={name} keep_timing=true"), acts.walk())
    assert kept.duration == acts.walk().duration
    assert geometry.travel(kept) == pytest.approx(geometry.travel(acts.walk()), abs=0.02)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("preset", "Say which preset"),
        ("preset name=Sadd", "Did you mean 'Sad'"),
        ("preset name=Sad amout=1", "Did you mean 'amount'"),
        ("preset name=Child keep_timing=true", "cannot take 'keep_timing'"),
        ("preset name=Ring", "holds itself"),
    ],
)
def test_a_wrong_preset_step_is_refused(text, complaint):
    presets.folder().mkdir()
    (presets.folder() / "Ring.json").write_text('{"version": 1, "steps": [{"effect": "preset", "name": "ring"}]}')
    with pytest.raises(UsageError, match=complaint):
        steps(text)


def test_a_box_moves_and_is_copied_and_removed_as_one():
    found = steps("preset name=Cartoon", "lock_feet", "preset name=Sad")
    assert labels(stack.moved(found, 1, 4)) == ["Lock Feet", "Sad", "Cartoon"]
    assert labels(stack.duplicated(found, 1)) == ["Cartoon", "Cartoon", "Lock Feet", "Sad"]
    assert stack.without_box(found, 1) == found[3:]


def test_a_mood_takes_the_place_and_the_fade_of_the_last_mood_only():
    found = steps("preset name=Child", "preset name=Sad amount=0.3 influence=0:0,1:1", "lock_feet")
    replaced = rivals.with_rival_replaced(found, steps("preset name=Drunk"))
    assert replaced == steps("preset name=Child", "preset name=Drunk influence=0:0,1:1", "lock_feet")
    assert rivals.with_rival_replaced(found, steps("preset name=Cartoon")) is None


def test_later_steps_can_stay_on_their_moments_when_an_earlier_one_changes_the_timing():
    found = steps("retime speed=1", "pin start=1 end=1.5", "posture lean=5 influence=1:0,2:1")
    done = runner.run(found, acts.sample("wave"), {})
    slowed = stack.with_box_changed(stack.set_on(found, done.timeline), 0, {"speed": 0.5})
    _, pin, posture = runner.run(slowed, acts.sample("wave"), {}).steps
    assert np.allclose([pin.settings.start, pin.settings.end], [2, 3]) and posture.scope.influence == "2:0,4:1"


def changed_and_followed(done, index, **values):
    found = stack.with_box_changed(stack.set_on(done.steps, done.timeline), index, values)
    again = runner.run(found, done.source, {"wave": acts.sample("wave")})
    assert recipe.from_data(json.loads(json.dumps(recipe.to_data(again.steps)))) == list(again.steps)
    return again


@pytest.mark.parametrize("cut", [{"start": 0.8}, {"start": 2}, {"end": 0.4}])
def test_ranges_that_a_trim_cuts_off_come_back(cut):
    found = steps("trim start=0.1", "pin start=0.5 end=1", "preset name=Sad start=0.4 end=1.2")
    done = runner.run(found, acts.sample("wave"), {})
    shorter = changed_and_followed(done, 0, **cut)
    assert [step.is_outside for step in shorter.steps[1:]] == [cut != {"start": 0.8}] * 2
    assert list(changed_and_followed(shorter, 0, start=0.1, end=None).steps) == found


@pytest.mark.parametrize(
    "trims", [[{"end": 1.3}, {"start": 0}, {"end": 2.5}], [{"start": 1.2}, {"end": 1.4}, {"start": 0.1}]]
)
def test_an_end_that_lies_past_the_clip_for_a_while_stays_on_its_moment(trims):
    found = steps("trim start=0.5 end=2.5", "pin start=0.5 end=1.5")
    done = runner.run(found, acts.sample("wave"), {})
    for values in (*trims, {"start": 0.5, "end": 2.5}):
        done = changed_and_followed(done, 0, **values)
    assert list(done.steps) == found


@pytest.mark.parametrize("beyond", [0.04, 90_000])
def test_an_end_past_the_clip_stays_past_it(beyond):
    wave = acts.sample("wave")
    done = runner.run(steps("retime speed=2", f"trim start=0.5 end={wave.duration / 2 + beyond}"), wave, {})
    assert changed_and_followed(done, 0, speed=1).motion.duration == pytest.approx(wave.duration - 1, abs=0.04)


def test_a_start_does_not_overtake_an_end_that_a_join_has_cut_off():
    found = steps("retime", "transition to=wave centre=2 candidates=1", "posture lean=5 start=0.9 end=1.5")
    done = runner.run(found, acts.walk(4), {"wave": acts.sample("wave")})
    slowed = changed_and_followed(changed_and_followed(done, 1, centre=1.2), 0, speed=0.5)
    assert slowed.steps[2].scope.start == pytest.approx(1.8, abs=0.02) and slowed.steps[2].scope.end > 2


def test_a_pin_in_a_joined_clip_waits_while_the_join_is_muted():
    found = steps("transition to=wave centre=1.5 candidates=1", "pin start=2 end=2.1")
    muted = changed_and_followed(runner.run(found, acts.walk(), {"wave": acts.sample("wave")}), 0, muted=True)
    assert not muted.pins and "Pin lies outside the clip" in muted.notes()[0].text
    assert list(changed_and_followed(muted, 0, muted=False).steps) == found
