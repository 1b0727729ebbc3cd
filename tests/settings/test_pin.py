"""Pin, and what later steps make of a pin."""

import numpy as np
import pytest

from motion_style.core.errors import MotionError
from motion_style.core.formats.source import Source
from motion_style.core.notes import Kind
from motion_style.core.recipes import presets, runner
from motion_style.core.recipes.step import Step

from support import acts, clips, geometry
from support.acts import after, sample
from support.covering import covers
from support.geometry import LEFT, UP, at, norm, pointing

HELD = 0.002  # metres
STRIDE = 32  # frames
BONES = {"left_hand": "Hand.L", "right_hand": "Hand.R", "left_foot": "Foot.L", "right_foot": "Foot.R"}
BONES |= {"head": "Head", "hips": "Hips"}


def wander(path):
    return norm(path - path[0]).max()


def run(motion, *steps, **others):
    steps = [Step.parse(step) if isinstance(step, str) else step for step in steps]
    return runner.run(steps, motion, others)


def warnings(done):
    return " ".join(note.text for note in done.notes() if note.kind is Kind.WARNING)


def during(done, start, end):
    """The result's frames that show these seconds of the source."""
    first, last = (done.edit.time_map or np.asarray)(np.array([start, end]))
    return done.motion.take((done.motion.times > first - 1e-6) & (done.motion.times < last + 1e-6))


def partner():
    """It stands a metre to the left, and rises and sinks by 5 cm."""
    standing = acts.held(sample("wave"), 0, 3.4)
    return acts.moved(acts.moved(standing, LEFT, 1.0), UP, 0.05 * acts.sine(standing, 0.5))


@covers("pin", *(f"part={part}" for part in BONES))
@pytest.mark.parametrize("part", BONES)
def test_the_part_stays_where_it_was_at_the_start(part):
    walk = acts.one_off_walk()
    start = 30 if "foot" not in part else {"left_foot": 26, "right_foot": 10}[part]  # as that foot swings
    held = slice(start, start + 4)
    result = after(walk, f"pin part={part} start={start / 30} end={(start + 3) / 30}")
    was, now = at(walk, BONES[part])[held], at(result, BONES[part])[held]
    assert wander(was) > 0.05 and norm(now - was[0]).max() < HELD


@covers("pin", "start", "end", "fade")
@pytest.mark.parametrize("fade", [0.2, 0.5])
def test_it_holds_over_its_range_and_eases_in_and_out_around_that(fade):
    wave = sample("wave")
    hand = at(after(wave, f"pin start=1.3 end=1.9 fade={fade}"), "Hand.R")
    moved = wave.times[norm(hand - at(wave, "Hand.R")) > 1e-3]
    assert wander(hand[39:58]) < HELD
    assert (moved[0], moved[-1]) == pytest.approx((1.3 - fade, 1.9 + fade), abs=0.1)
    assert geometry.speed(wave, hand).max() < 1.5 * geometry.speed(wave, at(wave, "Hand.R")).max()


@covers("pin", "keep_rotation")
def test_the_hand_turns_only_if_it_is_let():
    def turning(step):
        return wander(pointing(after(sample("wave"), step), "Hand.R", LEFT)[36:60])

    assert turning("pin start=1.2 end=2") < 0.01 and turning("pin start=1.2 end=2 keep_rotation=false") > 0.3


@covers("pin", "bone")
@pytest.mark.parametrize("bone", ["Head", "head"])
def test_a_hand_goes_along_with_a_bone_of_its_own_body(bone):
    done = run(sample("wave"), f"pin bone={bone} start=1.2 end=2", "posture head_pitch=25 lean=10", "scale factor=0.5")
    held, source = during(done, 1.2, 2), sample("wave")
    apart = norm(at(source, "Hand.R") - at(source, "Head"))[36]
    assert norm(at(held, "Hand.R") - at(held, "Head")) == pytest.approx(apart / 2, abs=HELD)


