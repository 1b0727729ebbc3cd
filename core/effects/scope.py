"""The wrapper that confines an effect to some frames and bones, keeps loops closed and calls the solver."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..analysis import signals
from ..anatomy import body_parts
from ..clip import cycles, influence
from ..clip.edit import Edit
from ..clip.lead import behind_lead
from ..clip.motion import Motion
from ..clip.posing import with_feet_attached
from ..errors import MotionError
from ..maths import rotations
from ..maths.vectors import Array, smoothstep
from ..settings import moment, setting
from ..solve.constraints import Constraints
from .keeping import kept, solved
from .looping import closed_like, in_a_loop, performance, without_repeated_frame

_SAME_WEIGHT = 0.01
CYCLIC_TIP = "Whether the clip is a loop that must stay closed"
CYCLIC = {"auto": "If its end meets its start", "yes": "Treat it as a loop", "no": "Treat it as a one-off"}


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

    draft: bool = False  # no setting: a slider is being dragged, so the solver is left out

    @property
    def makes_room(self) -> bool:
        """Whether the arms may have to move even if the effect changes no pose."""
        return self.keep_body and self.clearance > 0


def mix(a: Motion, b: Motion, weights: Array) -> Motion:
    """From a to b by weights (frames, joints). Where a weight is 0 or 1 the result is exact."""
    if (weights == 1).all():
        return b
    share = weights[..., None]
    partly = (weights > 0) & (weights < 1)
    turns = np.where(share == 1, b.rotations, a.rotations)
    turns[partly] = rotations.slerp(a.rotations[partly], b.rotations[partly], weights[partly])
    translations = a.translations + share * (b.translations - a.translations)
    return replace(
        b,
        rotations=rotations.continuous(turns),
        translations=translations,
        scales=a.scales + share * (b.scales - a.scales),
    )


def time_weights(motion: Motion, scope: Scope, offset: float) -> Array:
    """How much each frame may change, (frames,), of a clip that begins `offset` seconds in."""
    times = offset + motion.times
    weights = np.ones(len(motion))
    fade = max(scope.fade, 1e-6)
    if scope.start and scope.start > offset:
        weights *= smoothstep((times - scope.start) / fade)
    if scope.end is not None and scope.end < times[-1]:
        weights *= smoothstep((scope.end - times) / fade)
    if not weights.any():
        raise MotionError(
            f"No frame of this {times[-1]:.2f} s clip lies between the start and the end. Give them in seconds."
        )
    return np.asarray(weights * influence.influence_of(scope.influence)(times))


def fitted(scope: Scope, motion: Motion) -> Scope:
    """A loop that an effect fades into or out of cannot stay closed, unless the user insists."""
    at_start, at_end = time_weights(motion, scope, 0)[[min(motion.setup.lead, len(motion) - 1), -1]]
    return replace(scope, cyclic="no") if scope.cyclic == "auto" and abs(at_start - at_end) > _SAME_WEIGHT else scope


def _weights(motion: Motion, clip: Motion, scope: Scope) -> tuple[Array, Array]:
    """A weight for each frame of the motion's performance, (frames,), and the joints that may change, (joints,)."""
    frames = time_weights(clip, scope, motion.setup.lead / motion.rate)
    return frames, body_parts.mask(clip.skeleton, scope.part, scope.bones)


def _finished(motion: Motion, clip: Motion, edit: Edit, scope: Scope, seam: cycles.Seam) -> Edit:
    result = edit.motion
    if scope.makes_room:
        edit = replace(edit, same_poses=False, finished=False)
    # On a control rig the channels are not the body.
    if signals.has_body(result) and not (edit.same_poses or edit.finished or (scope.draft and not scope.makes_room)):
        frames, joints = _weights(motion, clip, scope)
        rules = Constraints(whole=scope.keep_body, clearance=scope.clearance, frames=frames, joints=joints)
        result = kept(clip, edit, rules, scope.keep_feet and not scope.draft, seam)
    edit = replace(edit, motion=result.as_one_off(False))
    return behind_lead(motion, edit) if motion.setup.lead else edit


def replanted(before: Motion, after: Motion, scope: Scope, limits: str) -> Motion:
    """A clip that was changed by other means, after the solver."""
    clip, seam = performance(before, scope.cyclic)
    changed = replace(after.take(slice(before.setup.lead, None)), setup=clip.setup, loop_view=clip.loop_view)
    return _finished(before, clip, Edit(changed, same_footsteps=True, limits=limits), scope, seam).motion


def solved_behind_lead(source: Motion, proposal: Motion, rules: Constraints, cyclic: str = "auto") -> Motion:
    """The solver, for two whole clips with the same frames. Rules with frames leave out the calibration pose."""
    clip, seam = performance(source, cyclic)
    changed = proposal.performance().as_one_off(clip.loop_view.one_off)
    edit = Edit(solved(clip, changed, rules, seam).as_one_off(False))
    return (behind_lead(proposal, edit) if proposal.setup.lead else edit).motion


def masked(motion: Motion, scope: Scope, work: Callable[[Motion, Array], Edit], fades_itself: bool = False) -> Edit:
    """Run an effect that keeps every frame where it is on the whole performance, then keep what the scope asks for.

    It is given a weight for each frame that it sees, which only one that `fades_itself` is to go by.
    """
    clip, seam = performance(motion, scope.cyclic)
    frames, joints = _weights(motion, clip, scope)

    def in_view(longer: Motion) -> Edit:
        own_frames = np.arange(len(longer)) - longer.loop_view.margin
        return work(longer, frames if seam == "none" else frames[own_frames % cycles.period(clip, seam)])

    edit = in_a_loop(clip, seam, in_view)
    if edit.motion is clip and not scope.makes_room:
        return replace(edit, motion=motion)
    result = mix(clip, edit.motion, np.outer(np.ones(len(clip)) if fades_itself else frames, joints))
    if edit.same_footsteps and signals.has_body(clip):
        result = with_feet_attached(clip, result)
    return _finished(motion, clip, replace(edit, motion=result), scope, seam)


def delegated(motion: Motion, scope: Scope, work: Callable[[Motion, Array, Array], Edit]) -> Edit:
    """Run an effect that may change timing and travel, and so keeps to the frames and joints by itself.

    It is shown a loop with its first frame repeated at the end, and is given weights (frames,) and a mask (joints,).
    """
    clip, seam = performance(motion, scope.cyclic)
    frames, joints = _weights(motion, clip, scope)
    if seam == "leads_on":
        clip = cycles.continued(clip, seam, 0, 1)
        frames = np.append(frames, frames[-1])
    # Effects tell a loop by its ends, so one that is only called a loop is closed for them, and opened again after.
    is_rough = seam == "repeats" and cycles.is_rough(clip)
    shown = closed_like(clip, clip.take(np.array([0, 0]))) if is_rough else clip
    edit = work(shown, frames, joints)
    if edit.motion is shown and not scope.makes_room:
        return replace(edit, motion=motion)
    if is_rough:
        edit = replace(edit, motion=closed_like(edit.motion, clip), finished=False)
    closes = is_rough or (seam != "none" and cycles.seam(edit.motion) == "repeats")
    edit = _finished(motion, clip, edit, scope, "repeats" if closes else "none")
    return without_repeated_frame(motion, edit) if seam == "leads_on" else edit
