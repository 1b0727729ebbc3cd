"""Telling which build a file's character has been given since it was first read, as when a result has replaced it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from ...anatomy import proportions
from ...clip.kinematics import positions
from ...clip.skeleton import Build
from ...maths.vectors import Array, length
from . import rest_pose
from .asset import moved
from .character import Character
from .resizing import separate_props

_SAME_SKIN = 1e-3  # of the skeleton's extent
_FOR_EACH_JOINT = 4  # vertices


def _heads(character: Character) -> dict[str, Array]:
    """At rest, in the metres that the file states."""
    folding = character.folding
    return dict(zip(folding.skeleton.names[1:], folding.rest[folding.nodes, :3, 3], strict=True))


def _marked_vertices(character: Character) -> tuple[Array, Array, Array]:
    """Sockets, end markers and a few vertices of each joint, (vertices, 3), and their weights, (vertices, joints).

    The last is the node that each belongs to, (vertices,).
    """
    nodes = list(character.rig.nodes)
    parents = character.asset.parents
    unmoved = {node for rig in character.rigs for node in rig.nodes}
    unmoved |= {mesh.node for mesh in character.meshes if mesh.binding}
    sockets = [node for node, parent in enumerate(parents) if parent in nodes and node not in unmoved]
    points, weights = [character.rest[sockets, :3, 3]], [np.array(parents)[sockets, None] == nodes]
    owners = list(sockets)
    for mesh in character.meshes:
        if mesh.binding:
            movers, shares = np.array(mesh.binding.joints)[mesh.joints], mesh.weights
        elif mesh.move:
            shares = np.ones((len(mesh.vertices), 1))
            movers = np.full(shares.shape, rest_pose.parent_joint(character.asset, character.rig, mesh.node))
        else:
            continue
        main = np.where(shares.any(axis=1), movers[np.arange(len(movers)), shares.argmax(axis=1)], -1)
        groups = [own for node in nodes if len(own := np.flatnonzero(main == node))]
        spread = [own[np.linspace(0, len(own) - 1, _FOR_EACH_JOINT).astype(int)] for own in groups]
        chosen = np.unique(spread).astype(int)
        owners += [mesh.node] * len(chosen)
        weights.append(((movers[chosen, :, None] == nodes) * shares[chosen, :, None]).sum(axis=1))
        points.append(rest_pose.vertices_at_rest(mesh, character.rest)[chosen])
    all_weights = np.concatenate(weights)
    in_metres = moved(np.concatenate(points), character.folding.to_metres)
    return in_metres, all_weights / all_weights.sum(axis=1)[:, None], np.array(owners)


def marks_of(character: Character) -> dict[str, Any]:
    """Its joints and some of its skin, as JSON."""
    heads = {name: head.round(7).tolist() for name, head in _heads(character).items()}
    return {"heads": heads, "skin": _marked_vertices(character)[0].round(7).tolist()}


@dataclass(frozen=True, eq=False)
class Bones:
    """The lengths of the bones that a file's character shares with an adult, whose heads may be in any space."""

    character: Character
    parents: Array  # (bones,): the joint that each starts from
    in_file: Array  # (bones,)
    on_adult: Array

    @staticmethod
    def of(character: Character, adult: Mapping[str, Array]) -> "Bones":
        skeleton, heads = character.folding.skeleton, _heads(character)
        pairs = [(skeleton.names[joint], skeleton.parents[joint]) for joint in skeleton.bones()]
        pairs = [(name, parent) for name, parent in pairs if name in adult and skeleton.names[parent] in adult]
        in_file, on_adult = (
            length(np.reshape([own[name] - own[skeleton.names[parent]] for name, parent in pairs], (-1, 3)))
            for own in (heads, adult)
        )
        return Bones(character, np.array([parent for _, parent in pairs], int), in_file, on_adult)

    def _with(self, build: Build) -> Array:
        if build == Build():
            return self.on_adult
        return np.asarray(self.on_adult * proportions.lengths(self.character.standard.skeleton, build)[self.parents])

    def ratio(self, build: Build) -> float | None:
        """The file's lengths over the adult's with this build. None if there are no lengths to compare."""
        return (
            float(self.in_file.sum() / self._with(build).sum()) if self.in_file.any() and self.on_adult.any() else None
        )

    def misfit(self, build: Build) -> float:
        """How far all lengths together are from that ratio, as a share of the skeleton's extent."""
        if (ratio := self.ratio(build)) is None:
            return 0.0
        extent = length(np.ptp(list(_heads(self.character).values()), axis=0))
        return float(np.abs(ratio * self._with(build) - self.in_file).sum() / extent)


def build_since(character: Character, marks: Mapping[str, Any]) -> Build | None:
    """The one that takes the marks to where they are now, or None if there is none."""
    skeleton, heads = character.standard.skeleton, _heads(character)
    points, weights, owners = _marked_vertices(character)
    if skeleton.roles is None or len(points) != len(marks["skin"]):
        return None
    first = {name: np.array(head) for name, head in marks["heads"].items()}
    bones = Bones.of(character, first)
    now = np.array(list(heads.values()))
    then = np.array([first.get(name, head) for name, head in heads.items()])
    real = slice(1, len(now) + 1)
    all_heads = positions(character.standard.at_rest())[0]
    is_body = ~np.isin(
        owners, character.asset.below({own.node for own in separate_props(character)})
    )  # props keep their own size
    points, weights = points[is_body], weights[is_body]
    from_joints = np.reshape(marks["skin"], (-1, 1, 3))[is_body] - then

    def measures(build: Build) -> Array:
        maps = proportions.skin_maps(skeleton, build, all_heads)[real]
        skin = np.einsum("vj,jab,vjb->va", weights, maps, from_joints)
        return np.append(bones.on_adult * proportions.lengths(skeleton, build)[bones.parents], skin)

    # The measures are linear in each part of a build, and all grow with the size.
    adult = measures(Build())
    columns = np.column_stack([adult, *(measures(Build(**{part.name: 2.0})) - adult for part in fields(Build))])
    seen = np.append(bones.in_file, points - weights @ now)
    fit = np.linalg.lstsq(columns, seen, rcond=1e-6)[0]
    if fit[0] <= 0 or np.abs(columns @ fit - seen).max() > _SAME_SKIN * length(np.ptp(now, axis=0)):
        return None
    return Build(*(1 + fit[1:] / fit[0]).round(4).tolist())
