"""Cartoon Timing, and Emphasize along the line of a hit."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from motion_style.core.analysis.hits import find_hits
from motion_style.core.clip import timing
from motion_style.core.clip.kinematics import placement
from motion_style.core.contact.feet import find_contacts
from motion_style.core.recipes import presets, runner

from support import acts, clips, geometry
from support.acts import after, reaching, sample, with_preset
from support.covering import covers
from support.geometry import at, line, norm
from support.handling import degrees_between, punch

AHEAD = np.array([0, -1.0, 0])


def ahead(motion, bone):
    return at(motion, bone) @ AHEAD


@cache
def sudden_punch():
    """It sets out on its second frame, and ends in another pose."""
    return punch().take(slice(28, 45))


def apart(a, b, frame):
    return geometry.distance(a.take(np.array([frame])), b.take(np.array([frame])))


@covers("emphasize", "method=path")
def test_a_punch_goes_back_and_through_along_its_line_from_the_hips_with_the_feet_planted():
    before, result = punch(), after(punch(), "emphasize")
    fist = ahead(result, "Hand.L")
    assert fist[:36].min() < ahead(before, "Hand.L").min() - 0.08
    assert fist.max() > ahead(before, "Hand.L").max() + 0.08 and abs(fist.argmax() - 36) <= 1
    assert degrees_between(*(line(own, "UpperArm.L", "Hand.L")[36] for own in (before, result))) < 5
    hips = ahead(result, "Hips") - ahead(before, "Hips")
    assert hips.min() < -0.03 and hips.max() > 0.03 and hips.argmin() < fist.argmin()
    assert max(norm(at(result, foot) - at(before, foot)).max() for foot in ("Toe.L", "Toe.R")) < 0.003
    assert apart(before, result, 70) < 0.003


def test_a_kick_swings_back_first_and_goes_further():
    before = sample("kick")
    result, (kick,) = after(before, "emphasize"), find_hits(before)
    was, now = (at(own, "Foot.R") @ kick.line for own in (before, result))
    assert now[: kick.peak].min() < was[: kick.peak].min() - 0.05 and now.max() > was.max() + 0.05
    assert norm(at(result, "Toe.L") - at(before, "Toe.L")).max() < 0.005


def test_walks_waves_and_jumps_have_no_hits():
    for name in ("walk", "wave", "jump"):
        assert not find_hits(sample(name)) and not find_hits(after(sample(name), "cartoon_timing"))


def unevenness(motion, bone):
    sizes = np.linalg.svd(placement(motion, motion.skeleton.index(bone)).basis, compute_uv=False)
    return np.abs(sizes - 1).max()


def test_a_striking_arm_stretches_and_hands_and_head_keep_their_shape():
    result = with_preset(punch(), "Cartoon")
    forearm = norm(line(result, "Forearm.L", "Hand.L"))
    assert forearm.max() > 1.08 * forearm[0] and abs(forearm.argmax() - 36) <= 2
    for own in (result, with_preset(sample("jump"), "Cartoon")):
        assert max(unevenness(own, bone) for bone in ("Head", "Hand.L", "Hand.R", "Foot.L")) < 0.02


def test_connected_bones_stretch_by_their_scale_alone():
    jump = sample("jump")
    jump = replace(jump, skeleton=replace(jump.skeleton, connected=frozenset(range(1, len(jump.skeleton)))))
    result = after(jump, "emphasize squash=1")
    assert np.array_equal(result.translations[:, 1:], jump.translations[:, 1:])
    assert np.ptp(norm(line(result, "Spine", "Chest"))) > 0.1 * norm(line(jump, "Spine", "Chest"))[0]
    assert unevenness(result, "Head") < 0.025


def swing_speeds(settings, motion=None):
    return np.diff(geometry.arm_swing(after(motion or reaching(0.8), f"cartoon_timing {settings}")))


@covers("cartoon_timing", "holds")
def test_holds_drift_and_the_move_between_them_is_quick():
    plain, held, more = (swing_speeds(f"holds={holds}") for holds in (0, 1, 2))
    assert more.max() > 1.3 * held.max() > 1.3 * 1.7 * plain.max()
    moving = plain > 0.1
    assert held[moving].min() > 0
    assert (held[moving] < 0.15 * plain.max()).mean() > 0.45


def test_the_timing_is_the_same_at_any_rate():
    slow, fast = (after(timing.at_rate(reaching(0.8), rate), "cartoon_timing") for rate in (30, 120))
    assert np.abs(geometry.arm_swing(slow) - geometry.arm_swing(fast)[::4]).max() < 6


def hang_and_landing(settings):
    """Seconds within 5 cm of the top, and the quickest fall."""
    result = after(sample("jump"), f"cartoon_timing holds=0 {settings}")
    heights = at(result, "Hips")[:, 2]
    return np.array([(heights > heights.max() - 0.05).sum() / result.rate, -np.diff(heights).min() * result.rate])


@covers("cartoon_timing", "hang_time")
@pytest.mark.parametrize("keep_length", ["true", "false"])
def test_a_jump_hangs_at_its_top_and_lands_quickly(keep_length):
    assert (hang_and_landing(f"keep_length={keep_length}") > [1.3, 1.2] * hang_and_landing("hang_time=0")).all()


@covers("cartoon_timing", "keep_length")
def test_a_clip_that_starts_on_its_action_gets_time_to_wind_up_unless_it_keeps_its_timing():
    before = sudden_punch()
    longer, kept = with_preset(before, "Cartoon"), with_preset(before, "Cartoon", keep_timing=True)
    assert longer.duration > before.duration + 0.15
    assert ahead(longer, "Hand.L").min() < ahead(before, "Hand.L").min() - 0.08
    assert len(kept) == len(before) and ahead(kept, "Hand.L").argmax() == ahead(before, "Hand.L").argmax()
    for result in (longer, kept):
        assert apart(before, result, 0) < 0.002 and apart(before, result, -1) < 0.002


def test_a_walk_keeps_its_pace_and_footprints_while_its_arms_and_feet_snap():
    before = acts.one_off_walk()
    result = after(before, "cartoon_timing")
    assert np.abs(at(result, "Hips") - at(before, "Hips"))[:, :2].max() < 0.005
    assert geometry.slide(result) < geometry.slide(before) + 0.005
    assert np.abs(swing_speeds("", before)).max() > 1.5 * np.abs(swing_speeds("holds=0", before)).max()
    assert norm(at(result, "Foot.L") - at(before, "Foot.L")).max() > 0.05


def test_markers_go_with_their_poses():
    edit = clips.edit(sudden_punch(), "cartoon_timing")
    hit = edit.time_map(np.array(8 / 30))
    assert ahead(edit.motion, "Hand.L").argmax() / edit.motion.rate == pytest.approx(hit, abs=0.04)


def test_a_creature_holds_and_snaps():
    creature = clips.unrecognised(reaching(0.8))
    assert swing_speeds("", creature).max() > 1.7 * swing_speeds("holds=0", creature).max()


def test_a_creature_that_walks_keeps_its_steps():
    walk = clips.unrecognised(acts.walk())
    result = after(walk, "cartoon_timing")
    assert norm(at(result, "Toe.L") - at(walk, "Toe.L")).max() < 1e-6
    assert norm(at(result, "Hand.L") - at(walk, "Hand.L")).max() > 0.03


def test_a_jump_that_is_keyed_to_hover_on_the_spot_still_leaves_and_lands():
    still = acts.standing()
    hovering = acts.moved(still, [0, 0, 1], 0.35 * (acts.ramp(still, 0.5, 0.7) - acts.ramp(still, 2.3, 2.5)))
    assert not find_contacts(hovering)[22:68].any() and find_contacts(hovering)[:12].all()
    heights = at(after(hovering, "emphasize"), "Toe.L")[:, 2] - at(still, "Toe.L")[:, 2]
    assert heights[[0, 45, -1]] == pytest.approx([0, 0.35, 0], abs=0.01)


def test_an_action_that_ends_as_it_began_keeps_that_pose():
    still = acts.standing(1)
    flinch = acts.turned(still, "Spine", geometry.LEFT, -30 * np.sin(np.pi * still.times) ** 2)
    result = with_preset(flinch, "Cartoon")
    assert apart(flinch, result, 0) < 0.002 and geometry.distance(flinch, result) > 0.05


def test_cartoon_does_not_complain_of_a_rig_without_hair():
    assert not runner.run(presets.find("Cartoon").applied(), punch(), {}).notes()
