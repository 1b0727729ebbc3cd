"""The one way from named points to a clip: even in time, upright, fitted with bones, and on the floor."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...anatomy.measurements import LEG_LENGTH
from ...anatomy.recognition import Corrections, recognise
from ...clip.kinematics import positions
from ...clip.motion import Motion
from ...contact.drift import on_level_ground
from ...contact.feet import find_contacts
from ...errors import MotionError
from ...maths import quat
from ...maths.filters import smooth
from ...maths.vectors import HORIZONTAL, Z, length
from ...notes import Note
from ...solve import solver
from ...solve.constraints import Constraints, FootLock
from .. import axes
from ..source import Source
from . import (
    bare_markers,
    centres,
    fit_warnings,
    gaps,
    labelling,
    layouts,
    marker_map,
    own_rig,
    skeleton_fit,
    swaps,
    trunk,
    upright,
)
from .cloud import Cloud, Points, by_name
from .labelling import Labelled
from .layouts import Layout
from .marks import Marks, leg_length
from .names import landmark

# In leg lengths.
_DEEPEST_DROP = 0.005  # more would turn the sensor's noise into a crouch
_SOLE = 0.015
_SKIN_SOLES = (0.075, 0.03)  # under an ankle, and under a marker on the foot
_SUNKEN = 0.025
_STILL_HIPS = 0.015

_MOSTLY = 0.6
_FLOOR_SETTLES_IN = 0.04  # seconds
_BONES = {
    "Collarbone": "Shoulder",
    "Shoulder": "UpperArm",
    "Elbow": "Forearm",
    "Wrist": "Hand",
    "Hand": "Fingers",
    "Hip": "Thigh",
    "Knee": "Shin",
    "Ankle": "Foot",
    "Foot": "Toe",
}
BONE_OF = {joint + side: f"{bone}.{side[0]}" for joint, bone in _BONES.items() for side in ("Left", "Right")}


def _floor(motion: Motion, leg: float, soles: tuple[float, float]) -> float:
    """The level that the lower foot is at most often: lost feet dip far below it, and jumps rise above."""
    feet = [motion.skeleton.index(part + side) for part in ("Ankle", "Foot") for side in ("Left", "Right")]
    lowest = np.sort((positions(motion, feet)[..., 2] - leg * np.repeat(soles, 2)).min(axis=1))
    span = len(lowest) // 3
    start = int(np.argmin(lowest[span:] - lowest[: len(lowest) - span]))
    return float(lowest[start + span // 2])


def on_the_floor(motion: Motion, leg: float, soles: tuple[float, float] = (_SOLE, _SOLE)) -> Motion:
    translations = np.array(motion.translations)
    translations[:, 0, 2] -= _floor(motion, leg, soles)
    return replace(motion, translations=translations)


def with_bone_names(motion: Motion) -> Motion:
    """As animators call them, in place of the joints' names."""
    names = tuple(BONE_OF.get(name, name) for name in motion.skeleton.names)
    return replace(motion, skeleton=replace(motion.skeleton, names=names))


def finished(
    motion: Motion, corrections: Corrections, unit: float | None, plant: bool, notes: Sequence[Note]
) -> Source:
    """Recognised, for one whose floor is at zero."""
    motion = recognise(motion, replace(corrections, floor=0.0), unit)
    motion = motion.with_setup(calibration_frames=0)  # a sensor's first frames are unsteady, but no calibration pose
    if plant and corrections.plant and len(motion) > 1 and motion.skeleton.roles:
        motion, about_level = on_level_ground(motion)
        locked = Constraints(
            find_contacts(motion), lock=FootLock(), deepest_drop=_DEEPEST_DROP, whole=False, limits="none"
        )
        return Source(solver.solve(motion, motion, locked).motion, (*notes, *about_level))
    return Source(motion, tuple(notes))


def _sensor_leg(cloud: Cloud) -> float:
    at = by_name(cloud.points, list(cloud.names))
    thighs = length(at["KneeLeft"] - at["HipLeft"])
    thighs = thighs[np.isfinite(thighs)]
    if not len(thighs) or np.median(thighs) <= 0:
        raise MotionError("The joints all lie in one place. Export the table again.")
    return 2 * float(np.median(thighs))


def _of_a_sensor(cloud: Cloud, layout: Layout, corrections: Corrections) -> Source:
    """As in section 5 of Dong et al. 2017."""
    if not cloud.seen.any(axis=0).all():
        lost = cloud.names[np.argmin(cloud.seen.any(axis=0))]
        raise MotionError(f"{lost} is never tracked. Use a take that shows the whole body.")
    leg = _sensor_leg(cloud)
    cloud = gaps.evenly(cloud, leg)
    points = axes.turned(cloud.points, corrections.up or "Y")
    signs, about_mirror = upright.unmirroring(by_name(points, layout.joints), layout.chest)
    turn, about_tilt = upright.levelling(by_name(points * signs, layout.joints), layout.chest, leg)
    points = quat.rotate(turn, points * signs)
    at = by_name(points - points[0, 0] * HORIZONTAL, layout.joints)
    motion = on_the_floor(skeleton_fit.fit_sensor(at, layout, cloud.rate), leg)
    return finished(motion, corrections, None, plant=True, notes=(*cloud.notes, *about_mirror, *about_tilt))


