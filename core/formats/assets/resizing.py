"""Giving a character in a file another size and build: in its offsets and vertices, and not in a scale on its root."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...anatomy import proportions
from ...anatomy.hand.props import placed, props_of
from ...clip.kinematics import placement, positions
from ...clip.skeleton import Build
from ...maths import quat
from ...maths.vectors import Array
from .asset import Binding, Clip, Mesh, Poses, Rewrite, blended, moved
from .character import Character


def _about(linear: Array, old: Array, new: Array) -> Array:
    """The maps, (..., 4, 4), that take points `old` to `new`, and what lies around them by `linear`."""
    maps = np.zeros((*linear.shape[:-2], 4, 4))
    maps[..., :3, :3] = linear
    maps[..., :3, 3] = new - (linear @ old[..., None])[..., 0]
    maps[..., 3, 3] = 1
    return maps


def _seen_from(frames: Array, linear: Array) -> Array:
    """A linear map of the world in the axes of these frames, (..., 4, 4). A frame of no size gets its mean factor."""
    axes = frames[..., :3, :3]
    is_flat = np.abs(np.linalg.det(axes)) <= 1e-9 * np.abs(axes).max(axis=(-2, -1)) ** 3
    axes = np.where(is_flat[..., None, None], np.eye(3), axes)
    return np.asarray(np.linalg.solve(axes, linear @ axes))


class SeparateProp(NamedTuple):
    mesh: Mesh
    joint: int  # a node
    node: int  # the one by which it hangs from that, or its own if it is skinned
    grip: Array  # (3,): where it is held, in the joint's space


def separate_props(character: Character) -> Iterator[SeparateProp]:
    asset, motion = character.asset, character.standard
    for prop in (prop for prop in props_of(motion) if prop.is_separate):
        held = placed(motion, prop)
        joint = character.rig.nodes[held.joint - 1]
        grip = placement(motion.at_rest(), held.joint).point(held.grip)[0] / motion.setup.unit
        grip = np.linalg.solve(character.folding.to_metres @ character.rest[joint], np.append(grip, 1))[:3]
        for mesh in (mesh for mesh in character.meshes if asset.names[mesh.node] == prop.name):
            line = asset.lineage(mesh.node)
            if mesh.binding and joint in mesh.binding.joints:
                yield SeparateProp(mesh, joint, mesh.node, grip)
            elif joint in line[:-1] and (node := line[line.index(joint) + 1]) not in character.rig.nodes:
                yield SeparateProp(mesh, joint, node, grip)


class _Resizing:
    """Each node has a linear map of the file's world, `skin_maps`, for what it carries. Arrays are (nodes + 1, ...)."""

    def __init__(
        self, character: Character, size: float, build: Build, props: float = 1.0, backwards: bool = False
    ) -> None:
        self.character, self.asset, self.size, self.backwards = character, character.asset, size, backwards
        self.joints = list(character.rig.nodes)
        self.rest = character.rest
        count = len(self.rest)
        self.skin_maps = np.tile(np.eye(3), (count, 1, 1))
        self.along = np.ones(count)  # the factor on the offsets of a joint's child joints
        self.along[[character.rig.holder, *self.joints]] = size
        self.skin_maps[self.joints] *= size
        adult = character.standard
        if build != Build():
            own = slice(1, len(self.joints) + 1)
            axes = quat.to_matrix(self.asset.to_z_up)
            self.along[self.joints] *= proportions.lengths(adult.skeleton, build)[own] ** (-1 if backwards else 1)
            stretches = proportions.skin_maps(adult.skeleton, build, positions(adult.at_rest())[0])
            stretches = np.linalg.inv(stretches) if backwards else stretches
            self.skin_maps[self.joints] = size * axes.T @ stretches[own] @ axes

        self.offsets = np.tile(np.eye(3), (count, 1, 1))  # the map on each node's offset, in its parent's axes
        self.scales = np.ones(count)
        self.offsets[self.joints] *= self.along[[self.asset.parents[node] for node in self.joints], None, None]
        self.riders = self._follow_riders()
        self.shifts = np.zeros((count, 3))  # added to each node's offset, after its map
        self.prop_growth, self.props = props, list(separate_props(character)) if props != 1 else []
        for node, grip in {own.node: own.grip for own in self.props if not own.mesh.binding}.items():
            self.shifts[node] = (1 - props) * self.offsets[node] @ grip
            self.offsets[node] *= props
            self.scales[node] *= props

    def _follow_riders(self) -> list[int]:
        """Sockets, end markers and rigid parts go with the skin of the joint that they hang from."""
        meshes = self.character.meshes
        skinned = {mesh.node for mesh in meshes if mesh.binding}
        packed = {mesh.node for mesh in meshes if not mesh.binding and not mesh.move}
        others = {node for rig in self.character.rigs for node in rig.nodes}
        carrying, riders = set(self.joints), []
        for node in self.asset.below(set(self.joints)):
            parent = self.asset.parents[node]
            if node in others or node in skinned or parent not in carrying:
                continue
            riders.append(node)
            self.offsets[node] = _seen_from(self.rest[parent], self.skin_maps[parent])
            if node in packed:  # its vertices cannot be changed, so its own scale does it, also for all below it
                self.scales[node] = np.cbrt(np.linalg.det(self.skin_maps[parent]))
            else:
                self.skin_maps[node] = self.skin_maps[parent]
                carrying.add(node)
        return riders

    def poses(self, poses: Poses) -> Poses:
        """Those of the joints and then the riders, on the new body."""
        nodes = self.joints + self.riders
        translations = (self.offsets[nodes] @ poses.translations[..., None])[..., 0] + self.shifts[nodes]
        joints = range(len(self.joints))
        placed = self.character.folding.scaled_tops(replace(poses, translations=translations).of(joints), self.size)
        translations[..., joints, :] = placed.translations
        return Poses(translations, poses.rotations, poses.scales * self.scales[nodes, None])

    def _shifts(self) -> Array:
        """How far each joint moves at rest, (nodes + 1, 3)."""
        folding, heads = self.character.folding, self.rest[:, :3, 3]
        origin = np.linalg.solve(folding.to_metres[:3, :3], folding.origin)
        shifts = np.zeros_like(heads)
        for node, is_top in zip(self.joints, folding.tops, strict=True):
            parent = self.asset.parents[node]
            start = origin if is_top else heads[parent]
            shifts[node] = shifts[parent] + (self.along[parent] - 1) * (heads[node] - start)
        return shifts

    def _hair_lift(self, mesh: Mesh, carriers: Array, into_world: Array) -> Array:
        """In the mesh's own space, (vertices, 3). `carriers` are each vertex's nodes, (vertices, influences)."""
        heads, factors = self.rest[self.joints, :3, 3], self.along[self.joints] / self.size
        grown, lift = proportions.hanging_lift(moved(mesh.vertices, into_world), heads, factors, self.backwards)
        weights = mesh.weights if mesh.binding else np.ones(carriers.shape)
        shares = (np.isin(carriers, np.array(self.joints)[grown]) * weights).sum(axis=1) / weights.sum(axis=1).clip(
            1e-9
        )
        return np.asarray(self.size * shares[:, None] * lift @ np.linalg.pinv(into_world[:3, :3]).T)

    def _reshape_skin(self, binding: Binding, meshes: list[Mesh], shifts: Array) -> None:
        joints, old = binding.joints, binding.inverse_binds
        in_joints = _about(_seen_from(self.rest[joints], self.skin_maps[joints]), np.zeros(3), np.zeros(3))
        if not all(mesh.move for mesh in meshes):  # the same change, made while the skin is drawn
            self.asset.rebind(binding, in_joints @ old)
            return
        new = old.copy()
        new[:, :3, 3] -= (np.linalg.pinv(self.rest[joints, :3, :3]) @ shifts[joints, :, None])[..., 0]
        maps = np.linalg.pinv(new) @ in_joints @ old
        for mesh in meshes:
            assert mesh.move
            # The blend of the ways back is not the way back of the blend.
            own = np.linalg.pinv(blended(mesh, np.linalg.pinv(maps))) if self.backwards else blended(mesh, maps)
            own[:, :3, 3] += self._hair_lift(mesh, np.array(joints)[mesh.joints], self.rest[joints[0]] @ old[0])
            mesh.move(own)
        self.asset.rebind(binding, new)

    def reshape_meshes(self) -> None:
        meshes, shifts = self.character.meshes, self._shifts()
        for binding in self.asset.bindings:
            if not set(binding.joints).isdisjoint(self.joints):
                self._reshape_skin(binding, [mesh for mesh in meshes if mesh.binding is binding], shifts)
        for mesh in meshes:
            if mesh.move and not mesh.binding:
                linear = _seen_from(self.rest[mesh.node], self.skin_maps[mesh.node])
                own = np.tile(_about(linear, np.zeros(3), np.zeros(3)), (len(mesh.vertices), 1, 1))
                carrier = max(
                    (node for node in self.asset.lineage(mesh.node) if node in self.joints),
                    key=self.joints.index,
                    default=-1,
                )
                own[:, :3, 3] += self._hair_lift(mesh, np.full((len(own), 1), carrier), self.rest[mesh.node])
                mesh.move(own)
        for mesh, joint, _, grip in self.props:
            if mesh.move and mesh.binding:
                grip = _seen_from(self.rest[joint], self.skin_maps[joint]) @ grip
                pivot = moved(grip[None], np.linalg.inv(mesh.binding.inverse_binds[mesh.binding.joints.index(joint)]))[
                    0
                ]
                mesh.move(np.tile(_about(self.prop_growth * np.eye(3), pivot, pivot), (len(mesh.vertices), 1, 1)))


