"""Keeping to the joints that a format's players read, such as the mapped bones of a .vrma.

Poses are those of a rig's nodes, parents first.
"""

from collections.abc import Sequence

import numpy as np

from ...maths import quat
from .asset import Asset, Poses


def _skipped(asset: Asset, nodes: Sequence[int]) -> list[int]:
    """The places of the joints that players take to be at rest, though others hang from them."""
    above = {node for played in asset.played for node in asset.lineage(played)} - asset.played
    return [place for place, node in enumerate(nodes) if node in above]


def as_played(poses: Poses, asset: Asset, nodes: Sequence[int]) -> Poses:
    if not (skipped := _skipped(asset, nodes)):
        return poses
    found = Poses(*(np.array(part) for part in poses.parts))
    for part, rest in zip(found.parts, asset.pose.of(nodes).parts, strict=True):
        part[:, skipped] = rest[skipped]
    return found


def on_played_joints(poses: Poses, asset: Asset, nodes: Sequence[int]) -> Poses:
    """What a skipped joint does goes into its children. Whatever the format allows no track for is at rest."""
    if not asset.played:
        return poses
    rest = asset.pose.of(nodes)
    translations, rotations = np.array(poses.translations), np.array(poses.rotations)
    for place in _skipped(asset, nodes):
        turn = quat.relative(rest.rotations[place], rotations[:, place])
        shift = quat.unrotate(rest.rotations[place], translations[:, place] - rest.translations[place])
        for child in (child for child, node in enumerate(nodes) if asset.parents[node] == nodes[place]):
            rotations[:, child] = quat.multiply(turn, rotations[:, child])
            translations[:, child] = quat.rotate(turn, translations[:, child]) + shift / rest.scales[place]
    fixed = np.isin(nodes, list(asset.turning_only))
    translations[:, fixed] = rest.translations[fixed]
    return as_played(Poses(translations, rotations, rest.repeated(len(rotations)).scales), asset, nodes)
