import re
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA, FastICA

from motion_style.core.anatomy.recognition import Corrections, recognise
from motion_style.core.clip import cycles, timing
from motion_style.core.clip.kinematics import orientations, positions
from motion_style.core.contact import feet
from motion_style.core.errors import MotionError
from motion_style.core.maths import decomposition, dtw, quat
from motion_style.core.maths.vectors import length

from support import clips, styles
from support.clips import edit

A = clips.clip().take(slice(4, 120))
SAD = clips.styled(A, Spine=[20, 0, 0], Head=[15, 0, 0], UpperArm_L=[10, 0, 5])
B = clips.run(clips.with_hips(SAD, lambda path: path * [1, 0.95, 1]), "retime speed=0.8")
C = clips.styled(A, Chest=[-10, 5, 0], Forearm_R=[0, 0, 40])
D = clips.styled(A, Head=[0, 0, 30], UpperArm_R=[0, 25, 0])
EVERY_METHOD = [
    "align_time to=b",
    "blend clips=b",
    "blend clips=b,c weights=0.7,-0.2",
    "transfer_style neutral=c styled=b",
    "synthesize clips=b,c,d amounts=1,-1",
    "synthesize clips=b,c,d method=ica",
    "scale_bands",
    "swap_bands source=b",
    "swap_joints source=b",
    "swap_channels source=b",
    "swap_components source=b amounts=1",
    "swap_components source=b amounts=1,1 count=3 method=ica",
]


def gap(a, b):
    return np.abs(positions(a) - positions(b)).max()


def result(motion, step, **others):
    return edit(motion, step, **{"b": B, "c": C, "d": D} | others).motion


@pytest.mark.parametrize(
    "step",
    [
        "blend clips=b weights=0",
        "transfer_style styled=b amount=0",
        "scale_bands gains=1,1,1,1,1,1",
        "synthesize clips=b amounts=0",
    ],
)
def test_neutral_settings_give_the_input(step):
    assert result(A, step) is A


@pytest.mark.parametrize(
    "step",
    [
        "blend clips=b weights=1",
        "blend clips=c,b weights=0,1",
        "transfer_style neutral=a styled=b",
        "transfer_style styled=b",
    ],
)
def test_all_of_b_gives_b(step):
    made = result(A, f"{step} keep_feet=no", a=A)
    assert np.abs(styles.in_body_frame(made) - styles.in_body_frame(B)).max() < 1e-9
    assert np.allclose(*(length(clip.translations[:, 0] - clip.translations[0, 0]) for clip in (made, B)))


def test_a_blend_is_half_way_in_pose_time_and_stride():
    half = result(A, "blend clips=b keep_feet=no")
    assert styles.lean(half) == pytest.approx((styles.lean(A) + styles.lean(B)) / 2, abs=0.1)
    assert half.duration == pytest.approx((A.duration + B.duration) / 2, abs=1 / 60)
    assert np.ptp(half.translations[:, 0, 1]) == pytest.approx(0.975 * np.ptp(A.translations[:, 0, 1]), rel=1e-3)
    kept = result(A, "blend clips=b weights=2 keep_timing=yes keep_feet=no")
    assert np.allclose(kept.translations[:, 0, :2], A.translations[:, 0, :2])
    assert styles.lean(kept) - styles.lean(A) == pytest.approx(2 * (styles.lean(B) - styles.lean(A)), rel=0.02)


@pytest.mark.parametrize("method", ["pca", "ica"])
def test_synthesis_is_an_extrapolation(method):
    made = edit(A, f"synthesize clips=b,c,d amounts=1.5,-1,0.5 method={method} keep_feet=no", b=B, c=C, d=D)
    weights = re.findall(r"-?\d[\d.e-]*\d", made.notes[-1].text)
    assert (
        gap(made.motion, result(A, f"blend clips=b,c,d weights={','.join(weights)} keep_feet=no"))
        < 1e-4
        < gap(result(A, "blend clips=c"), A)
    )
    assert sum(int(re.search(r"(\d+)%", note.text)[1]) for note in made.notes[:3]) == pytest.approx(100, abs=1)


