"""A binary FBX file as an asset."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from ...errors import MotionError
from ...maths import quat
from ...maths.vectors import Array, cross
from ...notes import Note
from ..assets.asset import (
    LEFT_WITHOUT_MESH,
    MAX_NODES,
    Asset,
    Binding,
    Clip,
    Mesh,
    Poses,
    damaged,
    parents_first,
    reading,
)
from ..disk import side_files
from ..disk.writing import replacing
from . import meshes
from .scene import Scene, name_of, properties, set_property
from .takes import AnimationStack
from .transforms import CHANNELS, Transform
from .tree import Element, Tree

_JOINTS = ("LimbNode", "Limb", "Root")
_EMPTY = ("Null", "Marker", "")
_OF_LOOKS = ("Geometry", "Deformer", "Material", "Texture", "LayeredTexture", "Video", "Implementation", "BindingTable")
_CUSTOM_RATE = 14
# By the file's TimeMode.
_RATES = {6: 30, 11: 24, 10: 25, 3: 60, 4: 50, 5: 48, 1: 120, 2: 100, 7: 30, 12: 1000, 15: 96, 16: 72} | {
    mode: whole / 1.001 for mode, whole in ((9, 30), (8, 30), (13, 24), (17, 60), (18, 120))
}


def _outside_textures(scene: Scene) -> list[tuple[Element, str]]:
    """Each element that names a file which is not embedded, with that name."""
    videos = scene.every("Video")
    embedded = {video.get("RelativeFilename") for video in videos if video.get("Content")}
    named = [(obj, obj.get("RelativeFilename")) for obj in (*videos, *scene.every("Texture"))]
    return [(obj, name) for obj, name in named if name and name not in embedded]


def texture_files(path: Path) -> list[Path]:
    with reading("textures"):
        names = [name.replace("\\", "/") for _, name in _outside_textures(Scene(Tree(path).root))]
    return [path.parent / name for name in dict.fromkeys(names) if "\0" not in name]


class Fbx(Asset):
    def __init__(self, path: Path) -> None:
        self.path, self.tree = path, Tree(path)
        self.roles = {}
        with reading("objects"):
            self.scene = Scene(self.tree.root)
            self._read_settings()
        with reading("nodes"):
            self._read_nodes()
        with reading("meshes"):
            self._meshes = meshes.read(self.scene, self.models, [own.geometric for own in self.transforms])
            self.bindings = list(dict.fromkeys(mesh.binding for mesh in self._meshes if mesh.binding))
            self.bones |= {node for binding in self.bindings for node in binding.joints}
            self.bindings += meshes.bind_poses(self.scene, {self.models[node][0]: node for node in self.bones})
        with reading("takes"):
            self.clips = [AnimationStack(stack, self) for stack in self.scene.every("AnimationStack")]

    def _read_settings(self) -> None:
        stated = {name: values[0] for name, values in properties(self.scene.settings).items() if values}
        up = np.eye(3)[stated.get("UpAxis", 1)] * np.sign(stated.get("UpAxisSign", 1))
        back = -np.eye(3)[stated.get("FrontAxis", 2)] * np.sign(stated.get("FrontAxisSign", 1))
        self.unit = stated.get("UnitScaleFactor", 1) / 100
        if not (cross(back, up).any() and 1e-9 < self.unit < 1e9):
            raise damaged("its axes or its unit make no sense")
        self.to_z_up = quat.from_matrix(np.array([cross(back, up), back, up]))
        mode = stated.get("TimeMode", 0)
        rate = stated.get("CustomFrameRate", 0) if mode == _CUSTOM_RATE else _RATES.get(mode, 0)
        self.rate = float(rate) if 1 <= rate <= 10_000 else None

    def _read_nodes(self) -> None:
        self.models = self.scene.every("Model")
        if len(self.models) > MAX_NODES:
            raise MotionError(f"The file passes the limit of {MAX_NODES:,} nodes. Export one character at a time.")
        numbers = {model: number for number, model in enumerate(self.models)}
        self.names = [name_of(model) for model in self.models]
        self.parents = [
            next((numbers[parent] for parent, name in self.scene.targets(model, "Model") if not name), -1)
            for model in self.models
        ]
        parents_first(self.parents)
        defaults = self.scene.defaults("Model")
        self.transforms = [Transform(defaults | properties(model)) for model in self.models]
        self.aligned_scale = frozenset(node for node, own in enumerate(self.transforms) if not own.is_sheared_by_parent)
        self.bones = {node for node, model in enumerate(self.models) if model[2] in _JOINTS}
        self.things = {node for node, model in enumerate(self.models) if model[2] not in _JOINTS + _EMPTY}
        self._read_pose()

    def _parent_scale(self, node: int) -> Array:
        return self.transforms[self.parents[node]].values[2] if self.parents[node] >= 0 else np.ones(3)

    def _read_pose(self) -> None:
        parts = [own.pose(own.values, self._parent_scale(node)) for node, own in enumerate(self.transforms)]
        self.pose = Poses(*(np.reshape([own[i] for own in parts], (-1, width)) for i, width in enumerate((3, 4, 3))))

    def meshes(self) -> list[Mesh]:
        return self._meshes

    def set_pose(self, pose: Poses) -> None:
        changed = np.array([(old != new).any(axis=1) for old, new in zip(self.pose.parts, pose.parts, strict=True)])
        for node in parents_first(self.parents):
            own = self.transforms[node]
            parts = [part[node][None] for part in pose.parts]
            channels = own.channels(parts, self._parent_scale(node), own.values[1]) if changed[:, node].any() else []
            for channel, (values,) in enumerate(channels):
                if changed[channel, node] or (channel == 0 and own.has_pivots):
                    own.values[channel] = values
                    set_property(self.models[node], CHANNELS[channel], (CHANNELS[channel], "", "A"), "DDD", *values)
        self.pose = pose

    def rebind(self, binding: Binding, inverse_binds: Array) -> None:
        assert isinstance(binding, meshes.Clusters | meshes.BindPose)
        binding.write(inverse_binds)

    def resize_extras(self, factors: dict[int, float]) -> None:
        """FBX has none that an engine reads."""

    def _model(self, node: int) -> Element | None:
        return self.models[node] if node >= 0 else None

    def add_bone(self, name: str, children: Sequence[int], rest: Array) -> int:
        parent, bone = self.parents[children[0]], len(self.models)
        kind = "LimbNode" if self.bones else "Null"
        model, attribute = (self.scene.add(part, name, kind) for part in ("Model", "NodeAttribute"))
        model.put("Version", "I", 232)
        set_property(model, "DefaultAttributeIndex", ("int", "Integer", ""), "I", 0)
        set_property(model, "InheritType", ("enum", "", ""), "I", 1)
        attribute.put("TypeFlags", "S", "Skeleton" if self.bones else "Null")
        self.scene.connect(attribute, model)
        self.scene.connect(model, self._model(parent))
        for child in children:
            self.scene.disconnect(self.models[child], self._model(parent))
            self.scene.connect(self.models[child], model)
        for binding in self.bindings:
            if isinstance(binding, meshes.BindPose) and not set(binding.joints).isdisjoint(children):
                binding.add(bone, model, rest[parent])
        self.models.append(model)
        self.names.append(name)
        self.transforms.append(Transform({}))
        self.parents = [bone if node in children else above for node, above in enumerate(self.parents)] + [parent]
        self.bones |= {bone} if self.bones else set()
        self._read_pose()
        return bone

    def add_clip(self, name: str) -> AnimationStack:
        self.clips.append(take := AnimationStack.new(name, self))
        return take

    def adopt_clip(self, other: Self, name: str) -> None:
        for theirs in other.clips[:1]:
            assert isinstance(theirs, AnimationStack)
            self.add_clip(name).copy(theirs)

    def remove_clip(self, clip: Clip) -> None:
        assert isinstance(clip, AnimationStack)
        clip.remove()
        self.clips.remove(clip)

    def remove_meshes(self) -> list[Note]:
        """A mesh that is a joint, or that others hang from, leaves an empty node."""
        scene = self.scene
        gone = [obj for kind in _OF_LOOKS for obj in scene.every(kind)]
        for node in {mesh.node for mesh in self._meshes}:
            if node in self.parents or node in self.bones:
                self.models[node][2] = "Null"
            else:
                gone.append(self.models[node])
        groups = [group for obj in gone for group in scene.parts(obj, "AnimationCurveNode")]
        keyed = [curve for group in groups for curve in scene.parts(group, "AnimationCurve")]
        scene.remove([*gone, *groups])
        scene.remove([curve for curve in keyed if not scene.targets(curve)])
        for pose in scene.every("Pose"):
            pose.children = [own for own in pose.children if own.name != "PoseNode" or own.get("Node") in scene.objects]
            pose.put("NbPoseNodes", "I", len(list(pose.all("PoseNode"))))
        self._meshes = []
        return [LEFT_WITHOUT_MESH] if any(np.unique(curve.get("KeyValueFloat", ())).size > 1 for curve in keyed) else []

    def set_rate(self, rate: float) -> None:
        mode = next((mode for mode, own in _RATES.items() if abs(own / rate - 1) < 1e-5), _CUSTOM_RATE)
        set_property(self.scene.settings, "TimeMode", ("enum", "", ""), "I", mode)
        set_property(self.scene.settings, "CustomFrameRate", ("double", "Number", ""), "D", rate)
        self.rate = rate

    def _bring_textures(self, folder: Path) -> None:
        for obj, name in _outside_textures(self.scene):
            obj.put("RelativeFilename", "S", side_files.bring(self.path.parent, name, folder))

    def save(self, path: Path) -> None:
        with replacing(path) as scratch:
            with reading("textures"):
                self._bring_textures(path.parent)
            scratch.write_bytes(self.tree.to_bytes())
