"""From a rig and its action to a Motion."""

import json
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.anatomy import body_shapes, measurements, virtual_ends
from ...core.anatomy.constrained import is_control_rig
from ...core.anatomy.recognition import Corrections, recognise
from ...core.clip.collision_shape import FittedShapes
from ...core.clip.motion import Motion, Scaling, Setup, unit_scales
from ...core.clip.skeleton import Build, Skeleton
from ...core.errors import MotionError
from ...core.maths import quat
from ...core.maths.vectors import Array, Y
from ..data import current, stored
from ..data.tracks import Track, track_of
from ..history import body_copies, bone_stretch, object_scale, originals, records, rest_pose
from ..history.rest_pose import RestPose
from ..rig import characters, contact_marks, corrections, evaluation, placement, rigify, spring_bones
from ..rig.binding import Joint, bind, bone_joint, driven_joints, object_joint
from . import sampling, shape_fitting, skin_reading
from .sampling import Samples

_ENOUGH_TO_MEASURE = 60  # evaluated frames


@dataclass(frozen=True, eq=False)
class Take:
    """A motion with all that is needed to write it back."""

    rig: Object
    track: Track | None  # what was read: the one that plays, or its original
    motion: Motion
    joints: list[Joint]  # the motion's real ones
    frames: Array  # (samples,): the timeline frame of each
    fps: float  # timeline frames in a second
    scale: float  # Blender units of the world in one unit of the armature
    body: rigify.Evaluated | None = None  # of a Rigify rig, whose motion is then its body and not its channels
    magnified: float = 1.0  # how much larger the motion is than the character now shows it

    @property
    def pivot(self) -> Array:
        """The point that resizing leaves in place, (3,), in Blender units of the world."""
        return np.asarray(self.motion.pivot / self.motion.setup.unit)


def scene_fps(scene: Scene) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def fps_of(rig: Object) -> float:
    return corrections.load(rig).rate or scene_fps(current.scene())


def stature_in_legs(motion: Motion) -> float:
    """Zero for a creature."""
    return motion.skeleton.stature / measurements.leg_length(motion) if motion.skeleton.roles else 0.0


def _object_scale(rig: Object, samples: Samples) -> tuple[float, Array]:
    """Its overall scale, and what is left of each axis's without that, (3,)."""
    placed = object_joint(rig)
    scale = samples.channels(placed)[2][0] * placed.stretch
    if (overall := float(abs(np.prod(scale)) ** (1 / 3))) < 1e-9:
        raise MotionError(f"'{rig.name}' has a scale of zero. Give it its size back in the Object properties.")
    return overall, scale / overall


def _rate(frames: Array, fps: float) -> float:
    return float(fps * (len(frames) - 1) / (frames[-1] - frames[0])) if len(frames) > 1 else fps


