"""Moving a mesh's vertices with its bones to another build, and back.

Only places are changed, so paint, weights and all else that the artist does to a child's mesh stay. Where each vertex
came from is kept in hidden attributes, which Blender carries through any edit of the topology.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.anatomy import proportions
from ...core.maths.vectors import Array, length
from ...core.notes import Kind, Note
from ..data import current, stored
from ..history import body_copies
from ..history.bone_stretch import Stretch
from ..history.rest_pose import RestPose
from ..rig import placement

_ATTRIBUTES = tuple(f".motion_style_{name}" for name in ("adult", "child", "x", "y", "z"))
_SCULPTED = 1e-3  # of the mesh's extent

BoneMaps = dict[str, Array]  # for each bone, the (4, 4) map of the armature's space that takes its skin along


@dataclass(frozen=True, eq=False)
class _Mapping:
    """Near each vertex, a point p of the adult's mesh lies at child + linear · (p − adult) on the child's."""

    adult: Array  # (vertices, 3)
    child: Array  # (vertices, 3)
    linear: Array  # (vertices, 3, 3)

    def to_child(self, points: Array) -> Array:
        return np.asarray(self.child + np.einsum("vij,vj->vi", self.linear, points - self.adult))

    def to_adult(self, points: Array) -> Array:
        return np.asarray(self.adult + np.linalg.solve(self.linear, (points - self.child)[..., None])[..., 0])


def stretched(rig: Object, adult: RestPose, stretches: dict[str, Stretch]) -> tuple[RestPose, BoneMaps]:
    """Where these stretches put the adult's bones, and how they take the skin along."""
    index = {name: number for number, name in enumerate(adult.names)}
    ends, maps = adult.ends.copy(), {}
    for number, name in enumerate(adult.names if stretches else ()):
        head, tail = adult.ends[number]
        if parent := current.bones(rig)[name].parent:
            above = index[parent.name]
            ends[number, 0] = ends[above, 0] + stretches[parent.name].along * (head - adult.ends[above, 0])
        ends[number, 1] = ends[number, 0] + stretches[name].along * (tail - head)
        maps[name] = np.eye(4)
        maps[name][:3, :3] = stretches[name].skin_map
        maps[name][:3, 3] = ends[number, 0] - stretches[name].skin_map @ head
    return RestPose(adult.names, ends), maps


def points_of(items: Any, name: str = "co") -> Array:
    flat = np.empty(3 * len(items), np.float32)
    items.foreach_get(name, flat)
    return flat.reshape(-1, 3).astype(float)


def _set_points(items: Any, points: Array, name: str = "co") -> None:
    items.foreach_set(name, points.astype(np.float32).ravel())


def _point_lists(mesh: Any) -> list[Any]:
    return [mesh.vertices, *(block.data for block in (mesh.shape_keys.key_blocks if mesh.shape_keys else ()))]


def _is_of_version_1(mesh: Any) -> bool:
    return "fingerprint" in stored.get(mesh, "reshaped", {})


def was_reshaped(obj: Object) -> bool:
    """False for a mesh that was made on the child."""
    mesh: Any = obj.data
    return _ATTRIBUTES[0] in mesh.attributes or body_copies.original_of(mesh) is not None


def _vertex_maps(obj: Object, rig: Object, maps: BoneMaps) -> Array:
    """In the mesh's own space, (vertices, 4, 4)."""
    mesh: Any = obj.data
    into_rig = placement.at_rest_in(obj, rig)
    if bone := placement.bone_above(obj, rig):
        # It grows about its origin, which `attachments` moves. Version 1 grew it about the bone's tail.
        centre = np.array(current.bones(rig)[bone].tail_local) if _is_of_version_1(mesh) else into_rig[:3, 3]
        about_centre = maps[bone].copy()
        about_centre[:3, 3] = centre - about_centre[:3, :3] @ centre
        blended = np.tile(about_centre, (len(mesh.vertices), 1, 1))
    else:
        table = np.array([maps.get(group.name, np.zeros((4, 4))) for group in obj.vertex_groups]).reshape(-1, 4, 4)
        links = [(v.index, g.group, g.weight) for v in mesh.vertices for g in v.groups if g.group < len(table)]
        vertices, groups, weights = np.reshape(links, (-1, 3)).T
        blended = np.tile(1e-9 * np.eye(4), (len(mesh.vertices), 1, 1))
        np.add.at(blended, vertices.astype(int), weights[:, None, None] * table[groups.astype(int)])
        blended /= blended[:, 3:, 3:]
    return np.asarray(np.linalg.pinv(into_rig) @ blended @ into_rig)