def test_independent_components_find_the_body_parts():
    others = {
        name: clips.styled(A, **{bone: [20, 5, 10]})
        for name, bone in zip("bcd", ["Head", "UpperArm_L", "Forearm_R"], strict=True)
    }
    notes = edit(A, "synthesize clips=b,c,d method=ica amounts=0", **others).notes
    assert sorted(note.text.split("(")[1] for note in notes) == ["head).", "left arm).", "right arm)."]
    assert any(note.text.endswith(", Head (head).") for note in notes)


def disguised(motion):
    """Other signs, heading, place and unit."""
    turned = clips.with_hips(clips.facing(motion, 2.5), lambda path: path + np.array([3, 1, 0]))
    return recognise(replace(turned, rotations=-turned.rotations).in_unit(100, "").with_setup(unit=1.0), Corrections())


@pytest.mark.parametrize("step", EVERY_METHOD)
def test_results_do_not_depend_on_signs_heading_or_units(step):
    plain, other = result(A, step), result(disguised(A), step, b=disguised(B), c=disguised(C))
    assert np.abs(styles.in_body_frame(plain) - styles.in_body_frame(other)).max() < 1e-4
    assert len(plain) != len(A) or gap(plain, A) > 0.01


@pytest.mark.parametrize("step", EVERY_METHOD)
def test_every_method_keeps_to_its_scope(step):
    armed = result(A, f"{step} part=right_arm", b=clips.styled(B, UpperArm_R=[30, 0, 0]), c=SAD)
    turned = np.flatnonzero(quat.angle(armed.rotations, A.rotations).max(axis=0) > 1e-6)
    assert {A.skeleton.names[j] for j in turned} <= {"Shoulder.R", "UpperArm.R", "Forearm.R", "Hand.R"}
    ranged = result(A, f"{step} start=1.5 end=2.5")
    assert np.abs(positions(ranged)[:30] - positions(A)[:30]).max() < 1e-9
    assert np.abs(styles.in_body_frame(ranged)[-1] - styles.in_body_frame(A)[-1]).max() < 1e-4


REFERENCES = {
    "on the other foot": lambda: SAD.take(slice(17, None)),
    "with fewer steps": lambda: SAD.take(slice(9, 62)),
    "on a curve": lambda: clips.facing(SAD, np.linspace(0, 2, len(SAD))),
    "at another rate": lambda: timing.at_rate(SAD, 100),
    "on a treadmill": lambda: clips.in_place(
        clips.styled(clips.clip(), Spine=[20, 0, 0], Head=[15, 0, 0], UpperArm_L=[10, 0, 5])
    ).take(slice(0, 33)),
    "twice the size": lambda: SAD.resized(2),
}


@pytest.mark.parametrize("kind", REFERENCES)
def test_references_are_taken_as_they_come(kind):
    made = edit(A, "blend clips=b weights=1 keep_feet=no", b=REFERENCES[kind]())
    assert made.notes == ()
    assert made.motion.duration == pytest.approx(A.duration, rel=0.03)
    assert styles.joint_distance(made.motion, SAD) < 0.015
    assert length(made.motion.translations[-1, 0] - A.translations[-1, 0]) < 0.25


@pytest.mark.parametrize("frames", [33, 34])
@pytest.mark.parametrize("step", ["transfer_style neutral=c styled=b", "scale_bands", "swap_bands source=b"])
def test_a_treadmill_loop_stays_closed_and_in_place(frames, step):
    loop = clips.in_place(clips.clip()).take(slice(0, frames))
    made = result(loop, step)
    assert cycles.seam(made) == cycles.seam(loop)
    assert np.ptp(made.translations[:, 0], axis=0).max() < 0.1


def test_steps_are_put_in_time_even_if_they_must_repeat():
    for clip in (A, A.take(slice(20, 75))):
        made, wanted = result(clip, "align_time to=b", b=B.take(slice(30, 120))), B.take(slice(30, 120))
        assert len(made) == len(wanted)
        assert (feet.find_contacts(made) == feet.find_contacts(wanted)).mean() > 0.93


