"""A file's points as they are: a bone for each, which moves and does not turn."""

import numpy as np

from ...anatomy.recognition import Corrections
from ...clip.motion import Motion, unit_scales
from ...clip.skeleton import Skeleton
from ...maths import quat
from ...maths.vectors import HORIZONTAL, Z
from ..source import Source
from . import gaps, labelling, upright
from .cloud import Cloud
from .marks import Marks
from .names import landmarks_of

ROOT = "Markers"
_STUB = 0.03  # of the body's height


def _each_once(names: tuple[str, ...]) -> list[str]:
    found = [ROOT]
    for name in names:
        found.append(name if name and name not in found else f"{name}.{len(found)}")
    return found


def as_bones(cloud: Cloud, corrections: Corrections) -> Source:
    cloud = gaps.in_view(labelling.of_one_person(cloud, corrections.subject))
    cloud = gaps.evenly(gaps.with_gaps_filled(cloud), None)
    metres, notes = upright.metres_in_a_unit(cloud.points, cloud.unit)
    meant = {column: mark for column, mark in enumerate(landmarks_of(cloud.names)) if mark}
    marks = Marks(tuple(meant.values()), cloud.points[:, list(meant)])
    body = None if marks.lacking() else marks.body_line()
    up, about_up = upright.up_axis(cloud.points, body, corrections.up, cloud.usual_up)
    points = upright.stood_along(cloud.points * metres, up)
    floor = 0.0 if upright.has_floor_at_zero(points, Z) else float(np.percentile(points[..., 2].min(axis=1), 10))
    translations = np.concatenate([np.zeros((len(points), 1, 3)), points - floor * Z], axis=1)
    stature = float(np.percentile(translations[..., 2].max(axis=1), 90))
    frames, joints = translations.shape[:2]
    rest = translations[0] - translations[0, 1:].mean(axis=0) * HORIZONTAL
    rest[0] = 0
    tips = np.tile(_STUB * stature * Z, (joints, 1))
    parents = (-1, *[0] * (joints - 1))
    skeleton = Skeleton(tuple(_each_once(cloud.names)), parents, quat.identity(joints), rest, tips, stature=stature)
    motion = Motion(skeleton, cloud.rate, quat.identity(frames, joints), translations, unit_scales(frames, joints))
    return Source(motion, (*cloud.notes, *notes, *about_up))
