"""Confining an effect to some frames and bones, and keeping its loops closed."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..analysis import signals
from ..anatomy import body_parts
from ..clip import cycles, influence, looping
from ..clip.edit import Edit
from ..clip.motion import Motion
from ..clip.performance import Performance
from ..clip.posing import mix, with_feet_attached
from ..clip.skeleton import uppers
from ..contact.foot_targets import FootTargets
from ..errors import MotionError
from ..maths.vectors import HORIZONTAL, Array, smoothstep
from ..settings import moment, setting
from .proposal import Proposal

_SAME_WEIGHT = 0.01
CYCLIC_TIP = "Whether the clip is a loop that must stay closed"
CYCLIC = {"auto": "If its end meets its start", "yes": "Treat it as a loop", "no": "Treat it as a one-off"}
WORLDS = {
    "auto": "Keep it if the clip uses stairs, a seat, a handhold or a pin, and otherwise scale it",
    "keep": "The path, its ends, treads, seats and handholds stay. Steps are added or dropped to cover it",
    "scale": "The same steps, in a world that goes with the body and its stride",
}


@dataclass(frozen=True)
class Scope:
    influence: str | None = setting(
        None,
        check=influence.checked,
        tip="How much the step counts, from 0 to 1. Seconds of its input with a value for each, as in 0:0,2:0,3.5:1, "
        "change it over time",
    )
    start: float | None = moment("Where the effect begins, from the clip's start")
    end: float | None = moment("Where the effect ends, from the clip's start")
    fade: float = setting(
        0.2, limits=(0, 10), usual=(0, 1), unit="s", tip="How long it fades in and out, inside that range"
    )
    part: str = setting("all", label="Body Part", tip="The part of the body to change", choices=body_parts.PARTS)
    bones: tuple[str, ...] = setting((), tip="The bones to change, by name. Wins over the body part")
    cyclic: str = setting("auto", label="Loop", tip=CYCLIC_TIP, choices=CYCLIC)
    world: str = setting(
        "auto", tip="Whether the set stays its size when the body or its stride changes", choices=WORLDS
    )
    keep_feet: bool = setting(
        True, label="Keep Feet Planted", tip="Hold planted feet still where the legs or hips changed"
    )
    keep_body: bool = setting(
        True,
        label="Keep Body Whole",
        tip="Hold hands, knees, seat and back on what they rest on, and keep limbs out of the body and the floor",
    )
    clearance: float = setting(
        0.0,
        limits=(-0.2, 0.3),
        usual=(0, 0.1),
        unit="m",
        tip="Extra room between the body and the forearms and hands, except where they rest on something",
    )

    draft: bool = False  # no setting: a slider is being dragged, so only the legs are solved

    @property
    def makes_room(self) -> bool:
        """Whether the arms may have to move even if the effect changes no pose."""
        return self.keep_body and self.clearance > 0


def _in_range(times: Array, scope: Scope) -> Array:
    weights = np.ones(len(times))
    fade = max(scope.fade, 1e-6)
    if scope.start and scope.start > times[0]:
        weights *= smoothstep((times - scope.start) / fade)
    if scope.end is not None and scope.end < times[-1]:
        weights *= smoothstep((scope.end - times) / fade)
    return weights


def weights_at(times: Array, scope: Scope) -> Array:
    """How much a clip may change at its moments, (frames,), in seconds."""
    return np.asarray(_in_range(times, scope) * influence.influence_of(scope.influence)(times))


def empty_range_error(duration: float) -> MotionError:
    return MotionError(
        f"No frame of this {duration:.2f} s clip lies between the start and the end. "
        "Put both inside the clip, the start first."
    )


def time_weights(motion: Motion, scope: Scope, offset: float) -> Array:
    """The same for a clip that begins `offset` seconds in. A range outside it is refused."""
    times = offset + motion.times
    if not _in_range(times, scope).any():
        raise empty_range_error(times[-1])
    return weights_at(times, scope)


def fitted(scope: Scope, motion: Motion) -> Scope:
    """A loop that an effect fades into or out of cannot stay closed, unless the user insists."""
    at_start, at_end = time_weights(motion, scope, 0)[[min(motion.setup.calibration_frames, len(motion) - 1), -1]]
    return replace(scope, cyclic="no") if scope.cyclic == "auto" and abs(at_start - at_end) > _SAME_WEIGHT else scope


def weights(performance: Performance, scope: Scope) -> tuple[Array, Array]:
    """A weight for each frame of its clip, (frames,), and the joints that may change, (joints,)."""
    clip = performance.clip
    frames = time_weights(performance.whole.performance(), scope, performance.start)
    return np.pad(frames, (0, len(clip) - len(frames)), "edge"), body_parts.mask(clip.skeleton, scope.part, scope.bones)


def in_a_loop(motion: Motion, seam: cycles.Seam, work: Callable[[Motion], Edit]) -> Proposal:
    """Run an effect with the loop's neighbouring cycles in view."""
    if seam == "none":
        return Proposal.of(work(motion))
    longer = looping.with_neighbours(motion, seam)
    proposal, own = Proposal.of(work(longer)), looping.own_frames(longer)
    return replace(
        proposal,
        motion=motion if proposal.motion is longer else looping.without_neighbours(proposal.motion, motion, seam),
        feet=proposal.feet and proposal.feet.at(own),
        contacts=None if proposal.contacts is None else proposal.contacts[own],
        may_change=None if proposal.may_change is None else proposal.may_change[own],
        posed_arms=None if proposal.posed_arms is None else proposal.posed_arms[own],
    )


