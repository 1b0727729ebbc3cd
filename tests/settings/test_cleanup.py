"""Lock Feet, Mark Contacts, Denoise and Fix Physics. The parts of foot planting are in test_solvers.py."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from motion_style.core.contact.touches import PARTS, find_touches

from support import acts, geometry, keyed
from support.acts import after, one_off_walk, sample, standing, walk
from support.covering import covers
from support.geometry import AHEAD, GRAVITY, LEFT, UP

LEFT_FOOT, RIGHT_FOOT = 0, 1
HEEL, TOE = 0, 1


@cache
def skating():
    return acts.with_travel(one_off_walk(), 1.12)


@covers("lock_feet", "method=legs")
def test_the_legs_method_stops_the_slide_and_keeps_the_path():
    result = after(skating(), "lock_feet method=legs")
    assert geometry.slide(result) < 0.2 * geometry.slide(skating())
    assert geometry.at(result, "Hips")[:, :2] == pytest.approx(geometry.at(skating(), "Hips")[:, :2])


@covers("lock_feet", "method=hips")
def test_the_hips_method_stops_the_slide_and_keeps_every_pose():
    result = after(skating(), "lock_feet method=hips")
    assert geometry.slide(result) < 0.2 * geometry.slide(skating())
    assert geometry.pose_change(skating(), result).max() < 1e-6
    assert geometry.travel(result) == pytest.approx(geometry.travel(one_off_walk()), rel=0.02)


@covers("lock_feet", "level")
@pytest.mark.parametrize(("slope", "level", "share_left"), [(1, "true", 0), (1, "false", 1), (4, "true", 1)])
def test_levelling_takes_out_a_slight_tilt_but_not_a_ramp(slope, level, share_left):
    def climb(motion):
        heights = geometry.at(motion, "Hips")[:, 2]
        return heights[2 * acts.STRIDE_FRAMES + 8] - heights[8]

    ahead = geometry.at(one_off_walk(), "Hips") @ AHEAD
    uphill = acts.moved(one_off_walk(), UP, np.tan(np.radians(slope)) * ahead)
    result = after(uphill, f"lock_feet level={level}")
    assert climb(result) / climb(uphill) == pytest.approx(share_left, abs=0.25)


@covers("lock_feet", "keep_glides")
def test_a_glide_is_locked_only_on_request():
    assert keyed.reach(after(keyed.lunge(), "lock_feet")) == pytest.approx(keyed.LUNGE, abs=0.01)
    locked = after(keyed.lunge(), "lock_feet keep_glides=false")
    coming_back = geometry.between(locked, 0.7, 1)
    before, left = (np.ptp(geometry.at(clip, "Toe.R")[coming_back] @ AHEAD) for clip in (keyed.lunge(), locked))
    assert left < 0.4 * before


@covers("lock_feet", "ease")
def test_ease_is_how_long_a_lifted_foot_stays_off_its_path():
    # The right foot slides to the left until it lifts, at about 0.55 s, and is then in the air for over a second.
    kick = sample("kick")
    drifting = acts.moved(kick, LEFT, 0.1 * np.minimum(kick.times, 0.55))
    kicking = geometry.between(drifting, 0.55, 1.25)

    def seconds_off_its_path(ease):
        result = after(drifting, f"lock_feet ease={ease}")
        off = np.abs((geometry.at(result, "Foot.R") - geometry.at(drifting, "Foot.R")) @ LEFT) > 0.001
        return np.count_nonzero(off & kicking) / drifting.rate

    assert seconds_off_its_path(0.6) - seconds_off_its_path(0.1) == pytest.approx(0.5, abs=0.2)


def marked(planted):
    return replace(walk(), contacts=np.full((len(walk()), 2, 2), planted))


@covers("mark_contacts", "state=detected")
def test_detected_marks_replace_others_with_where_the_feet_stand():
    contacts = after(marked(False), "mark_contacts state=detected").contacts
    toe_speed = geometry.speed(walk(), geometry.at(walk(), "Toe.L"))
    assert contacts[1:, LEFT_FOOT, TOE][toe_speed < 0.01].all()
    assert not contacts[1:, LEFT_FOOT, TOE][toe_speed > 2].any()


@covers("mark_contacts", "state=planted")
def test_a_foot_that_is_marked_as_planted_is_held_by_a_later_step():
    def stray(motion):
        return np.ptp(geometry.at(motion, "Toe.L") @ LEFT)

    # The foot flicks out too fast to be taken for sliding.
    still = standing()
    flick = acts.ramp(still, 1, 1.2) - acts.ramp(still, 1.3, 1.5)
    shuffling = acts.turned(still, "Thigh.L", AHEAD, 10 * flick)
    planted = after(shuffling, "mark_contacts state=planted")
    assert planted.contacts.all()
    assert stray(after(planted, "lock_feet")) < 0.2 * stray(after(shuffling, "lock_feet"))


@covers("mark_contacts", "state=lifted")
def test_feet_that_are_marked_as_lifted_are_left_to_slide():
    lifted = after(skating(), "mark_contacts state=lifted")
    assert not lifted.contacts.any()
    assert geometry.slide(after(lifted, "lock_feet")) == pytest.approx(geometry.slide(skating()))


@covers("mark_contacts", "state=none")
def test_none_removes_the_marks():
    result = after(touching_everywhere(), "mark_contacts state=none")
    assert result.contacts is None
    assert result.touches is None


@covers("mark_contacts", "foot=both", "foot=left", "foot=right")
@pytest.mark.parametrize(("foot", "feet"), [("both", {0, 1}), ("left", {LEFT_FOOT}), ("right", {RIGHT_FOOT})])
def test_only_the_chosen_foot_is_marked(foot, feet):
    contacts = after(marked(False), f"mark_contacts state=planted foot={foot}").contacts
    assert set(np.flatnonzero(contacts.any(axis=(0, 2)))) == feet


@covers("mark_contacts", "point=both", "point=heel", "point=toe")
@pytest.mark.parametrize(("point", "points"), [("both", {HEEL, TOE}), ("heel", {HEEL}), ("toe", {TOE})])
def test_only_the_chosen_point_is_marked(point, points):
    contacts = after(marked(False), f"mark_contacts state=planted point={point}").contacts
    assert set(np.flatnonzero(contacts.any(axis=(0, 1)))) == points


@covers("mark_contacts", "start", "end")
def test_marks_run_from_the_start_to_the_end():
    contacts = after(marked(False), "mark_contacts state=planted start=0.5 end=1").contacts
    assert np.flatnonzero(contacts.any(axis=(1, 2))).tolist() == list(range(15, 31))


def touching_everywhere():
    return replace(marked(False), touches=np.ones((len(walk()), len(PARTS)), bool))


@covers("mark_contacts", *(f"part={part}" for part in PARTS))
@pytest.mark.parametrize("part", PARTS)
def test_only_the_chosen_part_is_marked(part):
    result = after(marked(False), f"mark_contacts state=planted part={part} start=0.5 end=1")
    assert np.argwhere(find_touches(result)).tolist() == [[frame, PARTS.index(part)] for frame in range(15, 31)]
    assert not result.contacts.any()


@covers("mark_contacts", "part=auto")
def test_detecting_with_no_part_named_marks_the_whole_body():
    result = after(touching_everywhere(), "mark_contacts end=1")
    assert result.contacts.any()
    assert not result.touches[:31].any()
    assert result.touches[31:].all()


@covers("mark_contacts", "part=feet")
@pytest.mark.parametrize("settings", ["part=feet", "foot=left", "point=toe", "state=lifted", "state=planted"])
def test_marking_feet_leaves_the_other_parts(settings):
    assert after(touching_everywhere(), f"mark_contacts {settings}").touches.all()
    assert after(walk(), f"mark_contacts {settings}").touches is None


def turned_head(degrees):
    return acts.turned(standing(), "Head", LEFT, degrees)


@covers("denoise", "median")
@pytest.mark.parametrize(("median", "degrees_left"), [(0, 30), (0.1, 30), (0.3, 0)])
def test_the_median_removes_spikes_shorter_than_half_of_it(median, degrees_left):
    three_frames = geometry.between(standing(), 1, 1.07)
    spiked = turned_head(30 * three_frames)
    result = after(spiked, f"denoise median={median} cutoff=0")
    assert geometry.head_pitch(result).max() == pytest.approx(degrees_left, abs=0.1)


@covers("denoise", "cutoff")
@pytest.mark.parametrize(("cutoff", "amplitudes"), [(0, [2, 2, 2]), (7, [2, 2, 0]), (2, [2, 0, 0])])
def test_shaking_above_the_cutoff_is_smoothed_away(cutoff, amplitudes):
    frequencies = (1, 4, 12)
    shaking = turned_head(sum(2 * acts.sine(standing(), hz) for hz in frequencies))
    result = after(shaking, f"denoise median=0 cutoff={cutoff}")
    left = [geometry.amplitude(result, geometry.head_pitch(result), hz) for hz in frequencies]
    assert left == pytest.approx(amplitudes, abs=0.4)


@covers("fix_physics", "force")
def test_force_caps_the_push_on_the_ground():
    def most_body_weights(motion):
        heights = gaussian_filter1d(geometry.centre_of_mass(motion)[:, 2], 1.5)
        return 1 + np.diff(heights, 2).max() * motion.rate**2 / GRAVITY

    jump = sample("jump")
    assert most_body_weights(after(jump, "fix_physics force=6")) > 2
    assert most_body_weights(after(jump, "fix_physics force=1.6")) == pytest.approx(1.6, abs=0.15)


@covers("fix_physics", "balance")
def test_balance_brings_the_body_back_over_its_feet():
    def overhang(motion):
        return ((geometry.centre_of_mass(motion) - geometry.at(motion, "Toe.L")) @ AHEAD).mean()

    toppling = acts.turned(standing(), "Hips", LEFT, 25)
    for side in "LR":
        toppling = acts.turned(toppling, f"Foot.{side}", LEFT, -25)
    toppling = acts.moved(toppling, UP, -0.085)
    assert overhang(after(toppling, "fix_physics balance=false")) == pytest.approx(overhang(toppling), abs=0.01)
    assert overhang(after(toppling, "fix_physics balance=true")) < overhang(toppling) - 0.08


@covers("fix_physics", "amount")
def test_amount_is_the_share_of_the_way_to_a_ballistic_flight():
    floating = acts.slowed(sample("jump"), 1.25)
    flight = geometry.between(sample("jump"), 1.1, 1.4)
    none, half, full = (geometry.fall(after(floating, f"fix_physics amount={share}"), flight) for share in (0, 0.5, 1))
    assert none < 0.75 * GRAVITY
    assert full == pytest.approx(GRAVITY, rel=0.1)
    assert half == pytest.approx((none + full) / 2, rel=0.03)
