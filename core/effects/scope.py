"""The wrapper that confines an effect to some frames and bones, keeps loops closed and feet planted."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..analysis import signals
from ..analysis.contacts import find_contacts, frame_speed
from ..anatomy import body_parts
from ..clip import cycles, timing
from ..clip.edit import Edit
from ..clip.kinematics import placement, positions
from ..clip.motion import LoopView, Motion
from ..clip.posing import with_feet_attached
from ..clip.skeleton import ends, joints_of
from ..clip.timing import TimeMap
from ..errors import MotionError
from ..maths import rotations
from ..maths.filters import envelope
from ..maths.vectors import HORIZONTAL, Array, length, smoothstep
from ..settings import setting
from ..solve import foot_lock

LOOP_MARGIN = 2.0  # seconds of the neighbouring cycles that an effect gets to see
_SHORTEST_REST = 0.2  # seconds for which the legs must be unchanged before the feet are let go
_LETTING_GO = 0.05  # seconds
Work = Callable[[Motion], Edit]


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


def _in_a_loop(motion: Motion, seam: cycles.Seam, work: Work) -> Edit:
    """Run with the neighbouring cycles in view, so that the seam is treated like any other moment."""
    if seam == "none":
        return work(motion)
    margin = round(LOOP_MARGIN * motion.rate)
    longer = replace(cycles.continued(motion, seam, margin, margin), loop_view=LoopView(margin, one_off=True))
    if roles := motion.skeleton.roles:  # the cycles before a climb lie below this one's floor
        lowest = placement(motion, roles.hips).position[:, 2].min()
        lowest_around = placement(longer, roles.hips).position[:, 2].min()
        longer = longer.with_setup(floor=motion.setup.floor - (lowest - lowest_around))
    edit = work(longer)
    if edit.motion is longer:
        return replace(edit, motion=motion)
    cycle = edit.motion.take(slice(margin, margin + len(motion)))
    cycle = replace(cycle, setup=motion.setup, loop_view=motion.loop_view)
    if seam == "repeats":
        cycle = _closed_like(cycle, motion)
    return replace(edit, motion=cycle)


def _closed_like(cycle: Motion, original: Motion) -> Motion:
    """The cycle's end meets its start as the original's does. The mismatch is spread over its frames."""
    original_gap = rotations.relative(original.rotations[0], original.rotations[-1])
    wanted_end = rotations.multiply(cycle.rotations[0], original_gap)
    gap = rotations.to_vector(rotations.relative(cycle.rotations[-1], wanted_end))
    spread = rotations.from_vector(np.linspace(0, 1, len(cycle))[:, None, None] * gap)
    return replace(cycle, rotations=rotations.multiply(cycle.rotations, spread))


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

    result = _in_a_loop(replace(motion, contacts=contacts), seam, work).motion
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


def _behind_lead(motion: Motion, edit: Edit) -> Edit:
    """Put the calibration pose back in front of an edit of the frames after it."""
    lead = motion.setup.lead
    result = edit.motion
    time_map = edit.time_map
    if time_map and time_map.cuts:  # the calibration pose goes with the rest of the opening
        return replace(edit, time_map=replace(time_map, source=time_map.source + lead / motion.rate))
    if time_map:
        time_map = TimeMap(
            source=np.append(0, time_map.source + lead / motion.rate),
            result=np.append(0, time_map.result + lead / result.rate),
        )
    opening = motion.take(slice(0, lead))
    joined = replace(
        result,
        rotations=rotations.continuous(np.concatenate([opening.rotations, result.rotations])),
        translations=np.concatenate([opening.translations, result.translations]),
        scales=np.concatenate([opening.scales, result.scales]),
        contacts=None if result.contacts is None else np.pad(result.contacts, [(lead, 0), (0, 0), (0, 0)]),
    )
    return replace(edit, motion=joined.with_setup(lead=lead), time_map=time_map)


def _performance(motion: Motion, scope: Scope) -> tuple[Motion, cycles.Seam]:
    """The frames after the calibration pose, and how they loop."""
    one_off = scope.cyclic == "no" or (scope.cyclic == "auto" and motion.setup.lead > 0)
    clip = motion.performance().as_one_off(one_off)
    if len(clip) < 2:
        raise MotionError("The clip is only a calibration pose, so there is no motion to change. Choose a longer one.")
    seam = cycles.seam(clip)
    if seam == "none" and scope.cyclic == "yes":
        seam = cycles.nearest_seam(clip)
    return clip, seam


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
    return _behind_lead(motion, edit) if motion.setup.lead else edit


def replanted(before: Motion, after: Motion) -> Motion:
    """A clip that was changed by other means, with its feet held where it had them."""
    clip, seam = _performance(before, Scope())
    changed = replace(after.take(slice(before.setup.lead, None)), setup=clip.setup, loop_view=clip.loop_view)
    return _finished(before, clip, Edit(changed, same_footsteps=True), Scope(), seam).motion


def masked(motion: Motion, scope: Scope, work: Work) -> Edit:
    """Run an effect that keeps every frame where it is on the whole performance, then keep what the scope asks for."""
    clip, seam = _performance(motion, scope)
    frames, joints = _weights(motion, clip, scope)
    edit = _in_a_loop(clip, seam, work)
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
    clip, seam = _performance(motion, scope)
    frames, joints = _weights(motion, clip, scope)
    if seam == "leads_on":
        clip = cycles.continued(clip, seam, 0, 1)
        frames = np.append(frames, frames[-1])
    # Effects tell a loop by its ends, so one that is only called a loop is closed for them, and opened again after.
    is_rough = seam == "repeats" and cycles.seam(clip) == "none"
    shown = _closed_like(clip, clip.take(np.array([0, 0]))) if is_rough else clip
    edit = work(shown, frames, joints)
    if edit.motion is shown:
        return replace(edit, motion=motion)
    if is_rough:
        edit = replace(edit, motion=_closed_like(edit.motion, clip))
    closes = is_rough or (seam != "none" and cycles.seam(edit.motion) == "repeats")
    edit = _finished(motion, clip, edit, scope, "repeats" if closes else "none")
    return _without_repeated_frame(motion, edit) if seam == "leads_on" else edit


def _without_repeated_frame(motion: Motion, edit: Edit) -> Edit:
    result = edit.motion.take(slice(0, -1))
    time_map = edit.time_map
    if time_map:
        time_map = TimeMap(
            source=time_map.source * motion.duration / time_map.source[-1],
            result=time_map.result * result.duration / edit.motion.duration,
        )
    return replace(edit, motion=result, time_map=time_map, same_poses=False)
