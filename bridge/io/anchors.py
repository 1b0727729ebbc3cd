"""Finding what a pin names in the scene, and where Blender shows it."""

from collections.abc import Callable, Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.clip.anchors import Anchor, OtherClips, joint_named
from ...core.clip.skeleton import ROLE_NAMES, Skeleton
from ...core.errors import MotionError, suggestion
from ...core.formats import files
from ...core.formats.files import split_reference
from ...core.maths import quat
from ...core.maths.rigid import Rigid
from ...core.maths.vectors import Array, dot, length
from ..convert import reading
from ..convert.reading import Take
from ..data import current
from ..data.tracks import track_of
from ..history import object_scale, records
from ..rig import characters, evaluation
from . import references

Place = tuple[Object, str]  # an object, and one of its bones or none
_CARRYING = ("CHILD_OF", "COPY_TRANSFORMS", "COPY_LOCATION")


def _lineage(obj: Object | None) -> Iterator[Object]:
    while obj:
        yield obj
        obj = obj.parent


def _may_move(obj: Object) -> bool:
    return any(own.animation_data or own.constraints or own.rigid_body or own.pose for own in _lineage(obj))


def _carrying_bone(obj: Object, rig: Object) -> str:
    """The bone of the rig that takes the object along, as its parent or through a constraint."""
    for own in _lineage(obj):
        if own.parent == rig and own.parent_type == "BONE":
            return str(own.parent_bone)
        constraints: list[Any] = [item for item in own.constraints if item.type in _CARRYING and item.enabled]
        for constraint in constraints:
            if constraint.target == rig and constraint.subtarget and constraint.influence == 1:
                return str(constraint.subtarget)
    return ""


def _nearest(point: Array, heads: Array, tails: Array) -> int:
    """Which of these bones, (bones, 3) each, passes closest to the point."""
    spans = tails - heads
    along = np.clip(dot(point - heads, spans) / np.maximum(dot(spans, spans), 1e-12), 0, 1)
    return int(np.argmin(length(heads + along[:, None] * spans - point)))


def bone_named(obj: Object, name: str) -> str:
    if name and obj.type != "ARMATURE":
        raise MotionError(f"'{obj.name}' is no armature, so it has no bone '{name}'. Leave the bone empty.")
    if not name or name in current.bones(obj):
        return name
    if name not in ROLE_NAMES:
        raise MotionError(f"'{obj.name}' has no bone '{name}'. {suggestion(name, current.bones(obj).keys())}")
    skeleton = reading.read(obj, now=True).motion.skeleton
    return skeleton.names[joint_named(skeleton, name)]


