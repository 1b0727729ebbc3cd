"""Which nodes of a file make up a character's skeleton."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...errors import MotionError, suggestion
from ...maths.vectors import Array
from ..text import MAX_JOINTS
from .asset import Asset, Clip

UNNAMED = "Armature"  # as Blender calls a skeleton that hangs from nothing
_FEWEST_JOINTS = 8  # of a rig beside another: fewer are that one's helpers
_EVEN = 1e-3


@dataclass(frozen=True)
class Rig:
    name: str
    nodes: tuple[int, ...]  # parents first
    holder: int  # the node that stands still above them all, or -1


def is_even(scale: Array) -> bool:
    """Whether a scale, (3,), is the same along every axis, signs aside."""
    sizes = np.abs(scale)
    return bool(sizes.min() > 0 and np.ptp(sizes) < _EVEN * sizes.max())


def _animated(asset: Asset) -> set[int]:
    """Exporters also key what never moves."""
    found = set[int]()
    for clip in asset.clips:
        nodes = sorted(clip.posed_nodes() - asset.bones - found)
        found |= {node for node, track in clip.tracks() if node in nodes and track.varies}
        first = clip.poses(nodes, np.array(clip.span()[:1])).matrices()[0]
        usual = asset.pose.of(nodes).matrices()
        found |= {node for node, a, b in zip(nodes, first, usual, strict=True) if not np.allclose(a, b, 1e-4, 1e-5)}
    return found


def _seeds(asset: Asset) -> set[int]:
    """The file's joints. One without any has a skeleton of plain nodes, whose parts may be meshes."""
    if asset.bones:
        return asset.bones
    posed = {node for clip in asset.clips for node in clip.posed_nodes()} | asset.added
    holding = {asset.parents[node] for node in range(len(asset.parents))}
    # A skeleton's top has siblings under an unanimated parent, or has children itself.
    return {node for node in asset.below(posed) if node in posed or node in holding or node not in asset.things}


def _groups(asset: Asset, seeds: set[int]) -> list[set[int]]:
    """Joints that hang together, or that share a skin."""
    top_of = {node: next(above for above in asset.lineage(node) if above in seeds) for node in seeds}
    group_of = {top: top for top in top_of.values()}

    def join(tops: Iterable[int]) -> None:
        merged = {group_of[top] for top in tops}
        group_of.update({top: min(merged) for top, group in group_of.items() if group in merged})

    skinned = {id(mesh.binding) for mesh in asset.meshes()} if len(group_of) > 1 else set()
    for binding in asset.bindings:
        if id(binding) in skinned:
            join(top_of[node] for node in binding.joints if node in top_of)
    sizes = Counter(group_of[top] for top in top_of.values())
    for top in list(group_of):
        siblings = [other for other in group_of if asset.parents[other] == asset.parents[top]]
        is_a_thing = not asset.bones and (top in asset.things or asset.parents[top] < 0)
        if sizes[group_of[top]] < _FEWEST_JOINTS and not is_a_thing:
            join([top, max(siblings, key=lambda other: sizes[group_of[other]])])
    return [{node for node in seeds if group_of[top_of[node]] == group} for group in sorted(set(group_of.values()))]


def _rig(asset: Asset, joints: set[int], others: set[int], animated: set[int]) -> Rig:
    """Nodes above the joints are joints too, from the first on that moves this character alone."""
    lineages = [asset.lineage(node) for node in joints]
    shared = set.intersection(*map(set, lineages)) - joints
    above = [node for node in lineages[0] if node in shared]
    of_others = {node for other in others for node in asset.lineage(other)}
    holders = []
    for node in above:
        if node not in of_others and (node in animated or not is_even(asset.pose.scales[node])):
            break
        holders.append(node)
    members = {node for line in lineages for node in line} - set(holders)
    if len(members) > MAX_JOINTS:
        raise MotionError(f"A skeleton passes the limit of {MAX_JOINTS} joints. Export one character at a time.")
    nodes = tuple(node for node in asset.below(members) if node in members)
    if above and above[-1] not in of_others:
        name = asset.names[above[-1]]
    else:
        name = asset.names[nodes[0]] if others else UNNAMED
    return Rig(name or UNNAMED, nodes, holders[-1] if holders else -1)


def unique(names: Iterable[str]) -> list[str]:
    """Numbered as Blender does, from the second of a name on."""
    found: dict[str, None] = {}
    counts = Counter[str]()
    for name in names:
        free = name
        while free in found:
            counts[name] += 1
            free = f"{name}.{counts[name]:03}"
        found[free] = None
    return list(found)


def find(asset: Asset) -> list[Rig]:
    seeds = _seeds(asset)
    if len(seeds) > 2 * MAX_JOINTS:
        raise MotionError(f"The file passes the limit of {2 * MAX_JOINTS} joints. Export one character at a time.")
    groups = [group for group in _groups(asset, seeds) if asset.bones or len(group) > 2]
    if not groups:
        raise MotionError("The file holds no armature. Export the character with its skeleton.")
    animated = _animated(asset)
    everyone = set().union(*groups)
    rigs = [_rig(asset, group, everyone - group, animated) for group in groups]
    names = unique(rig.name for rig in rigs)
    return [Rig(name, rig.nodes, rig.holder) for name, rig in zip(names, rigs, strict=True)]


def clips_of(asset: Asset, rig: Rig) -> list[Clip]:
    return [clip for clip in asset.clips if not clip.posed_nodes().isdisjoint(rig.nodes)]


def choose(asset: Asset, rigs: list[Rig], name: str | None, action: str | None = None) -> Rig:
    """The one of that name, or else the largest that plays the action, or any."""
    if name is None:

        def fitness(rig: Rig) -> tuple[bool, bool, int]:
            clips = clips_of(asset, rig)
            return any(clip.name == action for clip in clips), bool(clips), len(rig.nodes)

        return max(rigs, key=fitness)
    named = [rig for rig in rigs if rig.name == name]
    by_node = [rig for rig in rigs if name in (UNNAMED, *(asset.names[node] for node in asset.lineage(rig.nodes[0])))]
    if not named and len(by_node) != 1:
        raise MotionError(f"There is no armature '{name}'. {suggestion(name, [rig.name for rig in rigs])}")
    return (named or by_node)[0]


def clip_named(clips: list[Clip], rig: Rig, name: str) -> Clip:
    """Also by the names that Blender gives a take: "Armature|Walk|Layer0", "Walk_Armature" and "Walk.001"."""
    names = unique(clip.name for clip in clips)
    if name in names:
        return clips[names.index(name)]
    bare = re.sub(r"\.\d{3}$", "", name).removesuffix(f"_{rig.name}")
    matches = [clip for clip in clips if f"|{clip.name}|" in f"|{bare}|" or f"|{bare}|" in f"|{clip.name}|"]
    if len(matches) != 1:
        raise MotionError(f"There is no single action '{name}'. {suggestion(name, names)}")
    return matches[0]
