"""A glTF animation as a clip."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Protocol

import numpy as np

from ...anatomy.bone_names import mirrored_name
from ...errors import MotionError
from ...maths.vectors import Array
from ..assets.asset import Clip, Poses, Rewrite, damaged, reading
from ..assets.tracks import KeyCurve
from . import vrm
from .accessors import FLOAT, Accessors
from .container import item

PATHS = ("translation", "rotation", "scale")  # in the order of Poses
_WIDTHS = dict(zip(PATHS, (3, 4, 3), strict=True))
_CUBIC_RATE = 60  # samples a second, of a cubic track that is written anew
_POINTER = re.compile(r"/nodes/(\d{1,9})/(\w+)$")


class Posed(Protocol):
    pose: Poses

    def use_parts(self, node: int) -> None: ...


def w_first(values: Array) -> Array:
    return values[..., [3, 0, 1, 2]]


def w_last(values: Array) -> Array:
    return values[..., [1, 2, 3, 0]]


def _shape_key_names(document: Any, node: int) -> list[str]:
    """glTF has no field for them. Exporters put them in the extras of the mesh, or of its first primitive."""
    mesh = item(document, "meshes", document["nodes"][node]["mesh"])
    extras = (owner.get("extras", {}) for owner in (mesh, *mesh["primitives"][:1]))
    return next((list(map(str, own["targetNames"])) for own in extras if "targetNames" in own), [])


@dataclass(eq=False)
class _Channel:
    entry: Any
    node: int | None
    path: str
    track: KeyCurve


class Animation(Clip):
    def __init__(self, entry: Any, number: int, arrays: Accessors, owner: Posed) -> None:
        self.entry, self.arrays, self.owner = entry, arrays, owner
        self.name = str(entry.get("name") or f"Anim_{number}")
        self._times = cache(lambda index: arrays.read(index)[:, 0])  # most tracks share theirs
        self.channels = [self._read(channel) for channel in entry["channels"]]
        self.posing = {(own.node, own.path): own for own in self.channels if own.node is not None and own.path in PATHS}
        self._inputs: dict[bytes, int] = {}
        for sampler in entry["samplers"]:
            arrays.entry(sampler["input"]), arrays.entry(sampler["output"])

    def _read(self, entry: Any) -> _Channel:
        target, sampler = entry["target"], item(self.entry, "samplers", entry["sampler"])
        node, path = target.get("node"), str(target["path"])
        pointer = target.get("extensions", {}).get("KHR_animation_pointer", {}).get("pointer", "")
        if at_node := _POINTER.match(pointer):
            node, path = int(at_node[1]), at_node[2]
        if node is not None:
            item(self.arrays.document, "nodes", node)
        if self.arrays.is_compressed(sampler["input"]) or self.arrays.is_compressed(sampler["output"]):
            raise MotionError(
                f"The tracks of '{self.name}' are compressed with meshopt. Export the file without that compression."
            )
        times = self._times(sampler["input"])
        kind = sampler.get("interpolation", "LINEAR")
        values = self.arrays.read(sampler["output"]).reshape(len(times), 3 if kind == "CUBICSPLINE" else 1, -1)
        if values.shape[2] != _WIDTHS.get(path, values.shape[2]) or kind not in ("LINEAR", "STEP", "CUBICSPLINE"):
            raise damaged(f"a track of '{self.name}' does not fit what it animates")
        is_rotation = path == "rotation"
        values = w_first(values) if is_rotation else values
        slopes = values[:, [0, 2]] if kind == "CUBICSPLINE" else None
        track = KeyCurve(
            times, values[:, values.shape[1] // 2], np.full(len(times), kind == "STEP"), slopes, is_rotation
        )
        return _Channel(entry, node, path, track)

    def tracks(self) -> Iterator[tuple[int | None, KeyCurve]]:
        return ((channel.node, channel.track) for channel in self.channels)

    def span(self, unmoved: Collection[int] = ()) -> tuple[float, float]:
        """Players start at zero, whatever keys lie before it."""
        first, last = super().span(unmoved)
        return max(first, 0), max(last, 0)

    def posed_nodes(self) -> set[int]:
        return {node for node, _ in self.posing}

    def poses(self, nodes: Sequence[int], times: Array) -> Poses:
        poses = self.owner.pose.of(nodes).repeated(len(times))
        for path, part in zip(PATHS, poses.parts, strict=True):
            for place, node in enumerate(nodes):
                if channel := self.posing.get((node, path)):
                    part[:, place] = channel.track.at(times)
        return poses

    def _set(self, channel: _Channel, track: KeyCurve) -> None:
        """With a sampler of its own, since the old one may serve others too."""
        samplers = self.entry["samplers"]
        old = samplers[channel.entry["sampler"]] if "sampler" in channel.entry else {}
        times = np.maximum(track.times, 0).astype(np.float32)
        if times.tobytes() not in self._inputs:
            self._inputs[times.tobytes()] = self.arrays.add(times[:, None], with_bounds=True)
        values = w_last(track.values) if track.is_rotation else track.values
        # A switch, such as a node's visibility, is a whole number and must stay one.
        was = self.arrays.entry(old["output"]) if old and channel.path not in (*PATHS, "weights") else {}
        number = FLOAT if was.get("normalized") or not track.stepped.all() else was.get("componentType", FLOAT)
        output = self.arrays.add(values.reshape(-1, 1) if channel.path == "weights" else values, number=number)
        kind = "STEP" if track.stepped.all() else "LINEAR"
        samplers.append(old | {"input": self._inputs[times.tobytes()], "output": output, "interpolation": kind})
        channel.entry["sampler"] = len(samplers) - 1
        channel.track = track

    def key(self, node: int, path: str, track: KeyCurve) -> _Channel:
        if (channel := self.posing.get((node, path))) is None:
            self.owner.use_parts(node)
            self.entry["channels"].append({"target": {"node": node, "path": path}})
            self.channels.append(channel := _Channel(self.entry["channels"][-1], node, path, track))
        if path in PATHS:
            self.posing[node, path] = channel
        self._set(channel, track)
        return channel

    def rewrite(self, change: Rewrite) -> None:
        times, own = change.times, set(change.nodes)
        is_new = not self.channels
        moving = [channel.track for channel in self.posing.values() if channel.node in own and channel.track.varies]
        all_jump = bool(moving) and all(track.jumps for track in moving)
        differing = change.poses.differing(self.poses(change.nodes, times), self.owner.pose.of(change.nodes))
        written = set()
        for part, (path, new, differs) in enumerate(zip(PATHS, change.poses.parts, differing.T, strict=True)):
            is_rotation = path == "rotation"
            for place, node in enumerate(change.nodes):
                channel = self.posing.get((node, path))
                is_retimed = change.time_map and channel and channel.track.varies
                # A new clip turns every joint, so that no pose of another shows through.
                if differs[place] or is_retimed or (is_new and is_rotation):
                    jumps = all_jump or bool(channel and channel.track.jumps)
                    written.add(self.key(node, path, change.track(place, part, new[:, place], jumps)))
        for channel in self.channels:
            if change.time_map and channel not in written and channel.node not in change.unmoved:
                self._set(channel, channel.track.retimed(change.time_map, times))
        self._drop_unused_samplers()

    def moves_face(self) -> bool:
        with reading("VRM extension"):
            of_face = vrm.face_nodes(self.arrays.document)
        return any(own.track.varies and (own.path == "weights" or own.node in of_face) for own in self.channels)

    def _rekey(self, channel: _Channel, columns: Sequence[int], signs: Sequence[int] | int = 1) -> None:
        track = channel.track
        if track.slopes is not None:
            times = np.linspace(track.times[0], track.times[-1], round(_CUBIC_RATE * np.ptp(track.times)) + 1)
            track = KeyCurve.through(times, track.at(times), is_rotation=track.is_rotation)
        self._set(channel, replace(track, values=track.values[:, columns] * signs))

    def mirror_face(self, strangers: Collection[int]) -> None:
        document = self.arrays.document
        with reading("shape keys or expressions"):
            vrm.mirror_expressions(document)
            for channel in self.channels:
                if channel.path == "rotation" and channel.node == vrm.gaze_node(document):
                    self._rekey(channel, range(4), (1, 1, -1, -1))
                elif channel.path == "weights" and channel.node is not None and channel.node not in strangers:
                    names = _shape_key_names(document, channel.node)
                    partners = [mirrored_name(name, names) for name in names]
                    if partners != names and len(names) == channel.track.values.shape[1]:
                        self._rekey(channel, [names.index(name) for name in partners])
        self._drop_unused_samplers()

    def drop_all_but_poses(self) -> bool:
        """Whether there was anything else that moved."""
        dropped = [channel for channel in self.channels if channel.node is None or channel.path not in PATHS]
        self.channels = [channel for channel in self.channels if channel not in dropped]
        self.entry["channels"] = [channel.entry for channel in self.channels]
        self._drop_unused_samplers()
        return any(channel.track.varies for channel in dropped)

    def _drop_unused_samplers(self) -> None:
        used = dict.fromkeys(channel.entry["sampler"] for channel in self.channels)
        place_of = {old: new for new, old in enumerate(used)}
        self.entry["samplers"] = [self.entry["samplers"][old] for old in used]
        for channel in self.channels:
            channel.entry["sampler"] = place_of[channel.entry["sampler"]]
