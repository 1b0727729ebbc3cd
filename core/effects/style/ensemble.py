"""A clip with its references, on one skeleton and in step: the ground that the style methods stand on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...analysis.contacts import find_contacts
from ...analysis.signals import Signals
from ...anatomy.conform import conform
from ...clip import cycles, timing
from ...clip.edit import Edit
from ...clip.motion import Motion
from ...clip.stretch import on_whole_frames
from ...clip.timing import TimeMap
from ...errors import MotionError
from ...maths.vectors import Array, smoothstep
from ...notes import Note
from ..base import Context
from .alignment import MISMATCHED, Warp, align

_SLOWEST_CLOCK = 0.2  # extrapolated timing never runs slower than this, or backwards


@dataclass(frozen=True, eq=False)
class Reference:
    motion: Motion
    known: Array
    warp: Warp


def mismatch_note(name: str, mismatch: float) -> list[Note]:
    note = Note.warning(
        f"'{name}' does not seem to show the same action: "
        f"the mismatch is {mismatch:.2f}, where 0 is the same and 1 unrelated."
    )
    return [note] * (mismatch > MISMATCHED)


def conformed(context: Context, name: str, base: Motion) -> tuple[Motion, Array]:
    found = conform(context.references[name], base, name)
    if len(found.motion) < 3:
        raise MotionError(f"'{name}' has fewer than three frames. Choose a longer reference.")
    seam = cycles.seam(found.motion)
    return cycles.continued(found.motion, seam, 0, 1) if seam == "leads_on" else found.motion, found.known


def paced(
    base: Motion, warps: Sequence[Warp], weights: Sequence[float], frames: Array, as_ratio: bool = False
) -> Array:
    """The result's time for each frame of the base, when it takes these shares of the others' timing.

    Shares of differences are added. With `as_ratio` they multiply, so that "a fifth slower" carries over to any pace.
    """
    speeds = np.array([np.diff(warp.times) * base.rate for warp in warps])
    shares = np.array(
        [
            w * (frames if warp.paced is None else frames * warp.paced)[1:]
            for warp, w in zip(warps, weights, strict=True)
        ]
    )
    ticks = (speeds.clip(0.05) ** shares).prod(axis=0) if as_ratio else 1 + (shares * (speeds - 1)).sum(axis=0)
    slowest = np.clip(speeds.min(axis=0), 1e-3, _SLOWEST_CLOCK)
    return np.append(0, np.cumsum(np.maximum(ticks, slowest) / base.rate))


class Ensemble:
    def __init__(self, base: Motion, context: Context, names: Sequence[str]) -> None:
        self.base, self.context, self.signals = base, context, signals.split(base)
        self.references, self.notes = list[Reference](), list[Note]()
        for name in names:
            motion, known = conformed(context, name, base)
            warp, mismatch = align(base, motion)
            self.references.append(Reference(motion, known, warp))
            self.notes += mismatch_note(name, mismatch)
        roles = base.skeleton.roles
        self.moves_body = roles is None or bool(context.joints[roles.hips])
        self.times, self.rate = base.times, base.rate
        self.time_map: TimeMap | None = None

    def take_timing(self, weights: Sequence[float], as_ratio: bool = False) -> None:
        """Let the result take these shares of the references' timing. An arm alone has no say in it."""
        if self.moves_body:
            clock = paced(self.base, [item.warp for item in self.references], weights, self.context.frames, as_ratio)
            self.times, self.rate, self.time_map = on_whole_frames(self.base, clock)

    def _their_times(self, reference: Reference) -> Array:
        return np.interp(self.times, self.base.times, reference.warp.times)

    def own(self) -> Signals:
        return self.signals.at(self.times * self.base.rate) if self.time_map else self.signals

    def others(self) -> list[Signals]:
        """Each reference at the result's frames. Joints that it knows nothing of do as the clip does."""
        own, found = self.own(), []
        for item in self.references:
            seen = item.warp.follow(signals.split(item.motion), item.motion.rate, self._their_times(item)).facing_like(
                own
            )
            known = item.known[:, None]
            found.append(
                Signals(
                    np.where(known, seen.turns, own.turns),
                    np.where(known, seen.offsets, own.offsets),
                    seen.travel - seen.travel[0],
                )
            )
        return found

    def _contacts(self, votes: Sequence[float], frames: Array) -> Array | None:
        if self.base.skeleton.roles is None:
            return None
        own = timing.nearest(find_contacts(self.base), self.times * self.base.rate).astype(float)
        shares = np.maximum(votes, 0) / max(np.maximum(votes, 0).sum(), 1)
        mixed = own.copy()
        for item, share in zip(self.references, shares * self.moves_body, strict=False):
            if share:
                at = item.warp.wrapped(self._their_times(item))[0] * item.motion.rate
                mixed += share * frames[:, None, None] * (timing.nearest(find_contacts(item.motion), at) - own)
        return mixed >= 0.5

    def finish(self, result: Signals, keeps_path: bool, votes: Sequence[float] = ()) -> Edit:
        """The edit that gives these signals, within the scope. `votes` are the references' shares in the footfalls."""
        own, frames = self.own(), np.interp(self.times, self.base.times, self.context.frames)
        # Where a reference goes is not its style. A slight veer is kept, so that a full blend gives the reference back.
        veer = result.travel[:, 2] - own.travel[:, 2]
        repeats = cycles.seam(self.base) != "none" or any(item.warp.window for item in self.references)
        kept = 0 if repeats or frames.min() < 1 else 1 - smoothstep(np.abs(veer).max() / np.radians(10) - 1)
        travel = np.column_stack([result.travel[:, :2], own.travel[:, 2] + kept * veer])
        travels = self.moves_body and not keeps_path
        mixed = own.toward(replace(result, travel=travel), np.outer(frames, self.context.joints), frames * travels)
        template = timing.sample(self.base, self.times, self.rate) if self.time_map else self.base
        motion = signals.join(mixed, self.base, template)
        return Edit(motion, self.time_map, notes=tuple(self.notes), contacts=self._contacts(votes, frames))