def test_actions_without_steps_are_warped_by_their_poses():
    wave = clips.clip("wave")
    hesitant = timing.sample(wave, np.interp(np.arange(130), [0, 50, 90, 129], [0, 0.9, 2.5, wave.duration]), 30)
    errors = [
        length(positions(result(wave, f"align_time to=b method={m}", b=hesitant)) - positions(hesitant))
        .max(axis=1)
        .mean()
        for m in ("auto", "constant")
    ]
    assert errors[0] < 0.05 < 0.12 < errors[1]


@pytest.mark.parametrize("step", [step for step in EVERY_METHOD if "clips=" in step or "source=" in step])
def test_the_legs_of_another_action_are_refused(step):
    with pytest.raises(MotionError, match="'b' shows another action"):
        edit(A, f"{step} part=all", b=clips.clip("wave"), c=C, d=D)


def test_the_arms_of_another_action_play_at_their_own_pace():
    wave = clips.clip("wave")
    made = edit(A, "swap_joints source=b part=right_arm keep_body=no", b=wave)
    arm = A.skeleton.roles.arms[1].joints
    assert "at its own pace" in made.notes[0].text
    assert np.degrees(quat.angle(made.motion.rotations[:70, arm], wave.rotations[:70, arm])).max() < 1


def test_under_a_loop_the_arms_of_another_action_are_not_squeezed_into_one_cycle():
    loop, wave = clips.clip().take(slice(0, 34)), clips.clip("wave")
    made = edit(loop, "swap_joints source=b part=right_arm keep_body=no", b=wave).motion
    arm = A.skeleton.roles.arms[1].joints
    fastest = [quat.angle(clip.rotations[1:, arm], clip.rotations[:-1, arm]).max() for clip in (made, wave)]
    assert cycles.seam(made) == "repeats" and fastest[0] < 1.3 * fastest[1]


def test_two_gestures_that_cannot_be_matched_are_blended_evenly_and_aligned_by_their_length():
    wave = clips.clip("wave")
    still = wave.take(np.zeros(2 * len(wave) - 1, int))
    nodding = clips.styled(still, Spine=np.outer(10 * np.sin(3 * still.times), [1, 0, 0]))
    blended = edit(wave, "blend clips=b keep_timing=yes", b=nodding)
    assert "only stretched" in blended.notes[0].text
    spine = wave.skeleton.index("Spine")
    halfway = quat.slerp(wave.rotations[:, spine], nodding.rotations[::2, spine], 0.5)
    assert np.degrees(quat.angle(blended.motion.rotations[:, spine], halfway)).max() < 0.5
    aligned = edit(wave, "align_time to=b", b=nodding)
    assert "only its length" in aligned.notes[0].text
    assert gap(aligned.motion.take(slice(None, None, 2)), wave) < 1e-6


def test_other_creatures_get_a_refusal():
    blob = clips.unrecognised(B, map(str, range(21)))
    with pytest.raises(MotionError, match=r"not found on 'b': hips, left_thigh"):
        edit(A, "blend clips=b", b=blob)
    with pytest.raises(MotionError, match="needs another clip as 'clips'"):
        clips.run(A, "blend")
    assert gap(edit(clips.unrecognised(A), "blend clips=b weights=1", b=clips.unrecognised(SAD)).motion, SAD) < 1e-6


@pytest.mark.parametrize("rate", [30, 120])
def test_a_band_is_the_frequencies_on_its_label(rate):
    still = timing.at_rate(clips.clip("wave").take(np.zeros(600, int)), rate)
    slow, quick = (np.sin(2 * np.pi * hz * still.times + 1) for hz in (0.7, 2.8))
    nodding = clips.styled(still, Head=np.outer(5 * slow + 2 * quick, [1, 0, 0]))
    scaled = clips.run(nodding, "scale_bands gains=1,1,1,3,1,1 cyclic=no")
    nod = np.degrees(quat.to_vector(scaled.rotations[:, still.skeleton.index("Head")])[:, 0])
    assert np.linalg.lstsq(np.column_stack([slow, quick]), nod, rcond=None)[0] == pytest.approx([5, 6], rel=0.1)


