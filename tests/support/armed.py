"""How deep a file's props go into another of its meshes, by SciPy's convex hull of that."""

import numpy as np
from scipy.spatial import ConvexHull

from motion_style.core.formats import asset_files

KNIGHT = "game-assets/kaykit-Knight.glb"
SWORD_AND_SHIELD = ("1H_Sword", "Round_Shield")


def _in_world(asset, clip, name, times):
    matrices = clip.poses(asset.lineage(asset.names.index(name)), times).matrices()
    world = matrices[:, 0]
    for link in matrices.swapaxes(0, 1)[1:]:
        world = world @ link
    return world


def surface(asset, name):
    """Its vertices, and points along its edges."""
    mesh = next(mesh for mesh in asset.meshes() if asset.names[mesh.node] == name)
    starts, ends = mesh.vertices[mesh.triangles[:, :2].T]
    long = np.linalg.norm(ends - starts, axis=1) > 0.1 * np.ptp(mesh.vertices, axis=0).max()
    along = [starts[long] + share * (ends - starts)[long] for share in np.linspace(0.1, 0.9, 9)]
    return np.unique(np.concatenate([mesh.vertices, *along]).round(3), axis=0)


def depths(path, props=SWORD_AND_SHIELD, into="Knight_Helmet", only=None):
    """For each clip, the metres by which each prop is deepest in it, and last those by which any is under the floor."""
    asset, found = asset_files.read(path), {}
    planes = ConvexHull(surface(asset, into)).equations
    points = {name: np.insert(surface(asset, name), 3, 1, axis=1) for name in props}
    for clip in (clip for clip in asset.clips if only in (None, clip.name)):
        start, end = clip.span()
        times = np.linspace(start, end, round(30 * (end - start)) + 1)
        from_world = np.linalg.inv(_in_world(asset, clip, into, times))
        inside, sunk = [], []
        for name, own in points.items():
            world = _in_world(asset, clip, name, times)
            inside.append(max(-(own @ (planes @ move).T).max(axis=1).min() for move in from_world @ world))
            sunk.append(-(own @ world[:, 1].T).min())
        found[clip.name] = np.maximum([*inside, max(sunk)], 0)
    return found
