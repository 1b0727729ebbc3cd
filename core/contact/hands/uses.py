"""What each hand is used for at each frame, as it is marked or else detected."""

from typing import Literal

import numpy as np

from ...anatomy.body_shapes import ARM_SEGMENTS
from ...anatomy.solids import collision_shapes, sampled_frames, thinning
from ...clip import cycles, looping
from ...clip.motion import Motion, cached
from ...clip.skeleton import SIDES
from ...maths.filters import runs
from ...maths.vectors import Array
from ..contact import HANDS, Contact, during
from ..touches import NOTHING, PARTS, WORLD, find_anchors
from .arms import Arms
from .at_face import find_at_face
from .grips import find_grip
from .reaches import find_reaches
from .strikes import find_aims, find_strikes

OF_ONE_HAND = {
    "at_face": "holds something at the face",
    "strike": "strikes along a line",
    "aim": "aims or points",
    "reach": "reaches for a point",
}
USES = ("grip", *(f"{side}_{use}" for use in OF_ONE_HAND for side in SIDES))
# Columns of the uses. All but the grip are left and right.
GRIP = 0
AT_FACE, STRIKE, AIM, REACH = (slice(first, first + 2) for first in range(1, len(USES), 2))
_ARMS = [f"{side}_{segment}" for side in SIDES for segment in ARM_SEGMENTS]


def no_uses(frames: int) -> Array:
    return np.zeros((frames, len(USES)), bool)


def _detect(motion: Motion) -> Array:
    arms, frames = Arms(motion), sampled_frames(motion)
    anchors = find_anchors(motion)[frames][:, [PARTS.index(hand) for hand in HANDS]]
    resting = (anchors != NOTHING) & ~np.isin(anchors, collision_shapes(motion).indices([*_ARMS, "head"]))
    reaches = find_reaches(motion)
    found = no_uses(len(arms))
    found[:, AT_FACE] = find_at_face(arms) & ~resting
    found[:, REACH] = np.column_stack(
        [during((own for own in reaches if own.part == hand), len(motion))[frames] for hand in HANDS]
    )
    is_free = ~(resting | found[:, AT_FACE] | found[:, REACH])
    found[:, STRIKE] = find_strikes(arms) & is_free
    found[:, GRIP] = find_grip(arms, resting, found[:, STRIKE])
    found[:, REACH] &= ~found[:, [GRIP]]
    found[:, AIM] = find_aims(arms) & is_free & ~found[:, STRIKE]
    return np.asarray(found[np.minimum(np.round(np.arange(len(motion)) / thinning(motion)).astype(int), len(arms) - 1)])


@cached
def find_uses(motion: Motion) -> Array:
    """(frames, USES)."""
    if motion.hand_uses is not None:
        return motion.hand_uses
    clip, found = motion.performance(), no_uses(len(motion))
    if clip is not motion:
        found[motion.setup.calibration_frames :] = find_uses(clip)
    elif (seam := cycles.seam(clip)) != "none":
        longer = looping.with_neighbours(clip, seam)
        found = find_uses(longer)[looping.own_frames(longer)]
    elif len(clip) > 2 * thinning(clip) and clip.skeleton.humanoid("Hands").arms:
        found = _detect(clip)
    return found


def reach_contacts(motion: Motion) -> list[Contact]:
    origin: Literal["detected", "marked"] = "detected" if motion.hand_uses is None else "marked"
    return [
        Contact(hand, start, stop, False, origin)
        for hand, reaching in zip(HANDS, find_uses(motion)[:, REACH].T, strict=True)
        for start, stop in runs(reaching)
    ]


def with_hand_uses(motion: Motion, anchors: Array, uses: Array) -> tuple[Array, Array]:
    """What each part rests on, if a grip is no touch of two arms, and the reaches as such anchors, (frames, parts)."""
    hands = [PARTS.index(hand) for hand in HANDS]
    arms = collision_shapes(motion).indices(_ARMS)
    resting, reaching = np.array(anchors), np.full(anchors.shape, NOTHING)
    resting[:, hands] = np.where(uses[:, [GRIP]] & np.isin(anchors[:, hands], arms), NOTHING, anchors[:, hands])
    reaching[:, hands] = np.where(uses[:, REACH], WORLD, NOTHING)
    resting[reaching == WORLD] = NOTHING
    return resting, reaching
