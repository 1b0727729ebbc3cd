"""From a rig and its action to a Motion."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.anatomy import measurements
from ...core.anatomy.recognition import Corrections, recognise
from ...core.clip.motion import Motion, Scaling, Setup
from ...core.clip.skeleton import Skeleton
from ...core.clip.timing import check_length
from ...core.errors import MotionError
from ...core.maths import rotations
from ...core.maths.vectors import Array, Y
from ..data import current, keys, stored
from ..data.tracks import Track, track_of
from ..history import body_copies, object_scale, records
from ..rig import characters, contact_marks, corrections, evaluation, rigify
from ..rig.binding import Joint, bind, bone_joint, driven_joints, object_joint

WIDEST_SAMPLING = 1 / 12  # seconds; evenly spaced keys further apart than this are poses, not samples


@dataclass(frozen=True, eq=False)
class Take:
    """A motion with all that is needed to write it back."""

    rig: Object
    track: Track | None
    motion: Motion
    joints: list[Joint]
    frames: Array  # the timeline frame of each sample
    fps: float  # timeline frames in a second
    scale: float  # Blender units of the world in one unit of the armature
    seen: rigify.Seen | None = None  # of a Rigify rig, whose motion is then its body and not its channels


def scene_fps(scene: Scene) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def fps_of(rig: Object) -> float:
    return corrections.load(rig).rate or scene_fps(current.scene())


def _sample_frames(key_frames: list[Array], fps: float) -> Array:
    """The keys' own even spacing where they have one, so that nothing is lost; else whole frames."""
    start, end = min(float(f[0]) for f in key_frames), max(float(f[-1]) for f in key_frames)
    if end - start < keys.SAME_FRAME:
        return np.array([start])
    densest = max(key_frames, key=len)
    gap = float(np.median(np.diff(densest))) if len(densest) > 5 else 1.0
    if len(densest) > 5 and gap <= WIDEST_SAMPLING * fps * 0.99:
        even = np.linspace(start, end, len(densest))
        if keys.lie_on(densest, even):
            return even
    count = max(round((end - start) / np.clip(gap, 0.05, 1)), 1) + 1
    check_length(count, 20)
    return np.linspace(start, end, count)


def _channel_values(
    rig: Object, track: Track | None, fps: float, only: tuple[str, ...] = ()
) -> tuple[Array, dict[tuple[str, int], Array]]:
    curves = [curve for curve in track.curves if curve.keyframe_points] if track else []
    if not track or not curves:
        return np.array([float(current.scene().frame_current)]), {}
    points = [keys.coordinates(curve) for curve in curves]
    for curve, co in zip(curves, points, strict=True):
        if not np.isfinite(co).all():
            finite = np.isfinite(co).all(axis=1)
            raise MotionError(
                f"'{track.action.name}' has a key that is not a number (NaN or infinite) in {curve.data_path}"
                f"[{curve.array_index}] at frame {co[np.argmin(finite), 0]:g}. Delete it in the Graph Editor."
            )
    frames = _sample_frames([co[:, 0] for co in points], fps)
    check_length(len(frames), len(current.pose_bones(rig)))
    return frames, {
        (curve.data_path, curve.array_index): keys.sample(curve, co, frames)
        for curve, co in zip(curves, points, strict=True)
        if (not only or curve.data_path in only) and not curve.mute and not (curve.group and curve.group.mute)
    }


def _channels(joint: Joint, values: dict[tuple[str, int], Array], frames: int) -> list[Array]:
    """Location, rotation and scale. What has no curve keeps the value that it shows now."""
    found = []
    for name in joint.properties:
        path, now = joint.path(name), np.array(getattr(joint.owner, name)[:])
        keyed = {index: values[path, index] for index in range(len(now)) if (path, index) in values}
        channel = np.tile(now, (frames if keyed else 1, 1))
        for index, column in keyed.items():
            channel[:, index] = column
        if not np.isfinite(channel).all():
            raise MotionError(f"{path} is not a number (NaN or infinite). Clear that transform, or mend its curve.")
        found.append(channel)
    return found