def _rigify_body(
    rig: Object, track: Track | None, fps: float, layout: rigify.RigifyLayout, at_most: int = 10**9
) -> Take:
    samples = sampling.sample(rig, track, fps, only="scale")
    overall, uneven = _object_scale(rig, samples)
    frames = samples.frames[:: 1 + len(samples.frames) // at_most]
    body = rigify.evaluate(rig, layout, frames)
    setup = Setup(frame_time=1 / fps, origin=tuple(body.world[""].position[0].tolist()))
    motion = rigify.as_motion(rig, body, overall, _rate(frames, fps), setup)
    if np.abs(uneven - 1).max() > 1e-3:
        is_bone = np.arange(len(motion.skeleton))[:, None] > 0
        motion = replace(motion, scales=np.where(is_bone, motion.scales, uneven))
    bones = [bone_joint(current.pose_bones(rig)[name], overall) for name in layout.parents]
    return Take(rig, track, motion, [object_joint(rig, overall), *bones], frames, fps, overall, body)


def _from_channels(rig: Object, track: Track | None, samples: Samples, fps: float, as_adult: bool = False) -> Take:
    overall = _object_scale(rig, samples)[0]
    joints = bind(rig, overall)
    index = {joint.name: j for j, joint in enumerate(joints)}
    bones = [joint.owner.bone for joint in joints[1:]]
    parents = (-1, *(index[bone.parent.name] if bone.parent else 0 for bone in bones))
    stretch = np.ones(len(joints))
    for name, along in bone_stretch.lengths_of(rig).items() if as_adult else ():
        stretch[index[name]] = along
    if as_adult:
        joints[1:] = [replace(joints[j], offset=joints[j].offset / stretch[parents[j]]) for j in range(1, len(joints))]
    shape = len(samples.frames), len(joints)
    # Each channel lies in one piece in memory, because all work goes joint by joint.
    translations, rotations, scales = (np.empty((*shape, width), order="F") for width in (3, 4, 3))
    for j, joint in enumerate(joints):
        translations[:, j], rotations[:, j], scales[:, j] = joint.to_local(*samples.channels(joint))
    if (scales == 1).all():
        scales = unit_scales(*shape)
    lengths = np.array([0, *(overall * bone.length for bone in bones)]) / stretch
    driven = driven_joints(rig, joints)
    skeleton = Skeleton(
        tuple(index),
        parents,
        np.array([rotations[0, 0], *(joint.turn for joint in joints[1:])]),
        np.array([translations[0, 0], *(joint.offset for joint in joints[1:])]),
        lengths[:, None] * Y,
        connected=frozenset(j for j, joint in enumerate(joints) if not joint.to_offset.any()),
        driven=driven,
        spring_bones=frozenset(index[name] for name in spring_bones.names(rig) if name in index),
        build=Build() if as_adult else bone_stretch.build_of(rig),
        fixed_build=body_copies.are_linked(rig),
    )
    setup = Setup(frame_time=1 / fps, origin=tuple(translations[0, 0].tolist()))
    motion = Motion(skeleton, _rate(samples.frames, fps), rotations, translations, scales, setup)
    return Take(rig, track, motion, joints, samples.frames, fps, overall)


def _evaluated(take: Take, samples: Array) -> Motion:
    """These samples, with the driven joints as Blender evaluates them."""
    motion = take.motion.take(samples)
    skeleton = motion.skeleton
    world, poses = evaluation.matrices(take.rig, take.frames[samples], skeleton.names[1:])
    translations, rotations, scales = (np.array(a) for a in (motion.translations, motion.rotations, motion.scales))
    for j in skeleton.driven:
        local = poses[:, j - 1].astype(float) if j else world
        if (parent := skeleton.parents[j]) > 0:
            local = np.linalg.pinv(poses[:, parent - 1].astype(float)) @ local
        turn, scale = quat.decompose(local[:, :3, :3])
        rotations[:, j] = quat.continuous(turn)
        # The object's overall scale is folded into the bones' offsets.
        translations[:, j] = local[:, :3, 3] * (take.scale if j else 1)
        scales[:, j] = scale if j else scale / take.scale
    return replace(motion, translations=translations, rotations=rotations, scales=scales)


def steps_through_frames(rig: Object) -> bool:
    return bool(driven_joints(rig, bind(rig, 1.0)))


def _skin(take: Take) -> Array | None:
    """The character's vertices at rest, in joint 0's frame, (vertices, 3)."""
    rig, clouds = take.rig, []
    if take.motion.skeleton.build != bone_stretch.build_of(rig) and not take.body and characters.skins(rig):
        return take.scale * skin_reading.adult_points(rig)  # a child that is read as the adult it was
    for obj in characters.skins(rig):
        mesh: Any = obj.data
        flat = np.empty(3 * len(mesh.vertices), np.float32)
        mesh.vertices.foreach_get("co", flat)
        matrix = placement.at_rest_in(obj, rig)
        clouds.append(flat.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3])
    return take.scale * np.concatenate(clouds) if clouds else None


def _known_stature(take: Take, record: records.Record) -> float:
    """In legs, as earlier steps measured it, or zero."""
    if take.motion.skeleton.build != Build():
        return float(stored.get(take.rig.data, "stature_in_legs", 0))
    return record.stature_in_legs or float(stored.get(take.rig.data, "adult_stature_in_legs", 0))


def growth_of(rig: Object, record: records.Record) -> float:
    """The factor by which Apply Scale has changed the bones since the first step."""
    return record.growth * (rest_pose.growth(RestPose.unpacked(record.rest), RestPose.of(rig)) if record.rest else 1)


def _with_first_origin(take: Take, motion: Motion, record: records.Record) -> Motion:
    """Steps go on resizing and turning the character about the point where its origin was at the first of them."""
    if not any(origin := json.loads(record.origin)):
        return motion
    in_world = quat.rotate(motion.rotations[0, 0], take.scale * np.array(origin))
    origin = motion.translations[0, 0] + in_world * growth_of(take.rig, record) / record.growth
    return motion.with_setup(origin=tuple(origin.tolist()))


def _with_rig_scale(take: Take, motion: Motion, record: records.Record) -> Motion:
    rig_scale = take.scale * motion.setup.unit * growth_of(take.rig, record) / motion.scaling.size
    return motion.with_setup(rig_scale=rig_scale)


