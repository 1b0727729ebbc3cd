"""A clip with its references, on one skeleton and in step: the ground that the style methods stand on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...analysis.alignment import align
from ...analysis.signals import Signals
from ...analysis.warps import Warp, at_own_pace, evenly
from ...anatomy.retargeting import Retargeted, retarget_clip
from ...clip import cycles, timing
from ...clip.motion import Motion
from ...clip.skeleton import joints_of
from ...clip.stretch import on_whole_frames
from ...clip.timing import TimeMap
from ...contact.feet import find_contacts
from ...errors import MotionError
from ...maths.vectors import Array, ramp
from ...notes import Note
from ..base import Context
from ..proposal import Proposal

_SLOWEST_CLOCK = 0.2  # extrapolated timing never runs slower than this, or backwards
_LEAST_SPEED_RATIO = 0.05
_KEPT_VEER = (np.radians(10), np.radians(20))  # the range over which a change of heading is dropped


@dataclass(frozen=True, eq=False)
class Reference:
    motion: Motion
    known: Array  # (joints,): which of them it says anything about
    warp: Warp


def unmatched_note(name: str, instead: str) -> Note:
    return Note.warning(f"'{name}' does not seem to show the same action, so {instead}.")


def _warp_for(base: Motion, other: Motion, name: str, moves_legs: bool) -> tuple[Warp, list[Note]]:
    """Matching the moments of two different actions would rush and freeze one of them, and tangle the legs."""
    found = align(base, other)
    if found.same_action:
        return found.warp, []
    if not moves_legs:
        return at_own_pace(base, other), [unmatched_note(name, "it plays at its own pace")]
    if found.same_footing:
        return evenly(base, other), [unmatched_note(name, "it was only stretched to this clip's length")]
    raise MotionError(
        f"'{name}' shows another action than this clip, so their legs cannot be mixed. Trim both to the same action, "
        "choose a body part above the legs, or use Transfer Style for its style."
    )


def retargeted(context: Context, name: str, base: Motion) -> Retargeted:
    """A reference on the base's skeleton. If it loops, its last frame repeats its first."""
    found = retarget_clip(context.references[name], base, name)
    if len(found.motion) < 3:
        raise MotionError(f"'{name}' has fewer than three frames. Choose a longer reference.")
    if cycles.seam(found.motion) == "leads_on":
        return replace(found, motion=cycles.continued(found.motion, "leads_on", 0, 1))
    return found


def shared_clock(
    base: Motion, warps: Sequence[Warp], weights: Sequence[float], frames: Array, as_ratio: bool = False
) -> Array:
    """The result's time for each frame of the base, (frames,), when it takes these shares of the others' timing.

    Shares of differences are added. With `as_ratio` they multiply, so that "a fifth slower" carries over to any pace.
    `frames` weighs each frame, (frames,).
    """
    speeds = np.array([np.diff(warp.times) * base.rate for warp in warps])
    shares = np.empty(speeds.shape)
    for index, (warp, weight) in enumerate(zip(warps, weights, strict=True)):
        counted = frames if warp.paced is None else frames * warp.paced
        shares[index] = weight * counted[1:]
    if as_ratio:
        lasts = (speeds.clip(_LEAST_SPEED_RATIO) ** shares).prod(axis=0)
    else:
        lasts = 1 + (shares * (speeds - 1)).sum(axis=0)
    slowest = np.clip(speeds.min(axis=0), 1e-3, _SLOWEST_CLOCK)
    return np.append(0, np.cumsum(np.maximum(lasts, slowest) / base.rate))


class Ensemble:
    def __init__(self, base: Motion, context: Context, names: Sequence[str]) -> None:
        self.base = base
        self.context = context
        self.signals = signals.split(base)
        self.references: list[Reference] = []
        self.notes: list[Note] = []
        roles = base.skeleton.roles
        self.moves_body = roles is None or bool(context.joints[roles.hips])
        moves_legs = roles is None or self.moves_body or bool(context.joints[joints_of(roles.legs)].any())
        for name in names:
            found = retargeted(context, name, base)
            warp, notes = _warp_for(base, found.motion, name, moves_legs)
            self.references.append(Reference(found.motion, found.known, warp))
            self.notes += notes
        self.times = base.times  # the base's time at each frame of the result
        self.rate = base.rate
        self.time_map: TimeMap | None = None

    def take_timing(self, weights: Sequence[float], as_ratio: bool = False) -> None:
        """Let the result take these shares of the references' timing. An arm alone has no say in it."""
        if self.moves_body:
            warps = [reference.warp for reference in self.references]
            clock = shared_clock(self.base, warps, weights, self.context.frames, as_ratio)
            self.times, self.rate, self.time_map = on_whole_frames(self.base, clock)

    def _times_in(self, reference: Reference) -> Array:
        return np.interp(self.times, self.base.times, reference.warp.times)

    def own(self) -> Signals:
        return self.signals.at(self.times * self.base.rate) if self.time_map else self.signals

    def others(self) -> list[Signals]:
        """Each reference at the result's frames. Joints that it knows nothing of do as the clip does."""
        own = self.own()
        found = []
        for reference in self.references:
            clip = reference.motion
            other = reference.warp.follow(signals.split(clip), clip.rate, self._times_in(reference)).with_signs_of(own)
            known = reference.known[:, None]
            rotations = np.where(known, other.rotations, own.rotations)
            translations = np.where(known, other.translations, own.translations)
            found.append(Signals(rotations, translations, other.travel - other.travel[0]))
        return found

    def _contacts(self, votes: Sequence[float], frames: Array) -> Array | None:
        """The result's, (frames, 2, 2), by vote, within the scope's weights, (frames,)."""
        if self.base.skeleton.roles is None:
            return None
        own = timing.nearest(find_contacts(self.base), self.times * self.base.rate)
        if not self.moves_body:
            return own
        shares = np.maximum(votes, 0) / max(np.maximum(votes, 0).sum(), 1)
        mixed = own.astype(float)
        for reference, share in zip(self.references, shares, strict=False):
            if share:
                inside, _ = reference.warp.wrapped(self._times_in(reference))
                other = timing.nearest(find_contacts(reference.motion), inside * reference.motion.rate)
                mixed += share * frames[:, None, None] * (other.astype(float) - own)
        return mixed >= 0.5

    def finish(self, result: Signals, keeps_path: bool, votes: Sequence[float] = ()) -> Proposal:
        """The edit that gives these signals, within the scope. `votes` are the references' shares in the footfalls."""
        own = self.own()
        frames = np.interp(self.times, self.base.times, self.context.frames)
        # Where a reference goes is not its style. A slight veer is kept, so that a full blend gives the reference back.
        veer = result.travel[:, 2] - own.travel[:, 2]
        repeats = cycles.seam(self.base) != "none" or any(reference.warp.window for reference in self.references)
        kept = 0 if repeats or frames.min() < 1 else 1 - ramp(np.abs(veer).max(), *_KEPT_VEER)
        travel = np.column_stack([result.travel[:, :2], own.travel[:, 2] + kept * veer])
        travel_weights = frames if self.moves_body and not keeps_path else np.zeros(len(frames))
        mixed = own.toward(replace(result, travel=travel), np.outer(frames, self.context.joints), travel_weights)
        template = timing.sample(self.base, self.times, self.rate) if self.time_map else self.base
        motion = signals.join(mixed, self.base, template)
        contacts = self._contacts(votes, frames)
        return Proposal(
            motion, self.time_map, notes=tuple(self.notes), contacts=contacts, borrows=bool(self.references)
        )