@covers("pin", "on")
def test_a_hand_follows_another_character_on_that_ones_time():
    other = partner()
    done = run(sample("wave"), "pin on=other start=1.2 end=2", "retime speed=0.8", other=other)
    assert done.pins[0].bone.endswith(".R")  # the nearest, on the side that faces it
    rise = (at(done.motion, "Hand.R")[45:76] - at(other, "Hips")[45:76])[:, 2]
    assert np.ptp(at(other, "Hips")[45:76, 2]) > 0.05 and np.ptp(rise) < HELD


@covers("pin", "snap")
def test_snap_puts_one_hand_on_the_other():
    bent = clips.styled(acts.standing(), Forearm_L=[0, 0, -80], UpperArm_L=[0, 0, -45])
    result = after(bent, "pin bone=left_hand snap=true")
    assert norm(at(bent, "Hand.R") - at(bent, "Hand.L")).min() > 0.2
    assert norm(at(result, "Hand.R") - at(result, "Hand.L")).max() < HELD


@pytest.mark.parametrize("preset", presets.library()[0], ids=lambda preset: preset.name)
@pytest.mark.parametrize("clip, pin", [("wave", (1.2, 2)), ("walk", (1.5, 1.8))])
def test_every_preset_respects_a_pin_whose_place_goes_with_a_scaled_world(preset, clip, pin):
    source = sample(clip).take(slice(0, 82))
    done = run(source, "pin start={} end={}".format(*pin), *preset.applied(world="scale"))
    place = done.edit.scale * at(source, "Hand.R")[round(30 * pin[0])]
    assert norm(at(during(done, *pin), "Hand.R") - place).max() < 0.005
    assert "reach" not in warnings(done)


@pytest.mark.parametrize("step", ["child age=9", "posture stride=0.6 tempo=0.8"])
def test_a_pin_keeps_the_world_and_the_start(step):
    walk = sample("walk").as_one_off().take(slice(0, 125))
    done = run(walk, "pin part=left_hand start=3.3 end=3.4", step)
    assert norm(at(during(done, 3.3, 3.4), "Hand.L") - at(walk, "Hand.L")[99]).max() < 0.005
    assert norm((at(done.motion, "Hips")[0] - at(walk, "Hips")[0])[:2]) < 0.03


def test_a_child_goes_on_tiptoe_for_a_high_pin_and_does_not_duck_as_it_lets_go():
    child = clips.run(acts.standing(4), "child age=7")
    arm = norm(geometry.line(child, "UpperArm.L", "Forearm.L")[0]) + norm(
        geometry.line(child, "Forearm.L", "Hand.L")[0]
    )
    high = at(child, "UpperArm.L")[0] + (arm + 0.1) * np.array([0, -0.26, 0.966])
    marker = clips.with_hips(acts.standing(4), lambda path: 0 * path + high)
    done = run(child, "pin part=left_hand on=marker bone=Hips snap=true start=1 end=2", marker=marker)
    hips, ankle, toe = ((at(done.motion, bone) - at(child, bone))[:, 2] for bone in ("Hips", "Foot.L", "Toe.L"))
    assert ankle.max() > 0.04 and np.abs(toe).max() < 0.005 and hips.min() > -0.005
    assert norm(at(during(done, 1, 2), "Hand.L") - high).max() < 0.04


def test_shorter_steps_start_closer_and_do_not_slide():
    walk = acts.one_off_walk()
    free = run(walk, "posture stride=0.6").motion
    done = run(walk, "pin start=2.2 end=2.3", "posture stride=0.6 world=scale")
    assert geometry.travel(done.motion) == pytest.approx(geometry.travel(free), abs=0.05)
    assert norm(at(done.motion, "Hips")[0] - at(free, "Hips")[0]) > 0.8
    assert geometry.slide(done.motion) < geometry.slide(free) + 0.01