def _recognised(
    take: Take, known: Corrections, record: records.Record, measured_on: Motion | None = None, with_shapes: bool = False
) -> Motion:
    """`measured_on` is a few evaluated samples, for a take that is not the body. That has shapes only if asked."""
    take = replace(take, motion=_with_first_origin(take, take.motion, record))
    measured_on = measured_on and _with_first_origin(take, measured_on, record)
    found = recognise(measured_on or take.motion, known, corrections.known_unit(take.rig), _skin(take))
    if found.skeleton.roles and not known.height and (in_legs := _known_stature(take, record)):
        found = replace(found, skeleton=replace(found.skeleton, stature=in_legs * measurements.leg_length(found)))
    if measured_on:
        channels = take.motion.in_unit(found.setup.unit, found.setup.unit_name)
        if found.skeleton.virtual:
            channels = virtual_ends.on_skeleton(channels, found.skeleton)
        roles, joints = found.skeleton.roles, [channels.skeleton.names.index(name) for name in found.skeleton.names]
        skeleton = replace(channels.skeleton, roles=roles and roles.renumbered(joints), stature=found.skeleton.stature)
        if roles and with_shapes:
            fitted = shape_fitting.fitted_shapes_of(take.rig, found, take.scale * found.setup.unit)
            shapes = body_shapes.shapes(replace(found, skeleton=replace(found.skeleton, fitted_shapes=fitted))).values()
            on_all_bones = tuple(replace(shape, joint=joints[shape.joint]) for shape in shapes)
            skeleton = replace(skeleton, fitted_shapes=FittedShapes(on_all_bones))
        found = replace(channels, skeleton=skeleton, setup=replace(found.setup, calibration_frames=0))
    elif fitted_shapes := shape_fitting.fitted_shapes_of(take.rig, found, take.scale * found.setup.unit):
        found = replace(found, skeleton=replace(found.skeleton, fitted_shapes=fitted_shapes))
    if not measured_on:
        found = shape_fitting.with_held_props(found, known.hold)
    return replace(found, **contact_marks.read(take.track, take.frames))


def read(
    rig: Object,
    evaluate: bool = True,
    known: Corrections | None = None,
    track: Track | None = None,
    now: bool = False,
    frames: Array | None = None,
    with_root: bool = False,
    every_bone: bool = False,
) -> Take:
    """The track, or else the rig's active action, or else (or with `now`) its present pose.

    With `evaluate` off, a rig with constraints gives its keyed channels, and is only measured as evaluated.
    Channels are sampled at their keys, or at evenly spaced `frames`. A Rigify body has its root only `with_root`.
    With `every_bone`, a Rigify rig is given whole, and not as its body.
    """
    current.view_layer().update()
    track = None if now else track or track_of(rig.animation_data)
    known = known or corrections.load(rig)
    fps = known.rate or scene_fps(current.scene())
    layout = None if known.roles else rigify.layout_of(rig, with_root)
    if layout and evaluate and not every_bone:
        take = _rigify_body(rig, track, fps, layout)
    else:
        take = _from_channels(rig, track, sampling.sample(rig, track, fps, frames=frames), fps)
    everything, measured_on = np.arange(len(take.frames)), None
    if take.motion.skeleton.driven and evaluate:
        take = replace(take, motion=_evaluated(take, everything))
    if take.motion.skeleton.driven and layout and not take.body:
        measured_on = _rigify_body(rig, track, fps, layout, _ENOUGH_TO_MEASURE).motion
    elif take.motion.skeleton.driven and not evaluate:
        measured_on = _evaluated(take, everything[:: 1 + len(everything) // _ENOUGH_TO_MEASURE])
    record = records.record_of(track)
    motion = _recognised(take, known, record, measured_on, with_shapes=every_bone)
    if is_control_rig(motion.skeleton):
        motion = replace(motion, skeleton=replace(motion.skeleton, fixed_build=True))
    # Another action may have resized the character; this one sees it at the size that it was made for.
    magnified = 1.0 if known.height else record.size / object_scale.shown_size(rig, track, record.size)
    motion = motion.in_unit(motion.setup.unit * magnified, motion.setup.unit_name)
    motion = replace(motion, scaling=Scaling(record.size, record.pace, record.props))
    return replace(take, motion=_with_rig_scale(take, motion, record), magnified=magnified)


def unkeyed_at_first(rig: Object, track: Track | None) -> sampling.Unkeyed:
    """What the channels without a curve held before any step."""
    unkeyed = {("", name): values for name, values in object_scale.first_transform(rig, track).items()}
    return unkeyed | {(bone, name): values for bone, name, values in json.loads(records.record_of(track).unkeyed)}


def read_original(rig: Object, track: Track, as_adult: bool) -> Take:
    """The track before any step, on the character at its first size, while the scene stays as it is.

    Only for a rig that needs no evaluation.
    """
    current.view_layer().update()
    record, fps = records.record_of(track), fps_of(rig)
    original = originals.track_in(record.original, track) if record.original else track
    unkeyed = unkeyed_at_first(rig, track)
    take = _from_channels(rig, original, replace(sampling.sample(rig, original, fps), unkeyed=unkeyed), fps, as_adult)
    return replace(take, motion=_with_rig_scale(take, _recognised(take, corrections.load(rig), record), record))