def similarity(source: Array, target: Array) -> tuple[Array, Array]:
    """The turn with uniform scale, (3, 3), and the shift that take most of the source points to their targets."""
    misses = length(source - target)
    if len(source) < 3 or (misses == 0).mean() > 0.1:
        return np.eye(3), np.zeros(3)
    used = np.ones(len(source), bool)
    for _ in range(4):  # each round leaves out the half that fits worst, which may have been modelled on
        ours, theirs = source[used] - source[used].mean(axis=0), target[used] - target[used].mean(axis=0)
        u, sizes, vt = np.linalg.svd(theirs.T @ ours)
        signs = np.array([1, 1, np.linalg.det(u @ vt)])
        linear = (u * signs) @ vt * max((sizes * signs).sum(), 1e-12) / max((ours**2).sum(), 1e-12)
        shift = target[used].mean(axis=0) - linear @ source[used].mean(axis=0)
        misses = length(source @ linear.T + shift - target)
        used = misses <= np.median(misses)
    exact = np.median(misses) < 1e-5 * np.abs(target).max()
    return (linear, shift) if exact else (np.eye(3), np.zeros(3))


def _by_weights(obj: Object, rig: Object, maps: BoneMaps) -> _Mapping:
    mesh: Any = obj.data
    own, child = _vertex_maps(obj, rig, maps), points_of(mesh.vertices)
    adult = np.linalg.solve(own[:, :3, :3], (child - own[:, :3, 3])[..., None])[..., 0]
    return _Mapping(adult, child, own[:, :3, :3])


def _as_kept(obj: Object, rig: Object, maps: BoneMaps) -> _Mapping:
    """What was made on the child, and so has no record, goes back by its weights."""
    mesh: Any = obj.data
    if not all(name in mesh.attributes for name in _ATTRIBUTES):
        return _by_weights(obj, rig, maps)
    adult, child, *columns = (points_of(mesh.attributes[name].data, "vector") for name in _ATTRIBUTES)
    linear = np.stack(columns, axis=-1)
    kept = np.abs(np.linalg.det(linear)) > 1e-6
    # Applying the object's scale or rotation moves the vertices, and not their attributes.
    moved, shift = similarity(child[kept], points_of(mesh.vertices)[kept])
    adult, child, linear = adult @ moved.T + shift, child @ moved.T + shift, moved @ linear @ np.linalg.inv(moved)
    if not kept.all():
        guessed = _by_weights(obj, rig, maps)
        adult[~kept], child[~kept], linear[~kept] = guessed.adult[~kept], guessed.child[~kept], guessed.linear[~kept]
    return _Mapping(adult, child, linear)


def adult_vertices(obj: Object, rig: Object, maps: BoneMaps) -> Array:
    """Where `to_adult` would put a child's vertices, (vertices, 3)."""
    mesh: Any = obj.data
    present = points_of(mesh.vertices)
    adult, child = (mesh.attributes.get(name) for name in _ATTRIBUTES[:2])
    if adult and child and np.array_equal(present, points_of(child.data, "vector")):
        return points_of(adult.data, "vector")
    return _as_kept(obj, rig, maps).to_adult(present)


def adult_shapes(obj: Object, rig: Object, maps: BoneMaps) -> list[Array]:
    """The vertices and then each shape key, as the adult has them."""
    shapes = [points_of(items) for items in _point_lists(obj.data)]
    return list(map(_as_kept(obj, rig, maps).to_adult, shapes)) if maps and len(shapes[0]) else shapes