@pytest.mark.parametrize("part", ["left_foot", "hips"])
@pytest.mark.parametrize("step", ["posture stride=0.6", "posture stride=1.3 tempo=0.8"])
def test_another_stride_does_not_walk_away_from_two_pins(part, step):
    walk = acts.one_off_walk()
    frames = [9, 9 + 2 * STRIDE]  # the left foot stands on both
    pins = [f"pin part={part} start={frame / 30} end={(frame + 1) / 30}" for frame in frames]
    free, done = run(walk, step), run(walk, *pins, step)
    for frame in frames:
        assert (
            norm(at(during(done, frame / 30, (frame + 1) / 30), BONES[part]) - at(walk, BONES[part])[frame]).max()
            < HELD
        )
    assert abs(geometry.travel(free.motion) - geometry.travel(walk)) > 0.5
    assert geometry.travel(done.motion) == pytest.approx(geometry.travel(walk), abs=0.3)
    assert at(done.motion, "Hips")[:, 2].min() > at(free.motion, "Hips")[:, 2].min() - 0.05
    assert geometry.slide(done.motion) < geometry.slide(free.motion) + 0.02


def test_a_later_step_does_not_sharpen_the_fades():
    once = run(sample("wave"), "pin start=1.3 end=1.9").motion
    again = run(sample("wave"), "pin start=1.3 end=1.9", "posture head_pitch=10 part=head").motion
    assert norm(at(once, "Hand.R") - at(again, "Hand.R")).max() < HELD


def test_plain_scaling_and_trimming_stay_exact():
    pinned = run(sample("wave"), "pin start=1.3 end=1.9")
    for step in ("scale factor=0.25", "trim start=1.5"):
        done = run(sample("wave"), "pin start=1.3 end=1.9", step)
        assert geometry.distance(done.motion, clips.edit(pinned.motion, step).motion) < 1e-9 and done.pins
    assert not run(sample("wave"), "pin start=1.3 end=1.9", "trim start=2.5").pins


def test_the_later_of_two_pins_takes_over():
    wave = sample("wave")
    done = run(wave, "pin start=1 end=2.4", "pin start=1.6 end=1.8 on=other", "posture lean=10", other=partner())
    hand = at(done.motion, "Hand.R")
    assert wander(hand[30:39]) < HELD and wander(hand[48:55]) > 0.015 and "reach" not in warnings(done)


def test_a_pin_out_of_reach_says_how_far():
    far = acts.moved(partner(), LEFT, 2.0)
    done = run(sample("wave"), "pin part=left_hand on=other bone=right_hand snap=true", other=far)
    short = norm(at(done.motion, "Hand.L") - at(far, "Hand.R")).max()
    assert short > 1 and f"it is {100 * short:.1f} cm short" in warnings(done)
    assert wander(at(done.motion, "Foot.R")) < 0.01


def test_a_pin_of_a_whole_cycle_goes_round_a_loop_and_another_ends_there():
    done = run(sample("wave"), "pin part=left_hand", "loop repeats=2", "posture lean=15")
    assert done.motion.duration > 1.9 * done.edit.time_map.result[-1] and wander(at(done.motion, "Hand.L")) < HELD
    done = run(acts.walk(), "pin start=0.2 end=0.3", "loop repeats=2")
    assert not done.pins and "ends with Loop" in warnings(done)


def test_a_calibration_pose_is_not_pinned():
    wave = sample("wave")
    source = clips.styled(wave, UpperArm_R=np.outer(np.arange(len(wave)) == 0, [0, 80, 0])).with_setup(
        calibration_frames=1
    )
    result = runner.run_on_file(Source(source), [Step.parse("pin")]).motion
    assert np.allclose(at(result, "Hand.R")[:2], at(source, "Hand.R")[:2], atol=HELD)
    assert wander(at(result, "Hand.R")[1:]) < HELD


@pytest.mark.parametrize(
    "step, cause",
    [
        ("pin start=9", "No frame"),
        ("pin start=2 end=1", "No frame"),
        ("pin bone=Nose", "no bone 'Nose'"),
        ("pin bone=Forearm.R", "moves with the right hand"),
        ("pin part=hips bone=Head", "moves with the hips"),
        ("pin snap=true", "Name an object or a bone"),
    ],
)
def test_refusals_name_their_cause(step, cause):
    with pytest.raises(MotionError, match=cause):
        clips.edit(sample("wave"), step)
