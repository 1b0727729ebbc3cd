"""Moving a clip's travel and turning to its root bone or its hips, or taking them out."""

from dataclasses import dataclass

import numpy as np

from ...anatomy import root_bone
from ...anatomy.standard_pose import t_pose
from ...clip import cycles
from ...clip.edit import Edit
from ...clip.kinematics import placement
from ...clip.motion import Motion
from ...contact.feet import find_contacts
from ...contact.soles import sole_points
from ...errors import MotionError
from ...maths import quat
from ...maths.filters import smooth
from ...maths.rigid import Rigid
from ...maths.vectors import HORIZONTAL, Array, Z, length
from ...notes import Note
from ...settings import setting
from ..base import Context

_AT_THE_ORIGIN = 0.25  # statures: a clip that starts this near keeps its place, and so still blends with the others
_STRAIGHT = np.radians(4)  # a loop that turns less is not meant to
_REACH = 4  # times the smoothing, beyond which it sees nothing


@dataclass(frozen=True)
class RootMotion:
    """Move the travel and turning to a root bone or back to the hips, or take them out"""

    to: str = setting(
        "root",
        label="Travel",
        tip="What is to carry the travel",
        choices={
            "root": "The root bone, for a game engine's root motion",
            "hips": "The hips, with the root bone at rest",
            "none": "Nothing: the clip plays in place",
        },
    )
    follow: str = setting(
        "smooth",
        tip="How closely the travel follows the hips",
        choices={"smooth": "Their path, without the sway of single steps", "exact": "Every move of theirs"},
    )
    turning: bool = setting(True, tip="Take the turning about the vertical too")
    vertical: bool = setting(False, tip="Take the rise of stairs, slopes and ladders too. Jumps stay in the hips")
    add_root: bool = setting(False, label="Add Root Bone", tip="Give a rig that has no root bone one, called root")
    smoothing: float = setting(
        0.35, limits=(0.01, 10), usual=(0.1, 1), unit="s", advanced=True, tip="Sway that is quicker stays in the hips"
    )

    @property
    def wants_a_root(self) -> bool:
        return self.add_root and self.to == "root"


def _ground(path: Array, angles: Array) -> Rigid:
    return Rigid(path * HORIZONTAL, quat.about(Z, angles))


def _in_place(motion: Motion, ground: Rigid, home: Array) -> Motion:
    """With the ground frame that goes along with the body held at `home`, (3,)."""
    back = Rigid(home * HORIZONTAL, quat.IDENTITY) @ ground.inverse()
    body = root_bone.in_world(motion, root_bone.free_joints(motion))
    return root_bone.placed(root_bone.at_rest_above_body(motion), {joint: back @ own for joint, own in body.items()})


def _smoothed_loop(path: Array, angles: Array, seam: cycles.Seam, samples: float) -> tuple[Array, Array]:
    """As if each lap went on from the end of the last. The path is complex, (frames,)."""
    frames = len(path)
    if seam == "leads_on":  # the frame that would repeat the first
        heading = np.exp(1j * (angles[-1] - angles[0]))
        path = np.append(path, path[-1] + (path[-1] - path[-2] + heading * (path[1] - path[0])) / 2)
        angles = np.append(angles, angles[-1] + (angles[-1] - angles[-2] + angles[1] - angles[0]) / 2)
    period, turn = len(path) - 1, angles[-1] - angles[0]
    if abs(turn) < _STRAIGHT:
        angles, turn = angles - np.linspace(0, turn, len(angles)), 0.0
    margin = int(np.ceil(_REACH * samples))
    laps, steps = np.divmod(np.arange(-margin, frames + margin), period)
    long_path = np.cumsum(np.append(0, np.diff(path)[steps] * np.exp(1j * turn * laps)))[:-1]
    long_path += path[0] - long_path[margin]
    columns = np.column_stack([long_path.real, long_path.imag, angles[steps] + turn * laps])
    x, y, settled = smooth(columns, samples, 1)[margin : margin + frames].T
    return x + 1j * y, settled


