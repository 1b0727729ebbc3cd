"""The wrapper that confines an effect to some frames and bones, keeps loops closed and feet planted."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from . import cycles, parts, planting, rotations, timing
from .contacts import find_contacts
from .edit import Edit
from .errors import MotionError
from .filters import envelope
from .kinematics import positions
from .motion import Motion
from .settings import setting
from .timing import TimeMap
from .vectors import Array, length, smoothstep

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
    part: str = setting("all", label="Body Part", tip="The part of the body to change", choices=parts.PARTS)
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
    longer = cycles.continued(motion, seam, margin, margin)
    if roles := motion.skeleton.roles:  # the cycles before a climb lie below this one's floor
        own, lowest = (positions(clip, [roles.hips])[..., 2].min() for clip in (motion, longer))
        longer = longer.with_setup(floor=motion.setup.floor - (own - lowest))
    edit = work(longer)
    if edit.motion is longer:
        return replace(edit, motion=motion)
    cycle = replace(edit.motion.take(slice(margin, margin + len(motion))), setup=motion.setup)
    if seam == "repeats":
        # What is left of a mismatch is spread over the cycle.
        gap = rotations.relative(
            cycle.rotations[-1], rotations.multiply(cycle.rotations[0], rotations.relative(*motion.rotations[[0, -1]]))
        )
        spread = rotations.from_vector(np.linspace(0, 1, len(cycle))[:, None, None] * rotations.to_vector(gap))
        cycle = replace(cycle, rotations=rotations.multiply(cycle.rotations, spread))
    return replace(edit, motion=cycle)


def _feet_kept(before: Motion, after: Motion, contacts: Callable[[], Array], seam: cycles.Seam) -> Motion:
    """Plant the feet wherever the legs or hips differ between the two."""
    skeleton = after.skeleton
    if skeleton.roles is None:
        return after
    joints = sorted({j for leg in skeleton.roles.legs for end in leg.joints for j in skeleton.lineage(end)})
    if skeleton.driven.intersection(joints):
        return after  # on a control rig the channels are not the legs
    turned = rotations.angle(before.rotations[:, joints], after.rotations[:, joints])
    changed = (
        np.maximum(turned, length(before.translations[:, joints] - after.translations[:, joints])).max(axis=1) > 1e-6
    )
    if not changed.any():
        return after
    # A moment at which the change passes through zero is no reason to let go of the feet.
    reach = max(round(0.1 * after.rate), 1)
    busy = np.convolve(np.pad(changed, reach, "edge"), np.ones(2 * reach + 1), "valid") > 0
    resting = np.convolve(np.pad(~busy, reach, "edge"), np.ones(2 * reach + 1), "valid") > 0
    active = np.round(1 - envelope(resting.astype(float), 0.05, after.rate), 9)
    margin = 0 if seam == "none" else round(LOOP_MARGIN * after.rate)

    def work(clip: Motion) -> Edit:
        return Edit(planting.plant(clip, find_contacts(clip), active=np.pad(active, margin, "wrap")).motion)

    return replace(_in_a_loop(replace(after, contacts=contacts()), seam, work).motion, contacts=after.contacts)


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
    time_map = edit.time_map and TimeMap(
        np.append(0, edit.time_map.source + lead / motion.rate), np.append(0, edit.time_map.result + lead / result.rate)
    )
    return replace(edit, motion=joined.with_setup(lead=lead), time_map=time_map)


def within(motion: Motion, scope: Scope, work: Work, filters_in_time: bool) -> Edit:
    """Run an effect on the whole performance, then keep only what the scope asks for.

    An effect that `filters_in_time` keeps every frame where it is, and sees a loop's neighbouring cycles.
    """
    clip = motion.performance()
    if len(clip) < 2:
        raise MotionError("The clip is only a calibration pose, so there is no motion to change. Choose a longer one.")
    seam = "none" if scope.cyclic == "no" else cycles.seam(clip if scope.cyclic == "yes" else motion)
    seam = "leads_on" if seam == "none" and scope.cyclic == "yes" else seam
    joints, frames = (
        parts.mask(clip.skeleton, scope.part, scope.bones),
        _time_weights(clip, scope, motion.setup.lead / motion.rate),
    )
    edit = _in_a_loop(clip, seam, work) if filters_in_time else work(clip)
    if edit.motion is clip:
        return replace(edit, motion=motion)

    source_times = edit.time_map.inverse()(edit.motion.times) if edit.time_map else clip.times
    before = timing.sample(clip, source_times, edit.motion.rate) if edit.time_map else clip
    result = mix(before, edit.motion, np.outer(np.interp(source_times, clip.times, frames), joints))

    def contacts() -> Array:
        return timing.nearest(find_contacts(clip), source_times * clip.rate) if edit.contacts is None else edit.contacts

    if scope.keep_feet and not edit.same_poses:
        result = _feet_kept(
            before, result, contacts, seam if filters_in_time or cycles.seam(result) == seam else "none"
        )
    edit = replace(edit, motion=result)
    return _behind_lead(motion, edit) if motion.setup.lead else edit
