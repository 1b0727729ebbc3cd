"""The wrapper that confines an effect to some frames and bones, keeps loops closed and feet planted."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..analysis import signals
from ..analysis.contacts import find_contacts
from ..anatomy import body_parts
from ..clip import cycles, timing
from ..clip.edit import Edit
from ..clip.kinematics import positions
from ..clip.motion import LoopView, Motion
from ..clip.posing import with_feet_attached
from ..clip.timing import TimeMap
from ..errors import MotionError
from ..maths import rotations
from ..maths.filters import envelope
from ..maths.vectors import Array, length, smoothstep
from ..settings import setting
from ..solve import foot_lock

LOOP_MARGIN = 2.0  # seconds of the neighbouring cycles that an effect gets to see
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
    share, partly = weights[..., None], (weights > 0) & (weights < 1)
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
    times, weights = offset + motion.times, np.ones(len(motion))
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
        own, lowest = (positions(clip, [roles.hips])[..., 2].min() for clip in (motion, longer))
        longer = longer.with_setup(floor=motion.setup.floor - (own - lowest))
    edit = work(longer)
    if edit.motion is longer:
        return replace(edit, motion=motion)
    cycle = replace(
        edit.motion.take(slice(margin, margin + len(motion))), setup=motion.setup, loop_view=motion.loop_view
    )
    if seam == "repeats":
        # What is left of a mismatch is spread over the cycle.
        gap = rotations.relative(
            cycle.rotations[-1], rotations.multiply(cycle.rotations[0], rotations.relative(*motion.rotations[[0, -1]]))
        )
        spread = rotations.from_vector(np.linspace(0, 1, len(cycle))[:, None, None] * rotations.to_vector(gap))
        cycle = replace(cycle, rotations=rotations.multiply(cycle.rotations, spread))
    return replace(edit, motion=cycle)


def planted(
    motion: Motion, contacts: Array, seam: cycles.Seam, active: Array | None = None, guide: Motion | None = None
) -> Motion:
    """The clip with its feet held at these contacts, where a guide has them if there is one, and its loop closed."""
    margin = 0 if seam == "none" else round(LOOP_MARGIN * motion.rate)
    weights = None if active is None else np.pad(active, margin, "wrap")
    steps = cycles.continued(guide, seam, margin, margin) if guide and margin else guide

    def work(clip: Motion) -> Edit:
        return Edit(foot_lock.plant(clip, find_contacts(clip), active=weights, guide=steps).motion)

    return replace(_in_a_loop(replace(motion, contacts=contacts), seam, work).motion, contacts=motion.contacts)


def _legs_changed(before: Motion, after: Motion) -> Array:
    """A weight for each frame: 1 where legs or hips differ between the two, easing to 0 where they do not."""
    if not signals.has_body(after):  # on a control rig the channels are not the legs
        return np.zeros(len(after))
    joints = [j for leg in after.skeleton.humanoid("Planting feet").legs for j in leg.joints]
    ends = joints[2::3]
    moved = positions(after, joints) - positions(before, joints)
    # A path that is only shifted, as it is after an edited range, leaves the feet as they were.
    shift = moved[:, :1] * [1, 1, 0]
    turned = rotations.angle(before.rotations[:, ends], after.rotations[:, ends]).max(axis=1)
    steps = np.pad(length(np.diff(shift[:, 0], axis=0)), 1, "edge")
    sliding = np.minimum(steps[1:], steps[:-1])
    changed = np.maximum.reduce([length(moved - shift).max(axis=1), turned, sliding]) > 1e-6
    # A moment at which the change passes through zero is no reason to let go of the feet.
    reach = max(round(0.1 * after.rate), 1)
    busy = np.convolve(np.pad(changed, reach, "edge"), np.ones(2 * reach + 1), "valid") > 0
    resting = np.convolve(np.pad(~busy, reach, "edge"), np.ones(2 * reach + 1), "valid") > 0
    return np.asarray(np.round(1 - envelope(resting.astype(float), 0.05, after.rate), 9))


def _behind_lead(motion: Motion, edit: Edit) -> Edit:
    """Put the calibration pose back in front of an edit of the frames after it."""
    lead, result = motion.setup.lead, edit.motion
    opening = motion.take(slice(0, lead))
    turns = rotations.continuous(np.concatenate([opening.rotations, result.rotations]))
    joined = replace(
        result,
        rotations=turns,
        translations=np.concatenate([opening.translations, result.translations]),
        scales=np.concatenate([opening.scales, result.scales]),
        contacts=None if result.contacts is None else np.pad(result.contacts, [(lead, 0), (0, 0), (0, 0)]),
    )
    if edit.time_map and edit.time_map.cuts:  # the calibration pose goes with the rest of the opening
        return replace(edit, time_map=replace(edit.time_map, source=edit.time_map.source + lead / motion.rate))
    time_map = edit.time_map and TimeMap(
        np.append(0, edit.time_map.source + lead / motion.rate), np.append(0, edit.time_map.result + lead / result.rate)
    )
    return replace(edit, motion=joined.with_setup(lead=lead), time_map=time_map)


def _scoped(motion: Motion, scope: Scope) -> tuple[Motion, cycles.Seam, Array, Array]:
    """The performance, how it loops, a weight for each of its frames, and the joints that may change."""
    clip = motion.performance().as_one_off(scope.cyclic == "no" or (scope.cyclic == "auto" and motion.setup.lead > 0))
    if len(clip) < 2:
        raise MotionError("The clip is only a calibration pose, so there is no motion to change. Choose a longer one.")
    seam = cycles.seam(clip)
    seam = cycles.nearest_seam(clip) if seam == "none" and scope.cyclic == "yes" else seam
    return (
        clip,
        seam,
        _time_weights(clip, scope, motion.setup.lead / motion.rate),
        body_parts.mask(clip.skeleton, scope.part, scope.bones),
    )


def _finished(motion: Motion, clip: Motion, edit: Edit, scope: Scope, seam: cycles.Seam) -> Edit:
    result = edit.motion
    if scope.keep_feet and not edit.same_poses:
        moments = edit.time_map.inverse()(result.times) if edit.time_map else clip.times
        active = _legs_changed(timing.sample(clip, moments, result.rate) if edit.time_map else clip, result)
        if active.any():
            contacts = (
                timing.nearest(find_contacts(clip), moments * clip.rate) if edit.contacts is None else edit.contacts
            )
            result = planted(result, contacts, seam, active, clip if edit.same_footsteps else None)
    edit = replace(edit, motion=result.as_one_off(False))
    return _behind_lead(motion, edit) if motion.setup.lead else edit


def replanted(before: Motion, after: Motion) -> Motion:
    """A clip that was changed by other means, with its feet held where it had them."""
    clip, seam, _, _ = _scoped(before, Scope())
    changed = replace(after.take(slice(before.setup.lead, None)), setup=clip.setup, loop_view=clip.loop_view)
    return _finished(before, clip, Edit(changed, same_footsteps=True), Scope(), seam).motion


def masked(motion: Motion, scope: Scope, work: Work) -> Edit:
    """Run an effect that keeps every frame where it is on the whole performance, then keep what the scope asks for."""
    clip, seam, frames, joints = _scoped(motion, scope)
    edit = _in_a_loop(clip, seam, work)
    if edit.motion is clip:
        return replace(edit, motion=motion)
    result = mix(clip, edit.motion, np.outer(frames, joints))
    if edit.same_footsteps and signals.has_body(clip):
        result = with_feet_attached(clip, result)
    return _finished(motion, clip, replace(edit, motion=result), scope, seam)


def delegated(motion: Motion, scope: Scope, work: Callable[[Motion, Array, Array], Edit]) -> Edit:
    """Run an effect that may change timing and travel, and so keeps to the frames and joints by itself.

    It is shown a loop with its first frame repeated at the end.
    """
    clip, seam, frames, joints = _scoped(motion, scope)
    if open_ended := seam == "leads_on":
        clip, frames = cycles.continued(clip, seam, 0, 1), np.append(frames, frames[-1])
    edit = work(clip, frames, joints)
    if edit.motion is clip:
        return replace(edit, motion=motion)
    closes = seam != "none" and cycles.seam(edit.motion) == "repeats"
    if not open_ended:
        return _finished(motion, clip, edit, scope, seam if closes else "none")
    edit = _finished(motion, clip, edit, scope, "repeats" if closes else "none")
    result = edit.motion.take(slice(0, -1))
    time_map = edit.time_map and TimeMap(
        edit.time_map.source * motion.duration / edit.time_map.source[-1],
        edit.time_map.result * result.duration / edit.motion.duration,
    )
    return replace(edit, motion=result, time_map=time_map, same_poses=False)
