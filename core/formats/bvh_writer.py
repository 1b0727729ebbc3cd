"""Writing Biovision Hierarchy files."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ..anatomy import units
from ..clip.joint_adding import with_joint_above
from ..clip.motion import Motion
from ..maths import euler
from ..maths.vectors import Array
from ..notes import Note
from . import axes
from .bvh_reader import UNIT_MARK_SCALE, euler_order
from .disk.writing import replacing
from .flatten import plain, unscaled
from .source import BvhLayout

_POSITION = ("Xposition", "Yposition", "Zposition")
_ROTATION = ("Zrotation", "Xrotation", "Yrotation")
_LEAST_MOVE = 1e-5  # body heights
_LEAST_TURN = 1e-4  # degrees
_LARGEST_MARKED_UNIT = 1000  # metres: the mark has 15 digits


def _joint_channels(motion: Motion, joint: int, layout: BvhLayout) -> tuple[tuple[str, ...], list[Array]]:
    """The layout's channels, widened if the joint now moves in a way that they cannot hold.

    Returns each one's values too, (frames,).
    """
    turn = partial(axes.turned, up=layout.up, back=True)
    channels = layout.channels[joint]
    position = turn(motion.translations[:, joint]) / motion.setup.unit
    offset = turn(motion.skeleton.rest_translations[joint]) / motion.setup.unit
    degrees = np.degrees(euler.from_quaternions(turn(motion.rotations[:, joint]), euler_order(channels)))
    moved = np.abs(position - offset).max(axis=0) * motion.setup.unit > _LEAST_MOVE * (motion.skeleton.stature or 1)
    if any(moved[axis] and name not in channels for axis, name in enumerate(_POSITION)):
        channels = _POSITION + tuple(name for name in channels if name not in _POSITION)
    if any(np.abs(degrees[:, "XYZ".index(name[0])]).max() > _LEAST_TURN for name in _ROTATION if name not in channels):
        channels += tuple(name for name in _ROTATION if name not in channels)
    scale = axes.turned_scales(motion.scales[:, joint], layout.up, back=True)
    values = {"position": position, "rotation": degrees, "scale": scale}
    return channels, [values[name[1:]][:, "XYZ".index(name[0])] for name in channels]


def _frame_time(motion: Motion) -> str:
    inferred, name = units.infer_unit(motion)
    size_tells_the_unit = name != units.ASSUMED and abs(inferred / motion.setup.unit - 1) < 1e-4
    if size_tells_the_unit or motion.setup.unit >= _LARGEST_MARKED_UNIT:
        return f"{1 / motion.rate:.8f}"
    return f"{1 / motion.rate:.8f}{0:014}{round(motion.setup.unit * UNIT_MARK_SCALE):015}"


def _sliding(motion: Motion, joints: Iterable[int]) -> list[int]:
    return [joint for joint in sorted(set(joints)) if np.ptp(motion.translations[:, joint], axis=0).any()]


def _with_offsets_apart(motion: Motion) -> Motion:
    """Each joint of the legs that slides, as a Biped's thighs do, hangs from one more that holds its offset."""
    skeleton = motion.skeleton
    if skeleton.roles is None:
        return motion
    in_legs = {joint for leg in skeleton.roles.legs for end in leg.joints for joint in skeleton.lineage(end)}
    for joint in _sliding(motion, in_legs - set(skeleton.lineage(skeleton.roles.hips)))[::-1]:
        motion = with_joint_above(motion, [joint], f"{skeleton.names[joint]}_offset", skeleton.rest_translations[joint])
    return motion


def _in_centimetres(motion: Motion) -> tuple[Motion, BvhLayout]:
    """Some readers add a joint's offset to its position channels, so those that carry the body have none."""
    motion = _with_offsets_apart(plain(motion))
    skeleton = motion.skeleton
    parents = skeleton.parents[: skeleton.real_count]
    travelling = _sliding(motion, skeleton.lineage(skeleton.roles.hips) if skeleton.roles else []) + skeleton.children(
        -1
    )
    offsets = np.where(skeleton.mask(travelling)[:, None], 0, skeleton.rest_translations)
    setup = replace(motion.setup, unit=units.UNITS["cm"])
    motion = replace(motion, skeleton=replace(skeleton, rest_translations=offsets), setup=setup)
    channels = tuple(_POSITION + _ROTATION if joint in travelling else _ROTATION for joint in range(len(parents)))
    return motion, BvhLayout(channels, frozenset(set(range(len(parents))) - set(parents)), "Y")


def write_bvh(path: Path, motion: Motion, layout: BvhLayout | None = None) -> list[Note]:
    """Write in the layout that the clip was read with, or else Y-up in centimetres."""
    had_layout = layout is not None
    if layout is None:
        motion, layout = _in_centimetres(motion)
    elif not any(name.endswith("scale") for names in layout.channels for name in names):
        motion = unscaled(motion)
    skeleton = motion.skeleton
    turn = partial(axes.turned, up=layout.up, back=True)
    digits = 6 if motion.setup.unit < 0.1 else 8
    lines = ["HIERARCHY"]
    columns: list[Array] = []
    widened: list[str] = []
    travelling = skeleton.lineage(skeleton.roles.hips) if skeleton.roles else []

    def offset(vector: Array) -> str:
        return "OFFSET " + " ".join(f"{value + 0:.{digits}f}" for value in turn(vector) / motion.setup.unit)

    def describe(joint: int, indent: str) -> None:
        channels, values = _joint_channels(motion, joint, layout)
        columns.extend(values)
        if had_layout and channels != layout.channels[joint]:
            widened.append(skeleton.names[joint])
        name = re.sub(r"[{}\n\r]", "_", skeleton.names[joint])
        lines.extend([f"{indent}{'JOINT' if indent else 'ROOT'} {name}", indent + "{"])
        # Some readers would add the offset to the position channels that the hips have gained.
        gains_position = (
            joint in travelling and set(_POSITION).isdisjoint(layout.channels[joint]) and _POSITION[0] in channels
        )
        lines.append(f"{indent}\t{offset(skeleton.rest_translations[joint] * (not gains_position))}")
        lines.append(f"{indent}\tCHANNELS {len(channels)} {' '.join(channels)}".rstrip())
        for child in skeleton.children(joint):
            if child not in skeleton.virtual:
                describe(child, indent + "\t")
        if joint in layout.end_sites:
            lines.extend(f"{indent}\t{text}" for text in ("End Site", "{", "\t" + offset(skeleton.tips[joint]), "}"))
        lines.append(indent + "}")

    for root in skeleton.children(-1):
        describe(root, "")
    lines += ["MOTION", f"Frames: {len(motion)}", f"Frame Time: {_frame_time(motion)}"]
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.write("\n".join(lines) + "\n")
        # Adding zero drops the sign of a rounding error, which may differ between two runs.
        np.savetxt(file, np.round(np.column_stack(columns), digits) + 0.0, fmt=f"%.{digits}f")
    if not widened:
        return []
    others = f" and {len(widened) - 1} more" * (len(widened) > 1)
    return [Note.warning(f"'{widened[0]}'{others} got more channels than the input had, to hold the result.")]
