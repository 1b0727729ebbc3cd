"""A glTF file as an asset."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote

import numpy as np

from ...errors import MotionError
from ...maths import quat
from ...maths.vectors import Array, X
from ...notes import Note
from ..assets.asset import (
    LEFT_WITHOUT_MESH,
    MAX_NODES,
    Asset,
    Binding,
    Clip,
    Mesh,
    Poses,
    check_numbers,
    damaged,
    parents_first,
    reading,
)
from ..disk import gltf_sides, side_files
from ..text import read_bytes
from . import container, meshes, packing, vrm
from .accessors import Accessors
from .animations import PATHS, Animation, w_first, w_last
from .container import item

_AT_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
_OF_LOOKS = ("meshes", "materials", "textures", "images", "samplers")
_WITHOUT_MESHES = ("VRMC_vrm_animation", "KHR_lights_punctual", "KHR_xmp_json_ld")  # extensions that need none
_IMAGE_TYPES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".webp": "image/webp"}


def _parts(node: Any) -> list[Array]:
    if "matrix" in node:
        matrix = np.array(node["matrix"], float).reshape(4, 4).T
        return [matrix[:3, 3], *quat.decompose(matrix[:3, :3])]
    offset, turn, scale = (
        np.array(node.get(path, usual), float).reshape(len(usual)) for path, usual in _AT_REST.items()
    )
    check_numbers(turn, "a node")
    return [offset, quat.normalized(w_first(turn)), scale]


def _extensions_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict) and isinstance(value.get("extensions"), dict):
        yield from value["extensions"]
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _extensions_in(inner)


class Gltf(Asset):
    to_z_up = quat.about(X, np.pi / 2)
    unit = 1.0

    def __init__(self, path: Path) -> None:
        self.path = path
        self.document, buffers = container.read(path)
        document = self.document
        with reading("arrays"):
            self.arrays = Accessors(document, buffers)
        with reading("nodes"):
            self._read_nodes()
        with reading("skins"):
            self.bindings = [self._binding(skin) for skin in document.get("skins", [])]
            mapped = vrm.humanoid(document)
            for node in mapped.values():
                item(document, "nodes", node)
            self.roles = vrm.roles(mapped)
            played = vrm.played(document)
            self.played = frozenset(played.values())
            self.turning_only = self.played - {played.get("hips")}
            chains, single = vrm.spring_bones(document)
            self.spring_bones = frozenset([*self.below(chains), *single])
            self.bones = {node for binding in self.bindings for node in binding.joints} | set(mapped.values())
        with reading("meshes"):
            self._meshes = meshes.read(self.arrays, self.bindings)
            for index in packing.of_meshes(document):
                self.arrays.entry(index)
            for image in document.get("images", []):
                if "bufferView" in image:
                    item(document, "bufferViews", image["bufferView"])
        with reading("animations"):
            entries = document.get("animations", [])
            self.clips = [Animation(entry, number, self.arrays, self) for number, entry in enumerate(entries)]
            self._free = {entry[key] for entry, key in packing.movable(document)}
        self._free_views: set[int] = set()

    def _read_nodes(self) -> None:
        nodes = self.document.get("nodes", [])
        if len(nodes) > MAX_NODES:
            raise MotionError(f"The file passes the limit of {MAX_NODES:,} nodes. Export one character at a time.")
        self.names = [str(node.get("name", "")) for node in nodes]
        self.parents = [-1] * len(nodes)
        for parent, node in enumerate(nodes):
            for child in node.get("children", []):
                item(self.document, "nodes", child)
                if self.parents[child] not in (-1, parent):
                    raise damaged(f"the node '{self.names[child]}' has two parents")
                self.parents[child] = parent
        parents_first(self.parents)
        for root in (root for scene in self.document.get("scenes", []) for root in scene.get("nodes", [])):
            item(self.document, "nodes", root)
        parts = [_parts(node) for node in nodes]
        self.pose = Poses(*(np.reshape([own[i] for own in parts], (-1, width)) for i, width in enumerate((3, 4, 3))))
        check_numbers(np.hstack(self.pose.parts), "a node")
        self.things = {
            number
            for number, node in enumerate(nodes)
            if "mesh" in node or "camera" in node or "KHR_lights_punctual" in node.get("extensions", {})
        }

    def _binding(self, skin: Any) -> Binding:
        joints = list(skin["joints"])
        for joint in joints or [None]:
            item(self.document, "nodes", joint)
        if "inverseBindMatrices" not in skin:
            return Binding(joints, np.tile(np.eye(4), (len(joints), 1, 1)))
        if self.arrays.is_compressed(skin["inverseBindMatrices"]):
            raise MotionError("Its skin is compressed with meshopt. Export the file without that compression.")
        matrices = self.arrays.read(skin["inverseBindMatrices"])[: len(joints)].reshape(len(joints), 4, 4)
        check_numbers(matrices, "a skin")
        matrices[:, :, 3] = 0, 0, 0, 1
        return Binding(joints, matrices.swapaxes(1, 2))

    @property
    def has_armature(self) -> bool:
        return bool(self.bindings)

    def meshes(self) -> list[Mesh]:
        return self._meshes

    def use_parts(self, node: int) -> None:
        """A node with a matrix cannot be animated."""
        entry = self.document["nodes"][node]
        if entry.pop("matrix", None):
            offset, turn, scale = (part[node] for part in self.pose.parts)
            entry.update(translation=offset.tolist(), rotation=w_last(turn).tolist(), scale=scale.tolist())

    def set_pose(self, pose: Poses) -> None:
        old, self.pose = self.pose, pose
        for path, before, after in zip(PATHS, old.parts, pose.parts, strict=True):
            for node in np.flatnonzero((before != after).any(axis=1)):
                entry = self.document["nodes"][node]
                if "matrix" in entry:
                    entry["matrix"] = pose.of([node]).matrices()[0].T.ravel().tolist()
                else:
                    entry[path] = (w_last(after[node]) if path == "rotation" else after[node]).tolist()

    def rebind(self, binding: Binding, inverse_binds: Array) -> None:
        binding.inverse_binds = inverse_binds
        skin = self.document["skins"][self.bindings.index(binding)]
        skin["inverseBindMatrices"] = self.arrays.add(inverse_binds.swapaxes(1, 2).reshape(-1, 16))

    def resize_extras(self, factors: dict[int, float]) -> None:
        with reading("VRM extension"):
            vrm.resize(self.document, factors)

    def add_bone(self, name: str, children: Sequence[int], rest: Array) -> int:
        nodes, parent = self.document["nodes"], self.parents[children[0]]
        bone = len(nodes)
        nodes.append({"name": name, "children": list(children)})
        scenes = self.document.get("scenes", [])
        for siblings in [nodes[parent]["children"]] if parent >= 0 else [scene.get("nodes", []) for scene in scenes]:
            if children[0] in siblings:
                siblings[siblings.index(children[0])] = bone
                siblings[:] = [node for node in siblings if node not in children]
        self.names.append(name)
        self.parents = [bone if node in children else above for node, above in enumerate(self.parents)] + [parent]
        self.pose = Poses(*(np.vstack(pair) for pair in zip(self.pose.parts, _parts({}), strict=True)))
        if self.bones:
            self.bones.add(bone)
        # Engines take for bones only what a skin lists.
        for binding, skin in zip(self.bindings, self.document.get("skins", []), strict=True):
            if below := [place for place, node in enumerate(binding.joints) if bone in self.lineage(node)]:
                top = min(below, key=lambda place: len(self.lineage(binding.joints[place])))
                inverse_bind = np.linalg.solve(rest[parent], rest[binding.joints[top]] @ binding.inverse_binds[top])
                inverse_bind[3] = 0, 0, 0, 1
                binding.joints.append(bone)
                skin["joints"].append(bone)
                if "skeleton" in skin and bone in self.lineage(skin["skeleton"]):
                    skin["skeleton"] = bone
                self.rebind(binding, np.concatenate([binding.inverse_binds, inverse_bind[None]]))
        return bone

    def add_clip(self, name: str) -> Animation:
        entries = self.document.setdefault("animations", [])
        entries.append({"name": name, "channels": [], "samplers": []})
        self.clips.append(clip := Animation(entries[-1], len(entries) - 1, self.arrays, self))
        return clip

    def _paths(self) -> list[tuple[str, ...]]:
        return [tuple(self.names[above] for above in self.lineage(node)) for node in range(len(self.names))]

    def adopt_clip(self, other: Self, name: str) -> None:
        numbers = {path: node for node, path in enumerate(self._paths())}
        ours = [numbers.get(path) for path in other._paths()]
        clip = self.add_clip(name)
        for theirs in other.clips:
            assert isinstance(theirs, Animation)
            for channel in theirs.channels:
                if channel.node is not None and (node := ours[channel.node]) is not None:
                    clip.key(node, channel.path, channel.track)
        if not clip.channels:
            self.remove_clip(clip)

    def remove_clip(self, clip: Clip) -> None:
        del self.document["animations"][self.clips.index(clip)]
        self.clips.remove(clip)

    def remove_meshes(self) -> list[Note]:
        """Skins stay, since they tell an engine which nodes are bones."""
        document, notes = self.document, []
        self._free = set(range(len(document.get("accessors", []))))
        self._free_views = set(range(len(document.get("bufferViews", []))))
        self._meshes = []
        for section in _OF_LOOKS:
            document.pop(section, None)
        for entry in (document, *document["nodes"]):
            kept = {name: value for name, value in entry.pop("extensions", {}).items() if name in _WITHOUT_MESHES}
            entry.update({"extensions": kept} if kept else {})
        for node in document["nodes"]:
            for key in ("mesh", "skin", "weights"):
                node.pop(key, None)
        for clip in list(self.clips):
            assert isinstance(clip, Animation)
            if clip.drop_all_but_poses():
                notes.append(LEFT_WITHOUT_MESH)
            if not clip.channels:
                self.remove_clip(clip)
        self._declare_extensions()
        return notes

    def _declare_extensions(self) -> None:
        used = set(_extensions_in({key: value for key, value in self.document.items() if key != "bufferViews"}))
        for key in ("extensionsUsed", "extensionsRequired"):
            if names := [name for name in self.document.pop(key, []) if name in used]:
                self.document[key] = names

    def set_rate(self, rate: float) -> None:
        """glTF has only the times of its keys."""

    def _embed_images(self) -> None:
        for image in gltf_sides.outside(self.document, "images"):
            path = side_files.inside(self.path.parent, unquote(image["uri"]))
            if path and path.is_file() and (kind := image.get("mimeType") or _IMAGE_TYPES.get(path.suffix.lower())):
                self.arrays.buffers.append(bytearray(content := read_bytes(path)))
                self.document.setdefault("buffers", []).append({"byteLength": len(content)})
                views = self.document.setdefault("bufferViews", [])
                views.append({"buffer": len(self.arrays.buffers) - 1, "byteLength": len(content)})
                del image["uri"]
                image.update(bufferView=len(views) - 1, mimeType=kind)

    def save(self, path: Path) -> None:
        with reading("buffers or images"):
            uris = [entry.get("uri", "") for entry in self.document.get("buffers", [])]
            is_embedded = bool(uris) and uris[0].startswith("data:")
            if self.path.suffix.lower() == ".gltf" and path.suffix.lower() != ".gltf":
                self._embed_images()
            data = packing.packed(self.arrays, self._free, self._free_views)
            container.write(path, self.document, data, is_embedded, self.path.parent)
