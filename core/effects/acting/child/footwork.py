"""Where a child's feet go: wider, never twice on the same spot, and now and then a small step while it stands."""

from dataclasses import dataclass

import numpy as np

from ....contact.feet import find_contacts, lifts
from ....contact.soles import sole_points
from ....maths import quat
from ....maths.filters import runs
from ....maths.moves import capped
from ....maths.vectors import HORIZONTAL, Array, X, dot, ramp, smoothstep
from .cues import Cues, Whim

_TRAVELLER_STANCE = 0.35  # share of the wider stance that a walker keeps
_FOOTFALL_SHARE = 0.5  # of the scatter, that is each foot's own; the rest is a drift of both
_UNEQUAL_LIFT = 0.5
_FIRMLY_STANDING = 0.9
_RESTLESS_SPEED = 0.25  # arm lengths a beat

# In leg lengths.
_WIDE_ALREADY = (0.25, 0.5)
_TRAVELLER_LIFT = 0.025
_LEAST_LIFT = 0.015  # of a swing that is a step, and no pivot or flicker of the contact
_MOST_LIFT = 0.12
_CATCH_LIFT = 0.035
_CATCH_LENGTH = 0.09

# In beats.
_USUAL_SWING = 2.0
_SHORTEST_SWING = 0.7
_CATCH_LASTS = 1.4
_CATCH_CLEARANCE = 1.5  # of standing on both feet, before and after
_CATCH_EVERY = 32  # with still arms; busy ones halve it


@dataclass(frozen=True, eq=False)
class Footwork:
    offsets: Array  # (frames, 2, 3): of each foot from the adult's, in metres
    contacts: Array  # (frames, 2, 2)
    catching: Array  # (frames, 2): true while a foot makes a step that the adult's does not


def _places(cues: Cues) -> tuple[Array, Array]:
    """The wider stance and the scatter that a foot gets if it lands at each frame, both (frames, 2, 3), in metres."""
    left = quat.rotate(cues.facing, X)
    feet = sole_points(cues.motion).mean(axis=2)
    width = cues.blurred(dot(feet[:, 0] - feet[:, 1], left), beats=2) / cues.leg
    wider = cues.fitted.stance * cues.manner.stride * (1 - ramp(width, *_WIDE_ALREADY))
    wider *= _TRAVELLER_STANCE + (1 - _TRAVELLER_STANCE) * cues.stays
    drift = cues.whims(Whim.DRIFT, (12, 40), 3)
    drift -= drift[cues.motion.loop_view.margin]  # the clip starts where the adult's does
    own = cues.whims(Whim.FOOTFALL, (3, 9), 6).reshape(-1, 2, 3)
    # A foot's own miss is mostly forward or back, so that the two never meet.
    own = quat.rotate(cues.facing[:, None], own * [0.4, 1, 0])
    scatter = cues.fitted.scatter * (drift[:, None] * HORIZONTAL + _FOOTFALL_SHARE * own) * cues.stays[:, None, None]
    stance = wider[:, None, None] / 2 * np.stack([left, -left], axis=1)
    return np.asarray(cues.leg * stance), np.asarray(cues.leg * scatter)


def _catch_steps(cues: Cues, down: Array, weight: Array, own: slice) -> Array:
    """The frames of each foot's added steps, (frames, 2), within these frames. The unloaded foot makes them."""
    catching = np.zeros(down.shape, bool)
    beat = cues.beat * cues.motion.rate
    lasts = round(_CATCH_LASTS * beat)
    clearance = round(_CATCH_CLEARANCE * beat)
    planted = down.all(axis=1) & (cues.stands > _FIRMLY_STANDING) & (cues.stays * cues.on_open_floor > _FIRMLY_STANDING)
    unrest = cues.manner.unevenness * (1 + cues.arms_above(_RESTLESS_SPEED)) / (_CATCH_EVERY * beat)
    random = np.random.default_rng([cues.manner.seed, Whim.FOOTFALL, 0])
    for start, stop in runs(planted[own]):
        frames = own.start + np.arange(start + clearance, stop - clearance - lasts)
        clock = np.cumsum(unrest[frames])
        due = random.uniform(0.3, 0.7)
        while len(frames) and due < clock[-1]:
            index = np.searchsorted(clock, due)
            first = frames[index]
            catching[first : first + lasts, int(weight[first] > 0)] = True
            due = max(due + random.uniform(0.6, 1.4), clock[min(index + lasts + clearance, len(clock) - 1)])
    return catching


