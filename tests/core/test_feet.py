from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage, signal

from motion_style.core.analysis import bends
from motion_style.core.anatomy.recognition import Corrections, recognise
from motion_style.core.clip import cycles, timing
from motion_style.core.clip.kinematics import orientations, positions
from motion_style.core.contact import feet
from motion_style.core.maths import filters, quat
from motion_style.core.maths.vectors import X, angle_between, cross, length, unit
from motion_style.core.solve import two_bone

from support import clips

WALK = clips.clip()
LEGS = WALK.skeleton.roles.legs
# As the sample walk is authored: a cycle of 33 frames, the heel down until 0.4 and the toe from 0.11 to 0.6.
PHASES = (np.arange(len(WALK))[:, None] / 33 + [0, 0.5]) % 1


def skating(motion, factor=1.15):
    return clips.with_hips(motion, lambda path: path * [1, factor, 1])


def slide(motion, belt=0.0):
    """The fastest that a toe moves over the ground, in m/s, while the sample's foot bears on it."""
    speed = length(np.diff(positions(motion, [leg.toe for leg in LEGS])[..., :2], axis=0) * motion.rate - [0, belt])
    return speed[((PHASES > 0.15) & (PHASES < 0.55))[: len(speed)]].max()


def without_toes(motion):
    keep = [j for j, name in enumerate(motion.skeleton.names) if not name.startswith("Toe")]
    old, tips = motion.skeleton, motion.skeleton.tips.copy()
    for leg in LEGS:
        tips[leg.end] = old.rest_translations[leg.toe]
    parents = tuple(keep.index(old.parents[j]) if j else -1 for j in keep)
    skeleton = type(old)(
        tuple(old.names[j] for j in keep), parents, old.rest_rotations[keep], old.rest_translations[keep], tips[keep]
    )
    return type(motion)(
        skeleton, motion.rate, motion.rotations[:, keep], motion.translations[:, keep], motion.scales[:, keep]
    )


def up_stairs(motion, rise=0.15):
    """Each footfall lands a step higher than the last."""
    result = clips.with_hips(motion, lambda path: path + np.outer(np.arange(len(path)) / 16.5 - 1, [0, 0, rise]))
    for side, leg in enumerate(LEGS):
        steps, phase = np.divmod(np.arange(len(motion)) / 33 + side / 2, 1)
        level = rise * (2 * (steps + np.clip((phase - 0.6) / 0.3, 0, 1)) - side)
        target = positions(motion, [leg.end])[:, 0] + np.outer(level, [0, 0, 1])
        result = two_bone.solve(result, leg, X, target).motion
    return result