def test_swaps_take_what_they_name():
    assert styles.lean(result(A, "swap_bands source=b")) == pytest.approx(styles.lean(B), abs=0.3)
    assert styles.joint_distance(result(A, "swap_joints source=c"), C) < 1e-6
    head = A.skeleton.index("Head")
    nodded, turned = (result(A, f"swap_channels source=d channels={axis}").rotations[:, head] for axis in ("x", "z"))
    assert (
        np.degrees(
            [quat.angle(nodded, A.rotations[:, head]).max(), quat.angle(turned, D.rotations[:, head]).max()]
        ).max()
        < 2
    )
    assert styles.joint_distance(result(A, "swap_components source=c amounts=1,1,1,1,1,1,1,1 count=8"), C) < 0.002


def test_retarget_to_other_proportions_and_an_a_pose():
    old = A.skeleton
    offsets = old.rest_translations * np.where([name[:4] in ("Shin", "Foot") for name in old.names], 0.7, 1)[:, None]
    offsets[0, 2] -= 0.3 * 0.84
    rest = clips.styled(A.at_rest(), UpperArm_L=[0, 45, 0], UpperArm_R=[0, -45, 0]).rotations[0]
    stubby = replace(A, skeleton=replace(old, rest_translations=offsets, rest_rotations=rest)).at_rest()
    made = edit(A, "retarget character=c", c=stubby).motion
    hands = [arm.end for arm in old.roles.arms]
    assert np.degrees(quat.angle(orientations(made), orientations(A))[:, hands]).max() < 1
    assert np.ptp(made.translations[:, 0, 1]) == pytest.approx(0.7 * np.ptp(A.translations[:, 0, 1]), rel=0.01)
    assert np.median(positions(made)[..., 2].min(axis=1)) == pytest.approx(0.02, abs=0.015)


def plain_dtw_cost(a, b):
    total = np.full((len(a) + 1, len(b) + 1), np.inf)
    total[0, 0] = 0
    for i, j in np.ndindex(len(a), len(b)):
        total[i + 1, j + 1] = np.linalg.norm(a[i] - b[j]) + min(total[i, j], total[i, j + 1], total[i + 1, j])
    return total[-1, -1]


@pytest.mark.parametrize(("rows", "columns"), [(1, 5), (30, 47), (430, 410)])
def test_dtw_finds_the_cheapest_path(rows, columns):
    random = np.random.default_rng(rows)
    a, b = (
        np.sin(np.outer(np.sort(random.random(n)), [9, 23])) + random.normal(0, 0.05, (n, 2)) for n in (rows, columns)
    )
    path = dtw.warp_path(a, b)
    assert length(a[path[:, 0]] - b[path[:, 1]]).sum() == pytest.approx(plain_dtw_cost(a, b))


def test_dtw_memory_does_not_grow_with_the_square():
    wave = np.sin(np.arange(4000) / 20)[:, None]
    tracemalloc.start()
    dtw.warp_path(wave, wave[::-1])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.1 * 4000**2 * 8


def test_components_match_scikit_learn():
    random = np.random.default_rng(0)
    data = np.column_stack(
        [random.laplace(size=3000), random.random(3000) * 4, np.sin(np.arange(3000) / 9)]
    ) @ random.normal(size=(3, 8))
    for method, theirs in (("pca", PCA(3)), ("ica", FastICA(3, whiten="unit-variance", tol=1e-9, random_state=0))):
        ours = decomposition.components(data, 3, method)
        assert np.abs(np.corrcoef(ours.scores.T, theirs.fit_transform(data).T)[:3, 3:]).max(axis=1).min() > 0.9999
        assert np.allclose(ours.scores @ ours.patterns, data - data.mean(axis=0))
    assert decomposition.components(data, 3, "pca").shares == pytest.approx(PCA(3).fit(data).explained_variance_ratio_)