def _of_hips(motion: Motion, settings: RootMotion) -> tuple[Array, Array]:
    """Their path, (frames, 3), and their radians about the vertical since the first frame, (frames,)."""
    clip, body = motion.performance(), root_bone.body_of(motion)
    hips = placement(clip, body)
    path = hips.position * HORIZONTAL
    upright = t_pose(motion).rotations[body] if motion.skeleton.roles else hips.rotation[0]
    angles = root_bone.turning(hips.rotation, upright)
    if settings.follow == "smooth" and len(clip) > 2:
        seam = cycles.seam(clip)
        if seam == "none":  # a loop that turns shows only once the turning is out
            seam = cycles.seam(_in_place(clip, _ground(path, angles), np.zeros(3)))
        if seam == "none":
            path, angles = (smooth(values, settings.smoothing, clip.rate) for values in (path, angles))
        else:
            level, angles = _smoothed_loop(path[:, 0] + 1j * path[:, 1], angles, seam, settings.smoothing * clip.rate)
            path = np.column_stack([level.real, level.imag, np.zeros(len(clip))])
    frames = np.maximum(np.arange(len(motion)) - motion.setup.calibration_frames, 0)
    return path[frames], (angles - angles[0])[frames] * settings.turning


def _travel(motion: Motion, settings: RootMotion, root: int | None, home: Array) -> tuple[Array, Array]:
    """Where the root belongs, (frames, 3), and its turning, (frames,)."""
    takes_it_as_laid_out = settings.to == "none" and settings.follow == "smooth"
    if takes_it_as_laid_out and root is not None and root_bone.carries_travel(motion, root):
        return placement(motion, root).position, root_bone.own_turning(motion, root) * settings.turning
    path, angles = _of_hips(motion, settings)
    to_home = (home - path[0]) * HORIZONTAL
    if settings.follow == "smooth" and length(to_home) < _AT_THE_ORIGIN * motion.skeleton.stature:
        path = path + quat.rotate(quat.about(Z, angles), to_home)
    return path, angles


def _rise(motion: Motion, settings: RootMotion) -> Array:
    """Of the ground that the body is on, since the first frame, (frames,)."""
    clip = motion.performance()
    hips = placement(clip, root_bone.body_of(motion)).position[:, 2]
    down = find_contacts(clip).any(axis=2) if clip.skeleton.roles else np.zeros((len(clip), 2), bool)
    if not (settings.vertical and len(clip) > 2):
        rise = np.zeros(len(clip))
    elif cycles.seam(clip) != "none":
        rise = np.linspace(0, hips[-1] - hips[0], len(clip))
    else:
        rise, borne = hips, np.flatnonzero(down.any(axis=1))
        if len(borne):
            soles = np.where(down, sole_points(clip)[..., 2].min(axis=2), np.inf).min(axis=1)
            rise = np.interp(np.arange(len(clip)), borne, soles[borne])
        rise = smooth(rise, settings.smoothing, clip.rate)
    return np.asarray((rise - rise[0])[np.maximum(np.arange(len(motion)) - motion.setup.calibration_frames, 0)])


def root_motion(motion: Motion, settings: RootMotion, context: Context) -> Edit:
    if settings.to == "hips":
        body = root_bone.in_world(motion, root_bone.free_joints(motion))
        return Edit(root_bone.placed(root_bone.at_rest_above_body(motion), body))
    root = root_bone.root_of(motion)
    home = motion.pivot if root is None else placement(motion.at_rest(), root).position[0]
    path, angles = _travel(motion, settings, root, home)
    distance, degrees = length((path[-1] - path[0]) * HORIZONTAL), abs(np.degrees(angles[-1]))
    amounts = f"{distance:.2f} m of travel and {degrees:.0f}° of turning"
    rise = _rise(motion, settings)
    amounts = f"{np.ptp(rise):.2f} m of rise, {amounts}" if settings.vertical else amounts
    if settings.to == "none":
        result = _in_place(motion, Rigid(path * HORIZONTAL + np.outer(rise, Z), quat.about(Z, angles)), home)
        return Edit(result, notes=(Note.done(f"Took out {amounts}."),), ends_pins=True)
    if root is None:
        raise MotionError(
            "This rig has no root bone on the floor above its hips. Turn on Add Root Bone (add_root=true), "
            "or use Bake to FK Copy on a control rig."
        )
    heights = placement(motion, root).position[:, 2]
    path = path * HORIZONTAL + np.outer(heights[0] + rise if settings.vertical else heights, Z)
    note = Note.done(f"'{motion.skeleton.names[root]}' carries {amounts}.")
    return Edit(root_bone.on_root(motion, root, path, angles), notes=(note,))