def _stepped(
    cues: Cues, side: int, frames: Array, down: Array, catching: Array, stance: Array, scatter: Array
) -> Array:
    """One foot's offsets, (frames, 3). They change only while it is in the air.

    `frames` says which of the clip's frames the others stand for: `down` and `catching` (frames,), and the places.
    """
    heights = lifts(cues.motion)[frames, side]
    unequal = 1 + _UNEQUAL_LIFT * np.tanh(cues.lopsided(Whim.LIFT, (4, 12))[frames, side])
    gain = cues.fitted.lift_gain * cues.manner.bounce * unequal * (cues.idle * cues.stands * cues.on_open_floor)[frames]
    most = (_TRAVELLER_LIFT + (_MOST_LIFT - _TRAVELLER_LIFT) * cues.stays[frames]) * cues.leg * unequal
    offsets = np.tile(stance[0], (len(frames), 1))
    for start, stop in runs(~down | catching):
        swing = slice(max(start - 1, 0), stop + 1)
        lift = heights[swing]
        progress = np.linspace(0, 1, len(lift))
        if (start == 0) != (stop == len(frames)):  # the clip shows only a part of this swing
            shown = min(len(lift) / (_USUAL_SWING * cues.beat * cues.motion.rate), 1)
            progress = shown * progress + (1 - shown) * (start == 0)
        arc = np.sin(np.pi * progress) ** 2
        landing = min(stop, len(frames) - 1)
        move = stance[landing] + scatter[landing] - offsets[start]
        if catching[start]:
            move = capped(move, _CATCH_LENGTH * cues.leg)
            height = _CATCH_LIFT * cues.leg
        elif lift.max() > _LEAST_LIFT * cues.leg and len(lift) > _SHORTEST_SWING * cues.beat * cues.motion.rate:
            height = most[start] * np.tanh(gain[start] * lift.max() / most[start])
        else:
            continue
        offsets[swing] += smoothstep(progress)[:, None] * move
        offsets[swing, 2] += height * arc
        offsets[stop + 1 :] += move
    return offsets


def footwork(cues: Cues, weight: Array) -> Footwork:
    """`weight` is on the left foot where it is positive, (frames,)."""
    motion = cues.motion
    contacts = find_contacts(motion)
    down = contacts.any(axis=2)
    margin = motion.loop_view.margin
    own = slice(margin, margin + (cues.period or len(motion)))
    catching = np.zeros(down.shape, bool)
    if motion.contacts is None:  # marked contacts are the artist's word on when a foot is down
        catching = _catch_steps(cues, down, weight, own)

    # A loop's cycle is walked through several times, and the last but one is kept: by then it repeats.
    frames = shown = np.arange(len(motion))
    if cues.period:
        frames = np.tile(frames[own], 4)
        shown = 2 * cues.period + (shown - margin) % cues.period
    stance, scatter = (
        places[frames] * (cues.stands * cues.on_open_floor)[frames, None, None] for places in _places(cues)
    )
    offsets = [
        _stepped(cues, side, frames, down[frames, side], catching[frames, side], stance[:, side], scatter[:, side])
        for side in range(2)
    ]
    catching = catching[frames][shown]
    return Footwork(np.stack(offsets, axis=1)[shown], contacts & ~catching[..., None], catching)