def resize(character: Character, size: float, build: Build, rewritten: list[Clip], props: float = 1.0) -> None:
    """The skeleton, the meshes and every clip. In those that will be `rewritten` the joints are left to that.

    Separate props are enlarged against the hands by `props`.
    """
    _make(_Resizing(character, size, build, props), rewritten)


def undo_build(character: Character, build: Build) -> None:
    """Give the adult's proportions back to one that `resize` gave this build."""
    _make(_Resizing(character, 1.0, build, backwards=True), [])


def _make(change: _Resizing, rewritten: list[Clip]) -> None:
    character, asset = change.character, change.asset
    nodes = change.joints + change.riders
    rewrites = []
    for clip in asset.clips:
        posed = clip.posed_nodes() - set(character.written_nodes if clip in rewritten else ())
        if places := [place for place, node in enumerate(nodes) if node in posed]:
            times = character.frames(clip)
            poses = change.poses(clip.poses(nodes, times)).of(places)
            rewrites.append((clip, Rewrite(times, [nodes[place] for place in places], poses)))
    change.reshape_meshes()
    translations, rotations, scales = (np.array(part) for part in asset.pose.parts)
    translations[nodes], _, scales[nodes] = change.poses(asset.pose.of(nodes)).parts
    asset.set_pose(Poses(translations, rotations, scales))
    asset.resize_extras({node: float(np.cbrt(np.linalg.det(change.skin_maps[node]))) for node in nodes})
    for clip, rewrite in rewrites:
        clip.rewrite(rewrite)
