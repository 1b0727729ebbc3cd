"""The wrapper that confines an effect to some frames and bones, keeps loops closed and feet planted."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..analysis import signals
from ..analysis.contacts import find_contacts, frame_speed
from ..anatomy import body_parts
from ..clip import cycles, timing
from ..clip.edit import Edit
from ..clip.kinematics import positions
from ..clip.lead import behind_lead
from ..clip.motion import Motion
from ..clip.posing import with_feet_attached
from ..clip.skeleton import ends, joints_of
from ..errors import MotionError
from ..maths import rotations
from ..maths.filters import envelope
from ..maths.vectors import HORIZONTAL, Array, length, smoothstep
from ..settings import setting
from ..solve import foot_lock
from .looping import LOOP_MARGIN, Work, closed_like, in_a_loop, performance, without_repeated_frame

_SHORTEST_REST = 0.2  # seconds for which the legs must be unchanged before the feet are let go
_LETTING_GO = 0.05  # seconds


@dataclass(frozen=True)
class Scope:
    start: float | None = setting(
        None, limits=(0, 100_000), usual=(0, 60), unit="s", tip="Where the effect begins, from the clip's start"
    )
    end: float | None = setting(
        None, limits=(0, 100_000), usual=(0, 60), unit="s", tip="Where the effect ends, from the clip's start"
    )
    fade: float = setting(
        0.2, limits=(0, 10), usual=(0, 1), unit="s", tip="How long it fades in and out, inside that range"
    )
    part: str = setting("all", label="Body Part", tip="The part of the body to change", choices=body_parts.PARTS)
    bones: tuple[str, ...] = setting((), tip="The bones to change, by name. Wins over the body part")
    cyclic: str = setting(
        "auto",
        label="Loop",
        tip="Whether the clip is a loop that must stay closed",
        choices={"auto": "If its end meets its start", "yes": "Treat it as a loop", "no": "Treat it as a one-off"},
    )
    keep_feet: bool = setting(
        True, label="Keep Feet Planted", tip="Hold planted feet still where the legs or hips changed"
    )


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


def _time_weights(motion: Motion, scope: Scope, offset: float) -> Array:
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
    return weights


def planted(
    motion: Motion, contacts: Array, seam: cycles.Seam, active: Array | None = None, guide: Motion | None = None
) -> Motion:
    """The clip with its feet held at these contacts, where a guide has them if there is one, and its loop closed.

    `contacts` is (frames, 2, 2), and `active` weighs each frame, (frames,).
    """
    margin = 0 if seam == "none" else round(LOOP_MARGIN * motion.rate)
    weights = None if active is None else np.pad(active, margin, "wrap")
    if guide and margin:
        guide = cycles.continued(guide, seam, margin, margin)

    def work(clip: Motion) -> Edit:
        return Edit(foot_lock.plant(clip, find_contacts(clip), active=weights, guide=guide).motion)

    result = in_a_loop(replace(motion, contacts=contacts), seam, work).motion
    return replace(result, contacts=motion.contacts)


def _widened(mask: Array, reach: int) -> Array:
    """True within this many frames of a true one. Both are (frames,)."""
    return np.convolve(np.pad(mask, reach, "edge"), np.ones(2 * reach + 1), "valid") > 0


def _legs_changed(before: Motion, after: Motion) -> Array:
    """A weight, (frames,): 1 where legs or hips differ between the two, easing to 0 where they do not."""
    if not signals.has_body(after):  # on a control rig the channels are not the legs
        return np.zeros(len(after))
    legs = after.skeleton.humanoid("Planting feet").legs
    moved = positions(after, joints_of(legs)) - positions(before, joints_of(legs))
    # A path that is only shifted, as it is after an edited range, leaves the feet as they were.
    shift = moved[:, :1] * HORIZONTAL
    bent = length(moved - shift).max(axis=1)
    turned = rotations.angle(before.rotations[:, ends(legs)], after.rotations[:, ends(legs)]).max(axis=1)
    sliding = frame_speed(np.diff(shift[:, 0], axis=0))
    changed = np.maximum.reduce([bent, turned, sliding]) > 1e-6
    # A moment at which the change passes through zero is no reason to let go of the feet.
    reach = max(round(_SHORTEST_REST / 2 * after.rate), 1)
    resting = _widened(~_widened(changed, reach), reach)
    return np.asarray(np.round(1 - envelope(resting.astype(float), _LETTING_GO, after.rate), 9))


def _weights(motion: Motion, clip: Motion, scope: Scope) -> tuple[Array, Array]:
    """A weight for each frame of the motion's performance, (frames,), and the joints that may change, (joints,)."""
    frames = _time_weights(clip, scope, motion.setup.lead / motion.rate)
    return frames, body_parts.mask(clip.skeleton, scope.part, scope.bones)


def _with_feet_kept(clip: Motion, edit: Edit, seam: cycles.Seam) -> Motion:
    result = edit.motion
    if edit.time_map:
        moments = edit.time_map.inverse()(result.times)
        unedited = timing.sample(clip, moments, result.rate)
    else:
        moments = clip.times
        unedited = clip
    active = _legs_changed(unedited, result)
    if not active.any():
        return result
    contacts = edit.contacts
    if contacts is None:
        contacts = timing.nearest(find_contacts(clip), moments * clip.rate)
    return planted(result, contacts, seam, active, guide=clip if edit.same_footsteps else None)


def _finished(motion: Motion, clip: Motion, edit: Edit, scope: Scope, seam: cycles.Seam) -> Edit:
    result = edit.motion
    if scope.keep_feet and not edit.same_poses:
        result = _with_feet_kept(clip, edit, seam)
    edit = replace(edit, motion=result.as_one_off(False))
    return behind_lead(motion, edit) if motion.setup.lead else edit


def replanted(before: Motion, after: Motion) -> Motion:
    """A clip that was changed by other means, with its feet held where it had them."""
    clip, seam = performance(before, "auto")
    changed = replace(after.take(slice(before.setup.lead, None)), setup=clip.setup, loop_view=clip.loop_view)
    return _finished(before, clip, Edit(changed, same_footsteps=True), Scope(), seam).motion


def masked(motion: Motion, scope: Scope, work: Work) -> Edit:
    """Run an effect that keeps every frame where it is on the whole performance, then keep what the scope asks for."""
    clip, seam = performance(motion, scope.cyclic)
    frames, joints = _weights(motion, clip, scope)
    edit = in_a_loop(clip, seam, work)
    if edit.motion is clip:
        return replace(edit, motion=motion)
    result = mix(clip, edit.motion, np.outer(frames, joints))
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
    is_rough = seam == "repeats" and cycles.seam(clip) == "none"
    shown = closed_like(clip, clip.take(np.array([0, 0]))) if is_rough else clip
    edit = work(shown, frames, joints)
    if edit.motion is shown:
        return replace(edit, motion=motion)
    if is_rough:
        edit = replace(edit, motion=closed_like(edit.motion, clip))
    closes = is_rough or (seam != "none" and cycles.seam(edit.motion) == "repeats")
    edit = _finished(motion, clip, edit, scope, "repeats" if closes else "none")
    return without_repeated_frame(motion, edit) if seam == "leads_on" else edit
