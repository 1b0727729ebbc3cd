"""Where the clips of a file meet, from its nodes' own matrices."""

from itertools import permutations

import numpy as np

from motion_style.core.anatomy.recognition import Corrections
from motion_style.core.formats import asset_files


def clip_paths(path):
    """By clip, each bone of the body in metres, (frames, bones, 3)."""
    character = asset_files.character_in(path, Corrections())
    asset, skeleton = character.asset, character.standard.skeleton
    joints = skeleton.subtree(skeleton.roles.hips) + [leg.end for leg in skeleton.roles.legs]
    joints = [joint for joint in joints if joint not in skeleton.virtual]
    nodes = [character.rig.nodes[joint - 1] for joint in joints]
    found = {}
    for clip in character.clips:
        local, world = clip.poses(range(len(asset.names)), character.frames(clip)).matrices(), {-1: np.eye(4)}
        for node in dict.fromkeys(above for own in nodes for above in asset.lineage(own)):
            world[node] = world[asset.parents[node]] @ local[:, node]
        points = np.stack([world[node][:, :3, 3] for node in nodes], axis=1)
        found[clip.name] = points * asset.unit * character.standard.setup.unit
    return found


def gap(paths, first, second):
    """From the end of one clip to the start of another, at the worst bone."""
    return np.linalg.norm(paths[first][-1] - paths[second][0], axis=1).max()


def meeting(paths, within=0.03):
    return [pair for pair in permutations(paths, 2) if gap(paths, *pair) < within]


def share_kept(before, after):
    pairs = meeting(before)
    return np.mean([gap(after, *pair) <= gap(before, *pair) + 0.02 for pair in pairs]), len(pairs)