VARIANTS = {
    "plain": lambda walk: walk,
    "120 fps": lambda walk: timing.at_rate(walk, 120),
    "24 fps": lambda walk: timing.at_rate(walk, 24),
    "a toddler": lambda walk: replace(walk.resized(0.45), rate=30 / 0.45**0.5),
    "in centimetres": lambda walk: walk.in_unit(100, "").with_setup(unit=1.0),
    "low floor": lambda walk: clips.with_hips(walk, lambda path: path - [0, 0, 0.85]),
    "no toes": without_toes,
    "stairs": up_stairs,
    "treadmill": clips.in_place,
    "skating": skating,
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_contacts_are_where_the_walk_was_authored(variant):
    motion = recognise(clips.unrecognised(VARIANTS[variant](WALK)), Corrections())
    found = timing.nearest(feet.find_contacts(motion), np.linspace(0, len(motion) - 1, len(WALK)))
    heel, toe = found[..., 0], found[..., 1]
    assert heel[(PHASES > 0.06) & (PHASES < 0.33)].all()
    assert toe[(PHASES > 0.16) & (PHASES < 0.55)].all()
    assert not heel[(PHASES > 0.56) & (PHASES < 0.93)].any()
    assert not toe[PHASES > 0.7].any()


def test_flight_and_a_held_foot_are_no_contacts():
    assert not feet.find_contacts(clips.clip("jump"))[33:43].any()
    kick = clips.clip("kick")
    held = feet.find_contacts(kick.take(np.concatenate([np.arange(36), np.full(40, 36), np.arange(36, len(kick))])))
    assert (held[36:76, 0].all(), held[36:76, 1].any()) == (True, False)


@pytest.mark.parametrize("limb", [*LEGS, *WALK.skeleton.roles.arms])
def test_ik_reaches_and_keeps_the_bend_direction(limb):
    top, middle, end = np.moveaxis(positions(WALK, limb.joints), 1, 0)
    target = top + 0.8 * (end - top) + np.random.default_rng(0).normal(0, 0.02, end.shape)
    reached = two_bone.solve(WALK, limb, bends.hinges(WALK)[limb], target)
    _, new_middle, new_end = np.moveaxis(positions(reached.motion, limb.joints), 1, 0)
    assert max(np.abs(new_end - target).max(), reached.miss.max()) < 1e-9
    planes = cross(middle - top, end - middle), cross(new_middle - top, new_end - new_middle)
    assert np.degrees(angle_between(*planes)).max() < 15
    assert quat.angle(orientations(WALK), orientations(reached.motion))[:, limb.end].max() < 1e-7


def test_ik_softens_towards_a_straight_leg_and_says_how_short_it_fell():
    crouch = clips.clip("jump").take(np.full(200, 21))
    hip, _, ankle = positions(crouch, LEGS[0].joints)[0]
    reached = two_bone.solve(crouch, LEGS[0], X, hip + np.linspace(0.75, 0.95, 200)[:, None] * unit(ankle - hip))
    lines = np.diff(positions(reached.motion, LEGS[0].joints), axis=1)
    assert np.abs(np.diff(np.degrees(angle_between(lines[:, 0], lines[:, 1])))).max() < 1  # a millimetre each
    assert reached.miss[[0, -1]] == pytest.approx([0, 0.11], abs=0.001)


@pytest.mark.parametrize("method", ["legs", "hips"])
@pytest.mark.parametrize("factor", [0.85, 1.15])
def test_lock_feet_stops_the_slide(method, factor):
    before = skating(WALK, factor)
    after = clips.run(before, f"lock_feet method={method}")
    assert slide(after) < {"legs": 0.02, "hips": 0.05}[method] < 0.17 < slide(before)
    if method == "hips":
        assert np.allclose(after.rotations, before.rotations, atol=1e-12)
        assert np.ptp(after.translations[:, 0, 1]) == pytest.approx(np.ptp(WALK.translations[:, 0, 1]), rel=0.02)
    else:
        assert np.allclose(after.translations[:, 0, :2], before.translations[:, 0, :2])


def test_the_foot_still_rolls_and_stairs_stay_stairs():
    stairs = up_stairs(WALK)
    after = clips.run(skating(stairs), "lock_feet")
    assert slide(after) < 0.03
    toes = [positions(motion, [LEGS[0].toe])[10::33, 0, 2] for motion in (stairs, after)]
    assert toes[1] == pytest.approx(toes[0], abs=0.01)
    assert np.degrees(quat.angle(*orientations(after)[[43, 53], LEGS[0].end])) > 35


def test_feet_are_lifted_out_of_the_floor():
    sunk = clips.with_hips(WALK, lambda path: path - [0, 0, 0.06])
    assert positions(clips.run(sunk, "lock_feet"))[..., 2].min() > -0.005


@pytest.mark.parametrize(("frames", "seam"), [(34, "repeats"), (33, "leads_on")])
def test_a_treadmill_cycle_keeps_its_belt_and_its_loop(frames, seam):
    wobble = 0.02 * np.sin(np.arange(frames) * 4 * np.pi / 33)[:, None] * [1, 0, 0]
    before = clips.with_hips(clips.in_place(WALK).take(slice(0, frames)), lambda path: path + wobble)
    after = clips.run(before, "lock_feet")
    assert slide(after, belt=1.28 / 1.1) < 0.03 < 0.2 < slide(before, belt=1.28 / 1.1)
    assert cycles.seam(after) == seam
    if seam == "repeats":
        assert np.abs(positions(after)[0] - positions(after)[-1]).max() < 1e-4


def test_marked_contacts_win_and_follow_time():
    lifted = clips.run(skating(WALK), "mark_contacts state=lifted foot=left start=0.9 end=2", "retime speed=0.5")
    assert not lifted.contacts[56:120, 0].any()
    assert lifted.contacts[56:120, 1].any()
    toe = positions(clips.run(lifted, "lock_feet"), [LEGS[0].toe])[:, 0]
    assert length(toe[12] - toe[32]) < 0.005 < 0.04 < length(toe[78] - toe[98])


def test_filters_match_scipy():
    noise = np.random.default_rng(1).normal(size=(600, 2)).cumsum(axis=0)
    inner = slice(150, -150)
    assert np.allclose(filters.median(noise, 7)[inner], ndimage.median_filter(noise, (7, 1))[inner])
    assert np.allclose(
        filters.smooth(noise, 0.05, 100)[inner], ndimage.gaussian_filter1d(noise, 5, axis=0)[inner], atol=1e-3
    )
    butterworth = signal.sosfiltfilt(signal.butter(2, 4, fs=120, output="sos"), noise, axis=0)
    assert np.allclose(filters.low_pass(noise, 4, 120)[inner], butterworth[inner], atol=0.03)


def noisy(motion, size=0.02):
    shake = quat.from_vector(np.random.default_rng(2).normal(0, size, motion.translations.shape))
    return replace(motion, rotations=quat.multiply(motion.rotations, shake))


def test_denoise_removes_jitter_and_keeps_the_feet_planted():
    clean = timing.at_rate(WALK, 120)
    before = replace(noisy(clean), contacts=feet.find_contacts(clean))
    loose, kept = (clips.run(before, f"denoise keep_feet={keep}") for keep in ("no", "yes"))
    assert (
        length(positions(loose) - positions(clean)).mean() < 0.45 * length(positions(before) - positions(clean)).mean()
    )
    assert slide(timing.at_rate(kept, 30)) < 0.03 < 0.15 < slide(timing.at_rate(loose, 30))


def test_scope_leaves_everything_outside_exactly_alone():
    before = noisy(WALK, 0.01)
    assert clips.edit(before, "denoise median=0 cutoff=0").motion is before
    ranged = clips.run(before, "denoise start=1 end=3")
    changed = np.abs(positions(ranged) - positions(before)).max(axis=(1, 2)) > 1e-12
    assert np.flatnonzero(changed)[[0, -1]].tolist() == [31, 89]
    for scope, names in (("part=left_arm", "Shoulder.L UpperArm.L Forearm.L Hand.L"), ("bones=Head,Neck", "Neck Head")):
        turned = quat.angle(clips.run(before, f"denoise {scope}").rotations, before.rotations).max(axis=0) > 1e-9
        assert np.array(WALK.skeleton.names)[turned].tolist() == names.split()