class SceneAnchors:
    """The surroundings of one take. It remembers what it has seen, so it serves until the scene is next changed."""

    def __init__(self, take: Take) -> None:
        self._take = take
        self._anchors: dict[tuple[str, str], Anchor] = {}
        self._seen: dict[tuple[Place, bytes], Rigid] = {}
        # While an original is read, the scene still shows the character's props at the result's timing and size.
        shown = track_of(take.rig.animation_data)
        self._shown_timing = None if take.track == shown else records.record_of(shown).time_map
        self._shown_size = 1.0 if take.track == shown else object_scale.size_of(take.rig)

    def anchor(self, on: str, bone: str, body: Skeleton) -> Anchor:
        if (on, bone) not in self._anchors:
            obj = self._object(on)
            found = self._in_scene(obj, bone_named(obj, bone), body) if obj else self._file(on).anchor(on, bone, body)
            self._anchors[on, bone] = found
        return self._anchors[on, bone]

    def nearest_bone(self, on: str, point: Array, seconds: float) -> str:
        obj = self._object(on)
        if obj is None:
            return self._file(on).nearest_bone(on, point, seconds)
        if obj.type != "ARMATURE" or obj == self._take.rig or not current.bones(obj):
            return ""
        bones = [bone for bone in current.bones(obj) if bone.use_deform] or list(current.bones(obj))
        world, poses = evaluation.matrices(obj, self._frames(np.array([seconds])), [bone.name for bone in bones])
        placed = world[0] @ poses[0]
        heads = placed[:, :3, 3]
        tails = heads + placed[:, :3, 1] * [[bone.length] for bone in bones]
        return str(bones[_nearest(point / self._take.motion.setup.unit, heads, tails)].name)

    def _object(self, name: str) -> Object | None:
        """None for a file."""
        obj = bpy.data.objects.get(name) if name else self._take.rig
        if obj is None and files.kind(references.path_of(split_reference(name)[0])) not in files.READABLE:
            raise MotionError(
                f"There is no object or file '{name}'. {suggestion(name, current.scene().objects.keys())}"
            )
        if obj and _may_move(obj) and (obj.hide_viewport or obj.name not in current.view_layer().objects):
            raise MotionError(f"'{obj.name}' is disabled or not in this view layer, so it does not play. Enable it.")
        return obj

    def _file(self, name: str) -> OtherClips:
        return OtherClips({name: references.load(name)})

    def _in_scene(self, obj: Object, bone: str, body: Skeleton) -> Anchor:
        rig, place = self._take.rig, (obj, bone)
        joint = self._joint_for(bone if obj == rig else _carrying_bone(obj, rig), body)
        if joint is not None and place == (rig, body.names[joint]):
            return Anchor(joint=joint)
        if joint is not None:
            return Anchor(self._seen_from((rig, body.names[joint]), place), joint)
        if obj in characters.parts(rig):
            return Anchor(self._with_the_character(place))
        return Anchor(lambda seconds: self._world(place, seconds), goes_along=False)

    def _joint_for(self, bone: str, body: Skeleton) -> int | None:
        """Of Rigify's many bones the body has a few, and each of the others goes with the nearest."""
        if not bone or bone in body.names:
            return body.index(bone) if bone else None
        bones = current.bones(self._take.rig)
        if bones[bone].parent is None:  # the root, which no effect moves
            return None
        joints = body.bones()
        heads = np.array([bones[body.names[joint]].head_local for joint in joints])
        tails = np.array([bones[body.names[joint]].tail_local for joint in joints])
        return joints[_nearest(np.array(bones[bone].head_local + bones[bone].tail_local) / 2, heads, tails)]

    def _frames(self, seconds: Array) -> Array:
        return np.asarray(self._take.frames[0] + seconds * self._take.fps)

    def _world(self, place: Place, seconds: Array) -> Rigid:
        """As the scene shows it, in the take's metres."""
        key = place, seconds.tobytes()
        if key not in self._seen:
            obj, bone = place
            matrices = np.empty((len(seconds), 4, 4))
            with evaluation.playing(self._take.rig) as graph_at:
                for index, frame in enumerate(self._frames(seconds if _may_move(obj) else seconds[:1])):
                    shown = obj.evaluated_get(graph_at(frame))
                    in_object = np.array(current.pose_bones(shown)[bone].matrix) if bone else np.eye(4)
                    matrices[index] = np.array(shown.matrix_world) @ in_object
            if not _may_move(obj):
                matrices[1:] = matrices[0]
            rotations, _ = quat.decompose(matrices[:, :3, :3])
            self._seen[key] = Rigid(matrices[:, :3, 3] * self._take.motion.setup.unit, quat.continuous(rotations))
        return self._seen[key]

    def _shown(self, place: Place, seconds: Array) -> Rigid:
        """Something of the character's, at these moments of the take."""
        return self._world(place, self._shown_timing(seconds) if self._shown_timing else seconds)

    def _seen_from(self, parent: Place, place: Place) -> Callable[[Array], Rigid]:
        def path(seconds: Array) -> Rigid:
            local = self._shown(parent, seconds).inverse() @ self._shown(place, seconds)
            return Rigid(local.position / self._shown_size, local.rotation)

        return path

    def _with_the_character(self, place: Place) -> Callable[[Array], Rigid]:
        def path(seconds: Array) -> Rigid:
            shown, pivot = self._shown(place, seconds), self._take.motion.pivot
            return Rigid(pivot + (shown.position - pivot) / self._shown_size, shown.rotation)

        return path
