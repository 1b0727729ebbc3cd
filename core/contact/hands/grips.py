"""When both hands are on one thing.

A thing that is swung shows in hands that travel together and keep their distance. One that is carried shows in hands
that stay rigid against each other, in front of the body. Lengths are in arm lengths and times in beats. The limits
were chosen with CMU's takes with props and KayKit's Knight in view, against walks, runs, gestures and boxing.
"""

import numpy as np

from ...anatomy.hand.props import held_props
from ...anatomy.solids import sampled_frames
from ...clip.kinematics import positions
from ...clip.skeleton import ends, uppers
from ...maths import quat
from ...maths.filters import smooth, widened
from ...maths.vectors import Array, dot, length, unit
from .arms import Arms

_WIDEST = 1.3  # between the palms
_CLOSE = 0.62  # nearer than two arms are that only move alike
_HAND_TO_HAND = 0.35
_SWUNG = 0.3  # of both hands against the chest, in a _WINDOW
_STEADY = (0.42, 0.6)  # the distance's range as a share of that travel: for a grip to begin, and to last
_PLAY = 0.13  # of the distance, in hands that hardly travel
_MOST_SLIDE = 0.45
_SAME_WAY = 0.6  # cosine between their velocities
_ASKEW = 0.3  # sine between the line of the palms and that of the shoulders
_RIGID = 0.1  # range of one palm as the other hand sees it, in a _LONG_WINDOW
_WIDEST_BOX = 1.05
_LEVEL_FOREARM = 0.55  # sine of its slope
_HANGING = -0.9
_KICK = 0.25  # leg lengths under the hip, above which a foot kicks
_AHEAD = 0.25  # of the middle of the chest
_PUNCHED = 0.9
_CARRYING = np.radians(45)  # the bend of an elbow, or the lift of an upper arm
_GUARD_FOREARM = 0.35  # sine of its slope
_ON_A_PROP = 0.12  # beyond the hand's own thickness

_WINDOW = 1.5
_LONG_WINDOW = 3.0
_FIGHTING = 15.0  # before and after a kick or a punch, in which still hands are a guard
_SHORTEST = 2.0
_SHORTEST_WIDE = 4.0  # two free arms often move alike for less
_SHORTEST_GAP = 0.7
_EVIDENCE = 0.2  # share of a grip that must show it


def _on_a_prop(arms: Arms) -> Array:
    """Whether a palm lies on what the other hand holds, (samples,)."""
    found = np.zeros(len(arms), bool)
    for prop in held_props(arms.motion):
        points = prop.points_in(arms.motion)[sampled_frames(arms.motion)] / arms.size
        thickness = arms.solids.body.radii[arms.hand_shapes[1 - prop.side]] / arms.size
        found |= length(points - arms.palms[:, 1 - prop.side, None]).min(axis=1) < thickness + _ON_A_PROP
    return found


def _fights(arms: Arms, strikes: Array) -> Array:
    """Whether the clip kicks, or punches with one hand, at about that time, (samples,)."""
    motion = arms.motion
    legs = motion.skeleton.humanoid("Hands").legs
    hips, ankles = (positions(motion, joints(legs))[sampled_frames(motion), :, 2] for joints in (uppers, ends))
    is_up, is_standing = (hips - ankles < share * arms.solids.body.leg for share in (_KICK, 1 - _KICK))
    is_apart = length(arms.palms[:, 0] - arms.palms[:, 1]) > _WIDEST_BOX
    kicks = is_up.any(axis=1) & ~is_standing.all(axis=1)
    return widened(
        kicks | (((strikes & (arms.ahead > _PUNCHED)).sum(axis=1) == 1) & is_apart), round(_FIGHTING * arms.beat)
    )


def _move_the_same_way(arms: Arms, palms: Array) -> Array:
    left, right = arms.velocity(palms).swapaxes(0, 1)
    shared, own = (
        smooth(values, _WINDOW / 3, arms.beat, mirrored=True)
        for values in (dot(left, right), (dot(left, left) + dot(right, right)) / 2)
    )
    return np.asarray(shared > _SAME_WAY * own)


def find_grip(arms: Arms, resting: Array, strikes: Array) -> Array:
    """(samples,). The others say when each hand lies on the body or the world, and when it strikes, (samples, 2)."""
    between = arms.palms[:, 0] - arms.palms[:, 1]
    apart, palms = length(between), arms.seen_from("chest", arms.palms)
    travel, slide = arms.extent(palms, _WINDOW).min(axis=1), arms.extent(apart[:, None], _WINDOW)
    is_close, is_askew = apart < _CLOSE, length(unit(palms[:, 0] - palms[:, 1])[:, 1:]) > _ASKEW
    is_swung = _move_the_same_way(arms, palms) & (travel > _SWUNG) & (slide < _STEADY[0] * travel)
    fights = _fights(arms, strikes)
    is_swung &= (apart < _HAND_TO_HAND) | ((is_close | is_askew) & ~fights)

    from_each = quat.unrotate(arms.solids.rotations[:, arms.hand_shapes], between[:, None])
    is_rigid = arms.extent(from_each, _LONG_WINDOW).min(axis=1) < _RIGID
    is_steady = arms.extent(apart[:, None], _LONG_WINDOW) < _RIGID
    is_like_a_box = (apart < _WIDEST_BOX) & (np.abs(arms.forearms[..., 2]) < _LEVEL_FOREARM).all(axis=1)
    is_like_a_box &= (arms.bends > _CARRYING).all(axis=1)
    is_ahead = (arms.ahead > _AHEAD).all(axis=1)
    carries = (np.maximum(arms.bends, arms.lifts) > _CARRYING).any(axis=1)
    is_carried = (is_steady & is_close) | (is_rigid & (is_askew | is_like_a_box))
    is_guard = fights | (arms.forearms[..., 2] > _GUARD_FOREARM).all(axis=1)
    is_carried &= (arms.forearms[..., 2] > _HANGING).all(axis=1)
    is_carried &= is_ahead & carries & ~is_guard & ~resting.any(axis=1)

    on_a_prop = _on_a_prop(arms)
    is_possible = ((apart < _WIDEST) & (carries | is_ahead | is_close)) | on_a_prop
    lasts = is_possible & (slide < np.minimum(_PLAY + _STEADY[1] * travel, _MOST_SLIDE))
    begins = is_swung | is_carried | (on_a_prop & is_steady)
    lasts = arms.without_gaps(lasts, _SHORTEST_GAP)
    is_wide = ~(is_close | on_a_prop)
    short, long = (
        arms.spells(begins & ~is_wide, lasts, _SHORTEST, _EVIDENCE),
        arms.spells(begins, lasts, _SHORTEST_WIDE, _EVIDENCE),
    )
    return np.asarray(short | long)
