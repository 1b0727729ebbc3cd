"""Our joint centres against those that Vicon's Plug-in Gait left in a C3D file."""

import warnings

import c3d
import numpy as np

from motion_style.core.formats import files

from . import geometry, markers

TAKE = "markers-and-points/vicon-pig-full-body_with-gap.c3d"
# The near end of the femur's axes is the hip, its origin the knee, and the tibia's origin the ankle.
CENTRES = {"Thigh": "FEP", "Shin": "FEO", "Foot": "TIO"}


def points_of(path):
    """By label, in metres, NaN where unseen, and their rate."""
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        reader = c3d.Reader(file)
        samples = np.array([points.copy() for _, points, _ in reader.read_frames()], float)
    at = np.where(samples[..., 3:4] < 0, np.nan, samples[..., :3] / 1000)
    labels = [label.strip().rpartition(":")[2] for label in reader.point_labels]
    return dict(zip(labels, np.moveaxis(at, 1, 0), strict=False)), reader.point_rate


def errors(data, scratch):
    """Each joint's distance in metres on every frame. The fit gets a copy with the skin markers alone."""
    points, rate = points_of(data / TAKE)
    on_skin = [*markers.MIDDLE, "T10", "SACR", *(side + label for side in "LR" for label in markers.LEFT)]
    copy = markers.trc(scratch / "skin.trc", {name: points[name] for name in on_skin if name in points}, rate=rate)
    motion = files.read(copy).motion
    return {
        f"{bone}.{side}": geometry.norm(geometry.at(motion, f"{bone}.{side}") - points[side + label])
        for bone, label in CENTRES.items()
        for side in "LR"
    }