def faded(clip: Motion, proposal: Proposal, frames: Array, joints: Array) -> Proposal:
    """A proposal with the clip's frames, by a weight for each, (frames,), and only at some joints, (joints,)."""
    if proposal.motion is clip and not proposal.feet:
        return proposal
    result = mix(clip, proposal.motion, np.outer(frames, joints))
    if (proposal.same_footsteps or proposal.feet) and signals.has_body(clip):
        result = with_feet_attached(clip, result)
    if proposal.posed_arms is not None and (arms := clip.skeleton.humanoid("Posing arms").arms):
        proposal = replace(proposal, posed_arms=proposal.posed_arms & joints[uppers(arms)])
    if not proposal.feet:
        return replace(proposal, motion=result)
    roles = clip.skeleton.humanoid("Placing feet")
    feet, sides = proposal.feet, joints[uppers(roles.legs)]
    if not joints[roles.hips]:  # the feet do not go where the body will not
        travel = (feet.ankles - FootTargets.of(clip).ankles).mean(axis=1) * HORIZONTAL
        feet = replace(feet.moved(-travel[:, None]), stance=None)
    feet = FootTargets.of(clip).towards(feet, np.outer(frames, sides))
    return replace(proposal, motion=result, feet=feet if sides.any() else None)


def masked(motion: Motion, scope: Scope, work: Callable[[Motion, Array], Edit], fades_itself: bool = False) -> Proposal:
    """Run an effect that keeps every frame where it is on the whole performance, then keep what the scope asks for.

    It is given a weight for each frame that it sees, which only one that `fades_itself` is to go by.
    """
    performance = Performance.of(motion, scope.cyclic)
    clip, seam = performance.clip, performance.clip_seam
    frames, joints = weights(performance, scope)
    in_view = frames if seam == "none" else frames[looping.frames_in_cycle(clip, seam)[1]]
    proposal = in_a_loop(clip, seam, lambda shown: work(shown, in_view))
    proposal = faded(clip, proposal, np.ones(len(clip)) if fades_itself else frames, joints)
    return replace(proposal, performance=performance)


def delegated(motion: Motion, scope: Scope, work: Callable[[Motion, Array, Array], Edit]) -> Proposal:
    """Run an effect that may change timing and travel, and so keeps to the frames and joints by itself.

    It is shown a loop with its first frame repeated at the end, and is given weights (frames,) and a mask (joints,).
    """
    performance = Performance.of(motion, scope.cyclic)
    clip = performance.clip
    # Effects tell a loop by its ends, so one that is only called a loop is closed for them, and opened again after.
    is_rough = performance.seam != "none" and cycles.is_rough(clip)
    shown = looping.closed_like(clip, clip.take(np.array([0, 0]))) if is_rough else clip
    proposal = replace(Proposal.of(work(shown, *weights(performance, scope))), performance=performance)
    if proposal.motion is shown:
        return replace(proposal, motion=clip)
    if is_rough:
        return replace(proposal, motion=looping.closed_like(proposal.motion, clip), finished=False)
    return proposal
