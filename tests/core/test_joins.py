import numpy as np
import pytest

from motion_style.core.analysis.gait import find_gait
from motion_style.core.analysis.quality import Judge
from motion_style.core.clip import cycles
from motion_style.core.clip.kinematics import positions
from motion_style.core.errors import MotionError
from motion_style.core.maths import quat

from support import clips, joins


def elsewhere(motion):
    return clips.with_hips(clips.facing(motion, 2.0), lambda path: path + np.array([3, 1, 0]))


def jolt(motion):
    return np.linalg.norm(np.diff(positions(motion), 2, axis=0), axis=2).max()


def test_a_double_kick_keeps_both_and_holds_the_support_toe():
    kick = clips.clip("kick")
    double = clips.edit(kick, "transition to=b", b=elsewhere(kick)).motion
    assert joins.high_kicks(double) == 2 and jolt(double) < 1.1 * jolt(kick)
    toes = positions(double, [leg.toe for leg in kick.skeleton.roles.legs])
    assert np.ptp(toes, axis=0).max(axis=1).min() < 0.01


def test_several_clips_chain_and_the_first_starts_as_it_did():
    walk = clips.clip()
    chain = clips.edit(walk, "transition to=b,c", b=clips.clip("kick"), c=clips.clip("kick")).motion
    assert joins.high_kicks(chain) == 2
    assert np.abs(positions(chain)[:10] - positions(walk)[:10]).max() < 1e-9


def test_a_faster_gait_is_joined_in_step_and_in_line():
    walk = clips.clip()
    joined = clips.edit(
        walk, "transition to=b", b=elsewhere(clips.run(walk.take(slice(11, None)), "retime speed=1.4"))
    ).motion
    steps = np.diff(
        np.interp(np.arange(1, 4, 0.5) + (phases := find_gait(joined).phases)[0] // 1, phases, joined.times)
    )
    assert steps.min() > 0.3 and steps.max() < 0.62
    assert np.abs(positions(joined, [0])[..., 0]).max() < 0.1
    assert Judge()(joined).verdict == 0


def test_centre_entry_and_candidate_can_be_chosen():
    wave = clips.clip("wave")
    assert len(clips.edit(wave, "transition to=b centre=2 entry=1", b=wave).motion) == len(wave) + 30
    notes = {clips.edit(clips.clip(), f"transition to=b choice={n}", b=wave).notes[0].text[:35] for n in (1, 2, 3)}
    assert len(notes) == 3
    with pytest.raises(MotionError, match="beyond"):
        clips.edit(wave, "transition to=b centre=60", b=wave)


def test_a_treadmill_clip_stays_in_place():
    joined = clips.edit(clips.in_place(clips.clip()), "transition to=b", b=clips.clip("wave")).motion
    assert np.ptp(positions(joined, [0])[:, 0, :2], axis=0).max() < 0.3


def test_a_wave_on_a_walk_is_carried_by_the_chest():
    walk, wave = clips.clip(), clips.clip("wave")
    result = clips.edit(walk, "overlay source=b", b=elsewhere(wave)).motion
    apart = [quat.angle(result.rotations[45], other.rotations[45]) for other in (walk, wave)]
    changed = {walk.skeleton.names[j] for j in np.flatnonzero(apart[0] > 1e-6)}
    assert changed and len({name[-1] for name in changed}) == 1  # one arm only
    assert apart[1][apart[0] > 1e-6].max() < 1e-6
    assert cycles.seam(result) == "repeats"


def test_adding_a_still_clip_changes_nothing():
    walk, pose = clips.clip(), clips.clip("wave").take(np.full(60, 45))
    result = clips.edit(walk, "overlay source=b mode=add", b=pose).motion
    assert quat.angle(result.rotations, walk.rotations).max() < 1e-6


@pytest.mark.parametrize("in_place", [False, True])
def test_a_loop_closes_in_pose_and_velocity(in_place):
    walk = clips.clip().take(slice(5, 85))
    drifting = clips.styled(
        clips.facing(walk, np.linspace(0, 0.3, 80)), Chest=np.outer(np.linspace(0, 12, 80), [1, 0, 0])
    )
    edit = clips.edit(drifting, f"loop in_place={in_place} repeats=2")
    at = positions(edit.motion)
    assert np.ptp(at[-1] - at[0], axis=0).max() < 1e-4
    assert (np.linalg.norm(at[-1, 0] - at[0, 0]) < 1e-6) == in_place
    assert jolt(edit.motion) < 1.15 * jolt(walk)
    speed = np.linalg.norm(positions(walk)[-1, 0] - positions(walk)[0, 0]) / walk.duration
    assert float(edit.notes[0].text.split()[-2]) == pytest.approx(speed, rel=0.04)