def _marks(own: Labelled) -> tuple[Marks, Cloud]:
    """The landmarks on every frame, and their cloud."""
    if not own.meant:
        raise own.refusal("left hip")
    # Of two markers of one name, the first is the labelled one.
    named = gaps.in_view(own.cloud.only(list(map(own.cloud.names.index, own.meant))))
    named = gaps.with_gaps_filled(swaps.with_sides_kept(named, own.meant))
    named = gaps.evenly(named, LEG_LENGTH * upright.size_of(named.points))
    marks = Marks(tuple(own.meant[name] for name in named.names), named.points)
    if lacking := marks.lacking():
        raise own.refusal(lacking)
    return marks, named


def _stood_up(marks: Marks, cloud: Cloud, corrections: Corrections) -> tuple[Marks, list[Note]]:
    """In metres, with Z up."""
    metres, notes = upright.metres_in_a_unit(marks.points, cloud.unit)
    up, about_up = upright.up_axis(marks.points, marks.body_line(), corrections.up, cloud.usual_up)
    notes += about_up
    marks = marks.moved(upright.stood_along(marks.points * metres, up))
    signs, about_mirror = upright.unmirroring(marks.roughly(), "Top")
    marks = marks.moved(marks.points * signs)
    at = marks.roughly()
    if (leg := leg_length(at)) <= 0:
        raise MotionError("The points of the legs all lie in one place. Export the take again.")
    if cloud.is_level or upright.has_floor_at_zero(marks.points, Z):
        return marks, notes + about_mirror
    turn, about_tilt = upright.levelling(at, "Top", leg)
    start = (at["HipLeft"][0] + at["HipRight"][0]) / 2
    return marks.moved(quat.rotate(turn, marks.points - start)), notes + about_mirror + about_tilt


def _let_down(at: Points, rate: float) -> tuple[Points, list[Note]]:
    """Keypoints that are given from the hips have the feet rise in a squat."""
    if len(at["Hips"]) < 2 or np.ptp(at["HipLeft"] + at["HipRight"], axis=0).max() > _STILL_HIPS * leg_length(at):
        return at, []
    lowest = np.min([at[part + side][:, 2] for part in ("Ankle", "Foot") for side in ("Left", "Right")], axis=0)
    if np.ptp(lowest) < _SOLE * leg_length(at):
        return at, []
    rise = np.outer(smooth(lowest, _FLOOR_SETTLES_IN, rate), Z)
    note = Note.assumed("The hips never move, so the lower foot was kept on the floor. Travel and jumps are lost.")
    return {joint: path - rise for joint, path in at.items()}, [note]


def _of_landmarks(cloud: Cloud, corrections: Corrections, path: Path) -> Source:
    map_file = Path(corrections.marker_map) if corrections.marker_map else marker_map.beside(path)
    own = labelling.labelled(cloud, corrections.subject, map_file)
    marks, cloud = _marks(own)
    marks, notes = _stood_up(marks, cloud, corrections)
    at, rotations = trunk.with_trunk(marks, centres.limbs(marks))
    at, about_hips = _let_down(at, cloud.rate)
    motion = skeleton_fit.fit_markers(at, layouts.of_markers(at), cloud.rate, rotations, centres.crossbars(marks))
    leg = leg_length(at)
    # The lab's own floor is kept where the feet agree with it, so that the joints stay where it measured them.
    if _floor(motion, leg, (_SOLE, _SOLE)) < -_SUNKEN * leg or not upright.has_floor_at_zero(marks.points, Z):
        motion = on_the_floor(motion, leg, _SKIN_SOLES) if marks.on_skin else on_the_floor(motion, leg)
    notes += fit_warnings.about_what_lacks(own, marks, at) + fit_warnings.about_the_fit(at, cloud.rate)
    notes = [*cloud.notes, *notes, *about_hips]
    return finished(with_bone_names(motion), corrections, 1.0, plant=not marks.on_skin, notes=notes)


def _of_a_rig(cloud: Cloud, corrections: Corrections) -> Source:
    cloud = gaps.evenly(cloud, None)
    points = axes.turned(cloud.points, corrections.up or "Y")
    return Source(recognise(own_rig.rig_of(cloud.names, points, cloud.rate), corrections, cloud.unit), cloud.notes)


def body_of(cloud: Cloud, corrections: Corrections, path: Path, may_be_a_rig: bool = False) -> Source:
    """`path` is the take's, beside which a marker map may lie."""
    if corrections.markers:
        return bare_markers.as_bones(cloud, corrections)
    if cloud.layout:
        return _of_a_sensor(cloud, cloud.layout, corrections)
    # A body model's keypoints keep their distances too. Only our own tables are level.
    is_named = sum(landmark(name) is not None for name in cloud.names) > _MOSTLY * len(cloud.names)
    if may_be_a_rig and own_rig.is_rigid(cloud.points) and (cloud.is_level or not is_named):
        return _of_a_rig(cloud, corrections)
    return _of_landmarks(cloud, corrections, path)
