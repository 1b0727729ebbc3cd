"""A clip file that is read on the skeleton of the character that it was made for, and measured as that one."""

import numpy as np

from ...clip.motion import Motion
from ...maths.vectors import length
from .asset import Poses
from .character import Character

_SAME_OFFSET = 0.01  # of its length
_MOST_JOINTS = 0.8  # the others may be hips and controls, which a clip file keeps wherever its first frame has them


def _paths(character: Character) -> dict[tuple[str, ...], int]:
    """Each joint's place in the rig, by the names from the top joint down to it."""
    skeleton = character.folding.skeleton
    return {tuple(skeleton.names[above] for above in skeleton.lineage(joint)): joint - 1 for joint in skeleton.bones()}


class StandIn(Character):
    def __init__(self, own: Character, hero: Character) -> None:
        super().__init__(own.asset, own.known, own.rig.name)
        self.model = hero
        ours, theirs = _paths(self), _paths(hero)
        self._ours = [place for path, place in ours.items() if path in theirs]
        self._theirs = [theirs[path] for path in ours if path in theirs]
        self.written_nodes = [self.rig.nodes[place] for place in self._ours]

    def with_root(self, name: str) -> Character:
        return StandIn(super().with_root(name), self.model.with_root(name))

    def fits(self) -> bool:
        """Whether both have one skeleton, in the same axes and unit."""
        hero, roles = self.model, self.standard.skeleton.roles
        needed = [joint - 1 for joint in roles.by_name().values()] if roles else []
        if len(self._ours) < 2 or any(place not in self._ours for place in needed if place < len(self.rig.nodes)):
            return False
        our_holder, their_holder = [own.folding.rest[own.rig.holder] for own in (self, hero)]
        ours = self.asset.pose.of(self.written_nodes).translations
        theirs = hero.asset.pose.of(hero.rig.nodes).translations[self._theirs]
        is_same = length(ours - theirs) <= _SAME_OFFSET * (length(theirs) + np.median(length(theirs)) / 10)
        return bool(np.allclose(our_holder, their_holder, rtol=1e-3, atol=1e-5) and is_same.mean() > _MOST_JOINTS)

    def _to_motion(self, poses: Poses, rate: float) -> Motion:
        hero = self.model
        shown = hero.asset.pose.of(hero.rig.nodes).repeated(len(poses.rotations))
        for part, own in zip(shown.parts, poses.parts, strict=True):
            part[:, self._theirs] = own[:, self._ours]
        return hero.folding.motion(shown, rate)

    def _to_poses(self, motion: Motion) -> Poses:
        return self.model.folding.poses(motion).of(self._theirs)
