"""Keeping a calibration pose in front of an edited performance."""

from dataclasses import replace

import numpy as np

from ..maths import rotations
from .edit import Edit
from .motion import Motion, unit_scales
from .timing import TimeMap


def behind_lead(motion: Motion, edit: Edit) -> Edit:
    """Put the calibration pose back in front of an edit of the frames after it."""
    lead = motion.setup.lead
    result = edit.motion
    time_map = edit.time_map
    if time_map and time_map.cuts:  # the calibration pose goes with the rest of the opening
        return replace(edit, time_map=replace(time_map, source=time_map.source + lead / motion.rate))
    if time_map:
        time_map = TimeMap(
            source=np.append(0, time_map.source + lead / motion.rate),
            result=np.append(0, time_map.result + lead / result.rate),
        )
    opening = motion.take(slice(0, lead))
    if (opening.scales == 1).all() and (result.scales == 1).all():
        scales = unit_scales(lead + len(result), len(result.skeleton))
    else:
        scales = np.concatenate([opening.scales, result.scales])
    turns = np.concatenate([opening.rotations, result.rotations])
    turns[lead:] *= rotations.sign_flips(turns[: lead + 1])[-1, :, None]
    joined = replace(
        result,
        rotations=turns,
        translations=np.concatenate([opening.translations, result.translations]),
        scales=scales,
        **result.marks(lambda marks: np.insert(marks, [0] * lead, False, axis=0)),
    )
    return replace(edit, motion=joined.with_setup(lead=lead), time_map=time_map)
