"""An FBX take, which the file calls an animation stack."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ...anatomy.bone_names import mirrored_name
from ...errors import MotionError
from ...maths.vectors import Array
from ..assets.asset import Clip, Poses, Rewrite, check_numbers
from ..assets.tracks import INSTANT, KeyCurve
from . import curves
from .scene import Scene, name_of, properties, set_property
from .transforms import CHANNELS, Transform
from .tree import Element

_AXES = ("d|X", "d|Y", "d|Z")
_SHAPE_KEY = "DeformPercent"  # the property that is its value
_A_TIME = ("KTime", "Time", "")
_A_NUMBER = ("Number", "", "A")


class Nodes(Protocol):
    scene: Scene
    models: list[Element]
    transforms: list[Transform]
    parents: list[int]
    pose: Poses


@dataclass(eq=False)
class _Group:
    """The curves of one property, which the file calls a curve node."""

    element: Element
    node: int | None
    keyed: dict[str, tuple[Element, KeyCurve]] = field(default_factory=dict)

    @property
    def tracks(self) -> list[KeyCurve]:
        return [track for _, track in self.keyed.values()]


class AnimationStack(Clip):
    def __init__(self, stack: Element, owner: Nodes) -> None:
        self.stack, self.owner, self.scene = stack, owner, owner.scene
        self.name = name_of(stack)
        self.groups: list[_Group] = []
        self.posing: dict[tuple[int, int], _Group] = {}  # by node and channel
        self._unkeyed: dict[tuple[int, int], Array] = {}
        ends = self.scene.defaults("AnimationStack") | properties(stack)
        self.range = [ends.get(name, [0])[0] / self.scene.ticks for name in ("LocalStart", "LocalStop")]
        self.layers = self.scene.parts(stack, "AnimationLayer")
        by_layer = {layer: self._read_layer(layer) for layer in self.layers}
        keyed = [layer for layer, posing in by_layer.items() if any(group.keyed for group in posing.values())]
        if len(keyed) > 1:
            raise MotionError(f"The take '{self.name}' has several animation layers. Merge them, and export again.")
        self.layer = next(iter(keyed or self.layers), None)
        if keyed:
            self.posing = by_layer[keyed[0]]
        for (node, channel), group in self.posing.items():
            stated, usual = properties(group.element), owner.transforms[node].values[channel]
            values = np.array([stated.get(axis, [own])[0] for axis, own in zip(_AXES, usual, strict=True)], float)
            check_numbers(values, "a take")
            self._unkeyed[node, channel] = values

    def _read_layer(self, layer: Element) -> dict[tuple[int, int], _Group]:
        numbers = {model: number for number, model in enumerate(self.owner.models)}
        posing = {}
        for element in self.scene.parts(layer, "AnimationCurveNode"):
            targets = [(obj, name) for obj, name in self.scene.targets(element) if name]
            if not targets:
                continue
            target, name = targets[0]
            group = _Group(element, numbers.get(target))
            for curve, axis in self.scene.sources(element, "AnimationCurve"):
                if axis not in group.keyed and (track := curves.read(curve, self.scene.ticks, *self.range)):
                    group.keyed[axis] = curve, track
            self.groups.append(group)
            if group.node is not None and name in CHANNELS:
                posing[group.node, CHANNELS.index(name)] = group
        return posing

    def tracks(self) -> Iterator[tuple[int | None, KeyCurve]]:
        return ((group.node, track) for group in self.groups for track in group.tracks)

    def posed_nodes(self) -> set[int]:
        return {node for node, _ in self.posing}

    def span(self, unmoved: Collection[int] = ()) -> tuple[float, float]:
        """Keys outside the take's own range are no part of it."""
        first, last = super().span(unmoved)
        start, end = max(first, self.range[0]), min(last, self.range[1])
        return (start, end) if end - start > INSTANT else (first, last)

    def _values(self, node: int, channel: int, times: Array) -> Array:
        """(times, 3)"""
        if node < 0:
            return np.ones((len(times), 3))
        usual = self._unkeyed.get((node, channel), self.owner.transforms[node].values[channel])
        values = np.tile(usual, (len(times), 1))
        keyed = self.posing[node, channel].keyed if (node, channel) in self.posing else {}
        for place, axis in enumerate(_AXES):
            if axis in keyed:
                values[:, place] = keyed[axis][1].at(times)[:, 0]
        return values

    def poses(self, nodes: Sequence[int], times: Array) -> Poses:
        poses = self.owner.pose.of(nodes).repeated(len(times))
        for place, node in enumerate(nodes):
            channels = [self._values(node, channel, times) for channel in range(len(CHANNELS))]
            own = self.owner.transforms[node].pose(channels, self._values(self.owner.parents[node], 2, times))
            for part, values in zip(poses.parts, own, strict=True):
                part[:, place] = values
        return poses

    def _set(self, group: _Group, axis: str, track: KeyCurve) -> None:
        curve = group.keyed[axis][0] if axis in group.keyed else None
        if curve is None or len(self.scene.targets(curve)) > 1:  # one that serves others too stays theirs
            for old, name in self.scene.sources(group.element, "AnimationCurve"):
                if name == axis:
                    self.scene.disconnect(old, group.element, axis)
            curve = self.scene.add("AnimationCurve", "")
            self.scene.connect(curve, group.element, axis)
        curves.write(curve, track, self.scene.ticks)
        group.keyed[axis] = curve, track

    def _add_group(self, name: str, target: Element, animated: str) -> _Group:
        if self.layer is None:
            self.layer = self.scene.add("AnimationLayer", self.name)
            self.layers.append(self.layer)
            self.scene.connect(self.layer, self.stack)
        element = self.scene.add("AnimationCurveNode", name)
        self.scene.connect(element, self.layer)
        self.scene.connect(element, target, animated)
        node = self.owner.models.index(target) if target.name == "Model" else None
        self.groups.append(group := _Group(element, node))
        if node is not None and animated in CHANNELS:
            self.posing[node, CHANNELS.index(animated)] = group
        return group

    def _group(self, node: int, channel: int) -> _Group:
        known = self.posing.get((node, channel))
        return known or self._add_group("TRS"[channel], self.owner.models[node], CHANNELS[channel])

    def copy(self, other: "AnimationStack") -> None:
        """Its curves, from a file whose objects have the same ids."""
        start, end = other.span()
        for theirs in other.groups:
            target, animated = next(link for link in other.scene.targets(theirs.element) if link[1])
            if target[0] in self.scene.objects:
                group = self._add_group(name_of(theirs.element), self.scene.objects[target[0]], animated)
                group.element.children = theirs.element.children
                for axis, (_, track) in theirs.keyed.items():
                    self._set(group, axis, KeyCurve(track.times - start, track.values, track.stepped))
        self._set_range(0, end - start)

    def _key(self, group: _Group, track: KeyCurve) -> None:
        """All three axes get the same times, which three.js takes for granted."""
        for axis, values in zip(_AXES, track.values.T, strict=True):
            set_property(group.element, axis, _A_NUMBER, "D", float(values[0]))
            self._set(group, axis, KeyCurve(track.times, values[:, None], track.stepped))

    def rewrite(self, change: Rewrite) -> None:
        times, own = change.times, set(change.nodes)
        is_new = not self.posing
        old_span = self.span(change.unmoved)
        moving = [track for node, track in self.tracks() if node in own and track.varies]
        all_jump = bool(moving) and all(track.jumps for track in moving)
        differing = change.poses.differing(self.poses(change.nodes, times), self.owner.pose.of(change.nodes))
        scales: dict[int, Array] = {}
        written = set()
        for place, node in enumerate(change.nodes):
            parent, transform = self.owner.parents[node], self.owner.transforms[node]
            parent_scale = scales[parent] if parent in scales else self._values(parent, 2, times)
            pose = [part[:, place] for part in change.poses.parts]
            channels = transform.channels(pose, parent_scale, near=self._values(node, 1, times[:1])[0])
            scales[node] = channels[2]
            differs = differing[place].copy()
            differs[0] |= transform.has_pivots and differs.any()
            for channel, values in enumerate(channels):
                tracks = self.posing[node, channel].tracks if (node, channel) in self.posing else []
                varying = [track for track in tracks if track.varies]
                # A new take turns every joint, so that no pose of another shows through.
                if differs[channel] or (change.time_map and varying) or (is_new and channel == 1):
                    jumps = all_jump or (bool(varying) and all(track.jumps for track in varying))
                    self._key(group := self._group(node, channel), change.track(place, channel, values, jumps))
                    written.add(group)
        for group in self.groups:
            if change.time_map and group not in written and group.node not in change.unmoved:
                for axis, (_, track) in group.keyed.items():
                    self._set(group, axis, track.retimed(change.time_map, times))
        if is_new or np.abs(times[[0, -1]] - old_span).max() > INSTANT:
            others = [track.times[-1] for node, track in self.tracks() if node in change.unmoved and track.varies]
            start = self.range[0] if abs(times[0] - old_span[0]) < INSTANT else times[0]
            end = times[-1]
            if change.time_map and not change.time_map.cuts and not others:  # a hold after the last key stays
                end += max(self.range[1] - old_span[1], 0) * np.ptp(times) / max(np.ptp(old_span), INSTANT)
            self._set_range(start, max(end, min(max(others, default=-np.inf), self.range[1])))

    def _shape_keys(self) -> list[tuple[_Group, Element]]:
        links = [(group, link) for group in self.groups for link in self.scene.targets(group.element)]
        return [(group, key) for group, (key, animated) in links if animated == _SHAPE_KEY]

    def moves_face(self) -> bool:
        return any(track.varies for group, _ in self._shape_keys() for track in group.tracks)

    def mirror_face(self, strangers: Collection[int]) -> None:
        scene, others = self.scene, {self.owner.models[node] for node in strangers}
        for group, key in self._shape_keys():
            for shapes, _ in scene.targets(key)[:1]:
                if others.isdisjoint(model for mesh, _ in scene.targets(shapes) for model, _ in scene.targets(mesh)):
                    siblings = {name_of(own): own for own in scene.parts(shapes, "Deformer")}
                    scene.disconnect(group.element, key, _SHAPE_KEY)
                    scene.connect(group.element, siblings.get(mirrored_name(name_of(key), siblings), key), _SHAPE_KEY)

    def _listed(self) -> list[Element]:
        """Older programs go by a list of takes beside the stacks."""
        return [take for takes in self.scene.root.all("Takes") for take in takes.all("Take") if take[0] == self.name]

    def _set_range(self, first: float, last: float) -> None:
        old, start, new = (round(time * self.scene.ticks) for time in (self.range[1], first, last))
        self.range = [first, last]
        for name in ("Local", "Reference"):
            set_property(self.stack, f"{name}Start", _A_TIME, "L", start)
            set_property(self.stack, f"{name}Stop", _A_TIME, "L", new)
            for take in self._listed():
                take.put(f"{name}Time", "LL", start, new)
        if properties(self.scene.settings).get("TimeSpanStop") == [old]:
            set_property(self.scene.settings, "TimeSpanStop", _A_TIME, "L", new)

    @staticmethod
    def new(name: str, owner: Nodes) -> "AnimationStack":
        listed = Element.of("Take", "S", name)
        listed.put("FileName", "S", name.replace(" ", "_") + ".tak")
        takes = owner.scene.root.child("Takes")
        takes.put("Current", "S", takes.get("Current") or name)
        takes.children.append(listed)
        return AnimationStack(owner.scene.add("AnimationStack", name), owner)

    def remove(self) -> None:
        scene, listed = self.scene, self._listed()
        groups = [group for layer in self.layers for group in scene.parts(layer, "AnimationCurveNode")]
        keyed = [curve for group in groups for curve in scene.parts(group, "AnimationCurve")]
        scene.remove([self.stack, *self.layers, *groups])
        scene.remove([curve for curve in keyed if not scene.targets(curve)])
        for takes in scene.root.all("Takes"):
            takes.children = [child for child in takes.children if child not in listed]
            if takes.get("Current") == self.name:
                takes.put("Current", "S", "")
        for document in (document for section in scene.root.all("Documents") for document in section.all("Document")):
            if properties(document).get("ActiveAnimStackName") == [self.name]:
                set_property(document, "ActiveAnimStackName", ("KString", "", ""), "S", "")
