"""The pose in which a character was skinned, and its skin in that pose. Matrices are in the file's world."""

import numpy as np

from ...anatomy.skin import Skin
from ...maths import quat
from ...maths.surfaces import Surface
from ...maths.vectors import Array, cross, length
from .asset import Asset, Binding, Mesh, blended, moved, parents_first
from .rigs import Rig

_SAME_SIZE = 1.25  # ratio
_SAME_WAY_UP = np.radians(50)
_POINTS = 12_000  # on the whole character
_LARGEST_AREA = 3  # times the square of the bones' extent: a vehicle or a huge prop must not take all the points


def _sizes(matrices: Array) -> Array:
    return np.asarray(np.cbrt(np.linalg.det(matrices[..., :3, :3])))


def _mesh_space(asset: Asset, rig: Rig, binding: Binding, top: int, world: Array) -> Array:
    """Where a skin's meshes lay when they were bound. Exporters differ, and the nodes may have been posed since."""
    posed = world[binding.joints[top]] @ binding.inverse_binds[top]
    own_nodes = [mesh.node for mesh in asset.meshes() if mesh.binding is binding]
    best, least = posed, np.inf
    for space in (np.eye(4), *world[own_nodes[:1]], world[asset.parents[binding.joints[top]]], world[rig.holder]):
        if not 1 / _SAME_SIZE < _sizes(space) / _sizes(posed) < _SAME_SIZE:
            continue
        turn = quat.decompose(np.linalg.solve(space, posed)[:3, :3])[0]
        shift = float(length((space - posed)[:3, 3]))
        if quat.angle(turn, quat.IDENTITY) < _SAME_WAY_UP and shift < least:
            best, least = space, shift
    return np.asarray(best)


def _bound(asset: Asset, rig: Rig, world: Array) -> dict[int, Array]:
    """The largest skin that has a mesh has the say."""
    used = {mesh.binding for mesh in asset.meshes()}
    order = {node: place for place, node in enumerate(rig.nodes)}
    found: dict[int, Array] = {}
    for binding in sorted(asset.bindings, key=lambda binding: (binding not in used, -len(binding.joints))):
        sizes = _sizes(binding.inverse_binds) * _sizes(world[binding.joints])
        own = [place for place, node in enumerate(binding.joints) if node in order and abs(sizes[place]) > 1e-12]
        if not own:
            continue
        top = min(own, key=lambda place: order[binding.joints[place]])
        if (known := found.get(binding.joints[top])) is None:
            space = _mesh_space(asset, rig, binding, top, world)
        else:
            space = known @ binding.inverse_binds[top]
        for place in own:
            found.setdefault(binding.joints[place], space @ np.linalg.inv(binding.inverse_binds[place]))
    return found


def rest_world(asset: Asset, rig: Rig) -> Array:
    """As `Asset.world`, with the joints as they were bound."""
    world = asset.world()
    bound = _bound(asset, rig, world)
    local = asset.pose.matrices()
    rest = world.copy()
    for node in parents_first(asset.parents):
        rest[node] = bound[node] if node in bound else rest[asset.parents[node]] @ local[node]

    def extent(matrices: Array) -> float:
        nodes = list(rig.nodes)
        return float(np.median(length(matrices[nodes, :3, 3] - matrices[[asset.parents[n] for n in nodes], :3, 3])))

    # A skin without its matrices puts every joint at the origin.
    return rest if extent(world) / _SAME_SIZE**2 <= extent(rest) <= extent(world) * _SAME_SIZE**2 else world


def parent_joint(asset: Asset, rig: Rig, node: int) -> int | None:
    """The joint that a node hangs from, or is."""
    return next((above for above in reversed(asset.lineage(node)) if above in rig.nodes), None)


def meshes_of(asset: Asset, rig: Rig) -> list[Mesh]:
    def is_own(mesh: Mesh) -> bool:
        if mesh.binding:
            return not set(mesh.binding.joints).isdisjoint(rig.nodes)
        return parent_joint(asset, rig, mesh.node) is not None

    return [mesh for mesh in asset.meshes() if len(mesh.vertices) and is_own(mesh)]


def vertices_at_rest(mesh: Mesh, rest: Array) -> Array:
    if mesh.binding is None:
        return moved(mesh.vertices, rest[mesh.node])
    return moved(mesh.vertices, blended(mesh, rest[mesh.binding.joints] @ mesh.binding.inverse_binds))


def _main_nodes(asset: Asset, rig: Rig, mesh: Mesh, vertices: Array) -> Array:
    """The node that each of these vertices mostly follows."""
    if mesh.binding is None:
        return np.full(len(vertices), parent_joint(asset, rig, mesh.node))
    return np.asarray(np.array(mesh.binding.joints)[mesh.joints[vertices, mesh.weights[vertices].argmax(axis=1)]])


def skin(asset: Asset, rig: Rig, names: tuple[str, ...], heads: Array, placed: dict[Mesh, Array]) -> Skin | None:
    """`heads` are the joints, (joints, 3), and `placed` has the meshes' vertices in the same space."""
    surfaces = {}
    for mesh, vertices in placed.items():
        a, b, c = vertices[mesh.triangles.T]
        if (areas := length(cross(b - a, c - a)) / 2).sum() > 0:
            surfaces[mesh] = Surface(vertices, mesh.triangles, areas)
    if not surfaces:
        return None
    largest = _LARGEST_AREA * np.ptp(heads, axis=0).max() ** 2 or 1.0
    totals = np.minimum([surface.areas.sum() for surface in surfaces.values()], largest)
    counts = np.maximum(np.round(_POINTS * totals / totals.sum()), 1).astype(int)
    joint_of = np.full(len(asset.parents) + 1, -1)
    joint_of[list(rig.nodes)] = range(len(rig.nodes))
    points, bones = [], []
    for (mesh, surface), count in zip(surfaces.items(), counts, strict=True):
        spread, nearest = surface.spread(count)
        points.append(spread)
        bones.append(joint_of[_main_nodes(asset, rig, mesh, nearest)])
    rigid = np.repeat([mesh.binding is None for mesh in surfaces], counts)
    own = np.concatenate(bones) >= 0
    parents = tuple(joint_of[[asset.parents[node] for node in rig.nodes]].tolist())
    meshes = np.repeat([asset.names[mesh.node] for mesh in surfaces], counts)
    return Skin(names, parents, heads, np.concatenate(points)[own], np.concatenate(bones)[own], rigid[own], meshes[own])
