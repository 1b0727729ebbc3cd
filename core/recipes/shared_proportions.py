"""One size and build for all of a character's clips, each of which would measure it a little differently."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from ..anatomy import measurements, proportions, root_bone
from ..anatomy.hand.props import prop_growth
from ..clip.edit import Edit
from ..clip.motion import Motion
from ..clip.skeleton import Build
from ..effects.base import Context
from ..effects.proposal import Proposal
from .step import Step

_HELD_FOR = 2  # samples


@dataclass(frozen=True)
class Proportions:
    size: float
    build: Build
    props: float = 1.0  # how much separate props grow against the hands

    def fitted(self, edit: Edit) -> Motion:
        return proportions.reshaped(edit.motion, self.build).resized(self.size / edit.scale)


def _usual_pose(motion: Motion) -> Motion:
    """Its rest pose, with bones as long as its clip has them. Where that is no standing pose, the clip must do."""
    if motion.skeleton.roles and not measurements.rests_standing(motion):
        return motion
    held = motion.at_rest().take(np.zeros(_HELD_FOR, int))
    translations = np.array(held.translations)
    bones = motion.skeleton.subtree(root_bone.body_of(motion))[1:]
    translations[:, bones] = motion.usual_translations()[bones]
    return replace(held, translations=translations, scales=np.tile(np.median(motion.scales, axis=0), (_HELD_FOR, 1, 1)))


def proportions_after(steps: Sequence[Step], character: Motion) -> Proportions | None:
    """None if the steps leave it as it is. `character` is a clip of the one that the result is on."""
    on_it = list(takewhile(lambda step: not step.retargets, reversed(steps)))[::-1]
    sizing = [step.as_run(()) for step in on_it if step.resizes]
    if not sizing:
        return None
    done = Edit(_usual_pose(character))
    for step in sizing:
        context = replace(Context.whole(done.motion), world=step.scope.world)
        edit = step.effect.run(done.motion, step.settings, context)
        done = done.then(Proposal.of(edit).sizing or edit)
    return Proportions(done.scale, done.motion.skeleton.build, prop_growth(done.motion))
