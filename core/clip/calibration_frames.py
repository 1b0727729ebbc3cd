"""Keeping a calibration pose in front of an edited performance."""

from dataclasses import replace

import numpy as np

from ..maths import quat
from .edit import Edit
from .motion import Motion, unit_scales
from .timing import TimeMap


def with_calibration_frames(motion: Motion, edit: Edit) -> Edit:
    """Put the calibration pose back in front of an edit of the frames after it."""
    calibration_frames = motion.setup.calibration_frames
    result = edit.motion
    time_map = edit.time_map
    if time_map and time_map.cuts:  # the calibration pose goes with the rest of the opening
        return replace(edit, time_map=replace(time_map, source=time_map.source + calibration_frames / motion.rate))
    if time_map:
        time_map = TimeMap(
            source=np.append(0, time_map.source + calibration_frames / motion.rate),
            result=np.append(0, time_map.result + calibration_frames / result.rate),
        )
    opening = motion.take(slice(0, calibration_frames))
    if (opening.scales == 1).all() and (result.scales == 1).all():
        scales = unit_scales(calibration_frames + len(result), len(result.skeleton))
    else:
        scales = np.concatenate([opening.scales, result.scales])
    rotations = np.concatenate([opening.rotations, result.rotations])
    rotations[calibration_frames:] *= quat.sign_flips(rotations[: calibration_frames + 1])[-1, :, None]
    joined = replace(
        result,
        rotations=rotations,
        translations=np.concatenate([opening.translations, result.translations]),
        scales=scales,
        **result.marks(lambda marks: np.insert(marks, [0] * calibration_frames, False, axis=0)),
    )
    return replace(edit, motion=joined.with_setup(calibration_frames=calibration_frames), time_map=time_map)
