"""Getting a body to its pins, after a step has changed how far it travels."""

from collections.abc import Sequence

import numpy as np

from ..analysis.foot_slip import glide_leeway
from ..anatomy import measurements
from ..clip.anchors import Anchors
from ..clip.kinematics import placement
from ..clip.motion import Motion
from ..clip.posing import root_motion_joint, shifted
from ..contact.feet import find_contacts
from ..maths.filters import bridged, runs, smooth
from ..maths.vectors import HORIZONTAL, Array, accumulated, length
from ..notes import Note
from ..solve import pins
from ..solve.constraints import Constraints, FootLock
from ..solve.holds import Hold
from . import pin_offsets
from .pin_offsets import PinOffset
from .solving import solve_like

_STRIDE_BLUR = 0.3  # seconds: what is faster is the feet's stepping
_SLACK = 0.1  # leg lengths that are left to the limb and the trunk
_STANDING_SLACK = 3  # times that, for a body that goes nowhere: no stride has made it miss
_LEAST_WALK = 0.5  # leg lengths
_NEGLIGIBLE = 0.002  # metres
_MOST_STRETCH = 1.0  # share of their length that steps may gain or lose. A body that stands has none to give


def _is_on_the_body(held: PinOffset, motion: Motion, anchors: Anchors) -> bool:
    joint = anchors.of(held.pin, motion.skeleton).joint
    return joint is not None and root_motion_joint(motion) in motion.skeleton.lineage(joint)


def _lag(motion: Motion, held: Sequence[PinOffset], anchors: Anchors) -> tuple[Array, Array]:
    """How far the feet are from where they stood to their pins, (frames, 3), and the frames that tell, (pinned,)."""
    feet = pin_offsets.between_feet(motion)
    total = np.zeros((len(motion), 3))
    count = np.zeros(len(motion))
    for own in held:
        belongs = pin_offsets.target(own, motion, anchors).position + own.footing
        weights = own.pin.weights(own.frames / own.rate)
        strongest = weights == weights.max()
        frames = own.frames[strongest]
        total[frames] += (belongs[strongest] - feet[frames]) * HORIZONTAL
        count[frames] += 1
    pinned = np.flatnonzero(count)
    return bridged(total / np.maximum(count, 1)[:, None], pinned), pinned


def _walkable(motion: Motion, lag: Array, pinned: Array) -> Array:
    """As much of the lag, (frames, 3), as longer or shorter steps can make up, spread over the walking."""
    walked = length(np.diff(smooth(pin_offsets.between_feet(motion) * HORIZONTAL, _STRIDE_BLUR, motion.rate), axis=0))
    distance = np.append(0, np.cumsum(walked + 1e-9))
    by_distance = np.column_stack([np.interp(distance, distance[pinned], column) for column in lag[pinned].T])
    gains = np.diff(smooth(by_distance, _STRIDE_BLUR, motion.rate), axis=0)
    possible = np.minimum(_MOST_STRETCH * walked / np.maximum(length(gains), 1e-12), 1)
    return accumulated(gains * possible[:, None])


def _path_moved(motion: Motion, held: Sequence[PinOffset], anchors: Anchors) -> tuple[Motion, list[Note]]:
    """The whole path is moved. Only where one move does not serve all pinned frames do the steps change too."""
    slack = _SLACK * measurements.leg_length(motion)
    lag, pinned = _lag(motion, held, anchors)
    steady = smooth(lag, _STRIDE_BLUR, motion.rate, mirrored=True)[pinned]
    stands = length(np.ptp(pin_offsets.between_feet(motion), axis=0)) < _LEAST_WALK * measurements.leg_length(motion)
    if length(steady).max() < slack * (_STANDING_SLACK if stands else 1):
        return motion, []
    shift = np.zeros(lag.shape)
    if length(steady - steady.mean(axis=0)).max() > slack:
        shift = _walkable(motion, lag, pinned)
    changes_steps = length(shift).max() > slack
    shift = shift * changes_steps
    shift += (lag - shift)[pinned].mean(axis=0)
    result = shifted(motion, shift)
    notes = []
    if changes_steps:
        result = solve_like(motion, result, Constraints(find_contacts(motion), None, FootLock(), glide_leeway(motion)))
        notes.append(Note.done("The steps keep the length that gets the body to its pins."))
    if (moved := float(length(shift[0]))) > slack:
        notes.append(Note.done(f"The clip starts {moved:.2f} m from where it did, so that the body gets to its pins."))
    return result, notes


def _stepping_on_pins(motion: Motion, held: Sequence[PinOffset], anchors: Anchors) -> Motion:
    """A pinned foot comes down at its pin. Otherwise the fades would drag it there over the ground."""
    holds = []
    for side, leg in enumerate(motion.skeleton.humanoid("A pin").legs):
        foot = placement(motion, leg.end).position
        shift = np.zeros(foot.shape)
        down = np.zeros(len(motion), bool)
        for own in (own for own in held if pin_offsets.joint_of(own.pin, motion) == leg.end):
            down = find_contacts(motion)[:, side].any(axis=1)
            miss = (pin_offsets.target(own, motion, anchors).position - foot[own.frames]) * HORIZONTAL
            full = own.pin.is_full(own.frames / own.rate)
            for start, stop in runs(down):
                if (standing := full & (own.frames >= start) & (own.frames < stop)).any():
                    shift[start:stop] = miss[standing].mean(axis=0)
        if length(shift).max() > _NEGLIGIBLE:
            holds.append(Hold(leg.end, np.ones(len(motion)), foot + bridged(shift, np.flatnonzero(down))))
    return pins.held(motion, holds) if holds else motion


def brought_to_pins(
    motion: Motion, held: Sequence[PinOffset], anchors: Anchors, keeps_path: bool
) -> tuple[Motion, list[Note]]:
    held = [own for own in held if not _is_on_the_body(own, motion, anchors)]
    if not held:
        return motion, []
    near, notes = (motion, []) if keeps_path else _path_moved(motion, held, anchors)
    return _stepping_on_pins(near, held, anchors), notes
