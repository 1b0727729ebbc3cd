"""Markers glued onto the sample character, whose joints are then the truth, and files of them written by hand."""

import warnings

import c3d
import numpy as np
from scipy.spatial.transform import Rotation

from motion_style.core.clip.kinematics import orientations, positions

from . import clips

# Plug-in Gait's label, the bone, and the place on it in the T-pose: to the left, back and up.
MIDDLE = {
    "C7": ("Chest", (0, 0.07, 0.26)),
    "CLAV": ("Chest", (0, -0.06, 0.2)),
    "STRN": ("Chest", (0, -0.12, 0.03)),
}
LEFT = {
    "ASI": ("Hips", (0.125, -0.055, 0.03)),
    "PSI": ("Hips", (0.045, 0.125, 0.03)),
    "THI": ("Thigh", (0.085, 0, -0.25)),
    "KNE": ("Shin", (0.058, 0, 0)),
    "TIB": ("Shin", (0.06, 0, -0.25)),
    "ANK": ("Foot", (0.042, 0, 0)),
    "HEE": ("Foot", (0, 0.065, -0.04)),
    "TOE": ("Foot", (0, -0.135, -0.04)),
    "SHO": ("Shoulder", (0.155, 0, 0.05)),
    "ELB": ("Forearm", (0, 0, 0.04)),
    "WRA": ("Forearm", (0.255, -0.035, 0)),
    "WRB": ("Forearm", (0.255, 0.035, 0)),
    "FIN": ("Hand", (0.08, 0, 0.015)),
    "FHD": ("Head", (0.06, -0.07, 0.1)),
    "BHD": ("Head", (0.06, 0.07, 0.1)),
}
JOINTS = {"hip": "Thigh", "knee": "Shin", "ankle": "Foot", "shoulder": "UpperArm", "elbow": "Forearm", "wrist": "Hand"}


def glued(motion=None):
    """Each marker's path in metres, Z up, (frames, 3)."""
    motion = motion or clips.clip()
    at, turns = positions(motion), orientations(motion)
    places = dict(MIDDLE)
    for side, sign in (("L", 1), ("R", -1)):
        for label, (bone, place) in LEFT.items():
            own = f"{bone}.{side}" if f"{bone}.{side}" in motion.skeleton.names else bone
            places[side + label] = (own, np.multiply(place, (sign, 1, 1)))
    found = {}
    for label, (bone, place) in places.items():
        joint = motion.skeleton.names.index(bone)
        found[label] = at[:, joint] + Rotation.from_quat(turns[:, joint][:, [1, 2, 3, 0]]).apply(place)
    return found


def keypoints(motion=None):
    """As COCO names them."""
    motion = motion or clips.clip()
    at = dict(zip(motion.skeleton.names, np.moveaxis(positions(motion), 1, 0), strict=True))
    found = {
        f"{side}_{joint}": at[f"{bone}.{side[0].upper()}"]
        for joint, bone in JOINTS.items()
        for side in ("left", "right")
    }
    head = glued(motion)
    return found | {"nose": (head["LFHD"] + head["RFHD"]) / 2, "left_ear": head["LBHD"], "right_ear": head["RBHD"]}


def y_up(points):
    return points[..., [0, 2, 1]] * [1, 1, -1]


def trc(path, points, unit="mm", rate=30):
    values = y_up(np.stack(list(points.values()), axis=1)) * {"mm": 1000, "m": 1}[unit]
    lines = [
        f"PathFileType\t4\t(X/Y/Z)\t{path.name}",
        "DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits",
        f"{rate}\t{rate}\t{len(values)}\t{len(points)}\t{unit}",
        "Frame#\tTime\t" + "\t\t\t".join(points),
        "\t\t" + "\t".join(f"{axis}{number}" for number in range(1, len(points) + 1) for axis in "XYZ"),
        "",
    ]
    for frame, row in enumerate(values):
        cells = ["" if np.isnan(value) else f"{value:.5f}" for value in row.ravel()]
        lines.append("\t".join([str(frame + 1), f"{frame / rate:.4f}", *cells]))
    path.write_text("\n".join(lines) + "\n")
    return path


def c3d_file(path, points, rate=30):
    writer = c3d.Writer(point_rate=rate, point_units="mm  ")
    for row in np.stack(list(points.values()), axis=1) * 1000:
        residuals = np.where(np.isnan(row[:, :1]), -1, 0)
        writer.add_frames([(np.hstack([np.nan_to_num(row), residuals, residuals * 0]).astype("f4"), np.zeros((0, 0)))])
    writer.set_point_labels(list(points))
    with path.open("wb") as file, warnings.catch_warnings(action="ignore"):
        writer.write(file)
    return path