def _object_scale(rig: Object, values: dict[tuple[str, int], Array], frames: int) -> tuple[float, Array]:
    """Its overall scale, and what is left of each axis's without that."""
    placed = object_joint(rig)
    scales = _channels(placed, values, frames)[2] * placed.stretch
    if (overall := float(abs(np.prod(scales[0])) ** (1 / 3))) < 1e-9:
        raise MotionError(f"'{rig.name}' has a scale of zero. Give it its size back in the Object properties.")
    return overall, scales / overall


def _rate(frames: Array, fps: float) -> float:
    return float(fps * (len(frames) - 1) / (frames[-1] - frames[0])) if len(frames) > 1 else fps


def _rigify_body(
    rig: Object, track: Track | None, fps: float, layout: rigify.Layout, at_most: int | None = None
) -> Take:
    frames, values = _channel_values(rig, track, fps, only=("scale",))
    (overall, uneven), frames = (
        _object_scale(rig, values, len(frames)),
        frames[:: 1 + len(frames) // (at_most or 10**9)],
    )
    seen = rigify.see(rig, layout, frames)
    setup = Setup(frame_time=1 / fps, origin=tuple(seen.world[""].position[0].tolist()))
    motion = rigify.as_body(rig, seen, overall, _rate(frames, fps), setup)
    if np.abs(uneven[0] - 1).max() > 1e-3:
        motion = replace(motion, scales=np.where(np.arange(len(motion.skeleton))[:, None], motion.scales, uneven[0]))
    joints = [
        object_joint(rig, overall),
        *(bone_joint(current.pose_bones(rig)[name], overall) for name in layout.parents),
    ]
    return Take(rig, track, motion, joints, frames, fps, overall, seen)


def _from_channels(rig: Object, track: Track | None, fps: float) -> Take:
    frames, values = _channel_values(rig, track, fps)
    overall = _object_scale(rig, values, len(frames))[0]
    joints = bind(rig, overall)
    translations, turns, scales = (np.empty((len(frames), len(joints), width)) for width in (3, 4, 3))
    for j, joint in enumerate(joints):
        translations[:, j], turns[:, j], scales[:, j] = joint.to_local(*_channels(joint, values, len(frames)))
    index = {joint.name: j for j, joint in enumerate(joints)}
    bones = [joint.owner.bone for joint in joints[1:]]
    skeleton = Skeleton(
        tuple(index),
        (-1, *(index[bone.parent.name] if bone.parent else 0 for bone in bones)),
        np.array([turns[0, 0], *(joint.turn for joint in joints[1:])]),
        np.array([translations[0, 0], *(joint.offset for joint in joints[1:])]),
        np.array([0, *(overall * bone.length for bone in bones)])[:, None] * Y,
        connected=frozenset(j for j, joint in enumerate(joints) if not joint.to_offset.any()),
        driven=driven_joints(rig, joints),
        build=body_copies.build_of(rig),
    )
    skeleton = replace(skeleton, fixed_build=bool(skeleton.driven - {0}) or body_copies.are_linked(rig))
    setup = Setup(frame_time=1 / fps, origin=tuple(translations[0, 0].tolist()))
    return Take(
        rig,
        track,
        Motion(skeleton, _rate(frames, fps), turns, translations, scales, setup),
        joints,
        frames,
        fps,
        overall,
    )


def _evaluated(take: Take, samples: Array) -> Motion:
    """These samples, with the driven joints as Blender evaluates them."""
    motion = take.motion.take(samples)
    order = {name: i for i, name in enumerate(motion.skeleton.names[1:])}
    world, poses = evaluation.matrices(take.rig, take.frames[samples], list(order))
    skeleton, overall = motion.skeleton, take.scale
    translations, turns, scales = (np.array(a) for a in (motion.translations, motion.rotations, motion.scales))
    for j in skeleton.driven:
        local = poses[:, order[skeleton.names[j]]].astype(float) if j else world
        if skeleton.parents[j] > 0:
            local = np.linalg.pinv(poses[:, order[skeleton.names[skeleton.parents[j]]]].astype(float)) @ local
        turn, scale = rotations.decompose(local[:, :3, :3])
        turns[:, j] = rotations.continuous(turn)
        translations[:, j], scales[:, j] = (
            (overall * local[:, :3, 3], scale) if j else (local[:, :3, 3], scale / overall)
        )
    return replace(motion, translations=translations, rotations=turns, scales=scales)


def steps_through_frames(rig: Object) -> bool:
    return bool(driven_joints(rig, bind(rig, 1.0)))


def _skin(take: Take) -> Array | None:
    """The character's vertices at rest, in joint 0's frame."""
    rig, clouds = take.rig, []
    for obj in characters.skins(rig):
        into_rig = rig.matrix_world.inverted_safe() @ obj.matrix_world
        if obj.parent == rig and obj.parent_type == "BONE" and (bone := current.pose_bones(rig).get(obj.parent_bone)):
            into_rig = bone.bone.matrix_local @ bone.matrix.inverted_safe() @ into_rig
        mesh: Any = obj.data
        flat = np.empty(3 * len(mesh.vertices), np.float32)
        mesh.vertices.foreach_get("co", flat)
        matrix = np.array(into_rig)
        clouds.append(flat.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3])
    return take.scale * np.concatenate(clouds) if clouds else None