def _from_version_1(obj: Object, mapping: _Mapping) -> tuple[_Mapping, list[Note]]:
    """Version 1 kept no attributes. The original knows the places better than the weights do, if it has them all."""
    mesh: Any = obj.data
    original = body_copies.original_of(mesh)
    stored.put(mesh, "reshaped", {"from": original})
    if original is None or len(original.vertices) != len(mesh.vertices):
        return mapping, []
    first = points_of(original.vertices)
    moved, shift = similarity(first, mapping.adult)
    if np.abs(moved - np.eye(3)).max() > 1e-4:
        first = first @ moved.T + shift
    notes = []
    if np.abs(first - mapping.adult).max(initial=0) > _SCULPTED * np.abs(first).max(initial=0):
        kept = body_copies.copy_of(mesh)
        kept.name, kept.use_fake_user = f"{original.name[:50]} (edited)", True
        stored.put(kept, "reshaped", None)
        notes.append(Note(Kind.KEPT, f"The child's mesh had been modelled on. That version is kept as '{kept.name}'."))
    return _Mapping(first, mapping.child, mapping.linear), notes


def forget_adult(mesh: Any) -> None:
    for name in _ATTRIBUTES:
        if name in mesh.attributes:
            mesh.attributes.remove(mesh.attributes[name])


def to_adult(obj: Object, rig: Object, maps: BoneMaps) -> list[Note]:
    """`maps` are those that gave the present build."""
    mesh, notes = body_copies.single_user(obj), list[Note]()
    mapping = _as_kept(obj, rig, maps)
    if _is_of_version_1(mesh):
        mapping, notes = _from_version_1(obj, mapping)
    for items in _point_lists(mesh):
        _set_points(items, mapping.to_adult(points_of(items)))
    forget_adult(mesh)
    mesh.update()
    return notes


def _hair_lift(obj: Object, rig: Object, maps: BoneMaps, heads: Array, points: Array) -> Array:
    """In the mesh's own space, (vertices, 3)."""
    mesh: Any = obj.data
    into_rig = placement.at_rest_in(obj, rig)
    linear = np.array(list(maps.values()))[:, :3, :3]
    factors = np.cbrt(np.linalg.det(linear))
    grown, lift = proportions.hanging_lift(points @ into_rig[:3, :3].T + into_rig[:3, 3], heads, factors)
    names = {name for name, is_grown in zip(maps, grown, strict=True) if is_grown}
    shares = np.full(len(points), float(placement.bone_above(obj, rig) in names))
    groups = {group.index: group.name in names for group in obj.vertex_groups if group.name in maps}
    for index in np.flatnonzero(lift.any(axis=1)) if any(groups.values()) and not shares.any() else ():
        links = [(own.weight, groups[own.group]) for own in mesh.vertices[index].groups if own.group in groups]
        shares[index] = sum(weight for weight, counts in links if counts) / max(sum(own[0] for own in links), 1e-9)
    return np.asarray(shares[:, None] * lift @ np.linalg.pinv(into_rig[:3, :3]).T)


def to_child(obj: Object, rig: Object, maps: BoneMaps, heads: Array) -> None:
    """`heads` are the adult's bones', (bones, 3), in the order of the maps."""
    mesh: Any = obj.data
    own, adult = _vertex_maps(obj, rig, maps), points_of(mesh.vertices)
    child = np.einsum("vij,vj->vi", own[:, :3, :3], adult) + own[:, :3, 3] + _hair_lift(obj, rig, maps, heads, adult)
    mapping = _Mapping(adult, child, own[:, :3, :3])
    for items in _point_lists(mesh):
        _set_points(items, mapping.to_child(points_of(items)))
    columns = np.moveaxis(mapping.linear, -1, 0)
    for name, values in zip(_ATTRIBUTES, (mapping.adult, mapping.child, *columns), strict=True):
        attribute = mesh.attributes.get(name) or mesh.attributes.new(name, "FLOAT_VECTOR", "POINT")
        _set_points(attribute.data, values, "vector")
    mesh.update()