def _recognised(take: Take, glance: Motion | None, known: Corrections, unit: float | None) -> Motion:
    """`glance` is a few evaluated samples, for a take that holds only channels."""
    found = recognise(glance or take.motion, known, unit, _skin(take))
    if glance is None:
        return found
    motion, roles = take.motion.in_unit(found.setup.unit, found.setup.unit_name), found.skeleton.roles
    roles = roles and roles.renumbered([motion.skeleton.names.index(name) for name in found.skeleton.names])
    skeleton = replace(motion.skeleton, roles=roles, stature=found.skeleton.stature)
    return replace(motion, skeleton=skeleton, setup=replace(found.setup, lead=0))


def _as_recorded(take: Take, motion: Motion, known: Corrections) -> Motion:
    """With what earlier steps stored about its size."""
    record, tall = records.record_of(take.track), stored.get(take.rig.data, "stature_in_legs")
    if tall and motion.skeleton.roles and not known.height:
        motion = replace(motion, skeleton=replace(motion.skeleton, stature=tall * measurements.leg_length(motion)))
    if not known.height:
        # Another action may have resized the character; this one sees it at the size that it was made for.
        ratio = record.size / object_scale.shown_size(take.rig, take.track, record.size)
        motion = motion.in_unit(motion.setup.unit * ratio, motion.setup.unit_name)
    marks = contact_marks.read(take.track, take.frames)
    return replace(motion, contacts=marks, scaling=Scaling(record.size, record.pace))


def read(
    rig: Object, evaluate: bool = True, known: Corrections | None = None, track: Track | None = None, now: bool = False
) -> Take:
    """The track, or else the rig's active action, or else (or with `now`) its present pose.

    With `evaluate` off, a rig with constraints gives its keyed channels, and is only measured as evaluated.
    """
    current.view_layer().update()
    track, known = None if now else track or track_of(rig.animation_data), known or corrections.load(rig)
    fps, layout = known.rate or scene_fps(current.scene()), None if known.roles else rigify.layout_of(rig)
    take = _rigify_body(rig, track, fps, layout) if layout and evaluate else _from_channels(rig, track, fps)
    everything, glance = np.arange(len(take.frames)), None
    if take.motion.skeleton.driven and evaluate:
        take = replace(take, motion=_evaluated(take, everything))
    elif take.motion.skeleton.driven:
        glance = (
            _rigify_body(rig, track, fps, layout, 60).motion
            if layout
            else _evaluated(take, everything[:: 1 + len(everything) // 60])
        )
    return replace(
        take, motion=_as_recorded(take, _recognised(take, glance, known, corrections.known_unit(rig)), known)
    )
