"""Working out what a run means for a rig's channels. Every refusal comes from here, before anything is written."""

from dataclasses import dataclass, replace

import numpy as np
from bpy.types import FCurve

from ...core.clip import timing
from ...core.clip.motion import Motion
from ...core.clip.posing import root_motion_joint
from ...core.errors import MotionError
from ...core.maths import leaps
from ...core.maths.vectors import Array
from ...core.notes import Note
from ...core.recipes.run import Run
from ..convert import rigify_controls, writing
from ..convert.reading import Take
from ..convert.writing import SampledChannel
from ..data import keys
from ..data.tracks import Address, Track
from ..rig import ik_limbs
from . import overruled

_LAST_FRAME = 1_048_574


@dataclass(frozen=True, eq=False)
class Plan:
    take: Take
    run: Run
    motion: Motion  # the run's result, at the samples that get keys
    channels: list[SampledChannel]  # all others keep their keys, which move with the time map
    frames: Array  # (samples,)
    notes: tuple[Note, ...] = ()  # on what cannot be written


def frames_of(take: Take, run: Run, motion: Motion) -> Array:
    return np.asarray(take.frames[0] + np.linspace(0, run.motion.duration * take.fps, len(motion)))


def _whole_frames(take: Take, run: Run) -> tuple[Array, Array]:
    """The frames nearest to the result, and its seconds at each. Both are (frames,), and end where it ends."""
    first, last = np.round(frames_of(take, run, run.motion)[[0, -1]])
    frames = np.arange(first, max(last, first + 1) + 1)
    seconds = (frames - take.frames[0]) / take.fps
    seconds[[0, -1]] = 0, run.motion.duration
    return frames, np.clip(seconds, 0, run.motion.duration)


def _sampled_channels(take: Take, keyed: dict[Address, FCurve]) -> Array:
    """Which have a key on every sample, as a capture's do, (joints, 3)."""
    found = np.zeros((len(take.motion.skeleton), 3), bool)
    for j, joint in enumerate(take.joints):
        for column, name in enumerate(joint.properties):
            own = [curve for index in range(4) if (curve := keyed.get((joint.path(name), index)))]
            found[j, column] = bool(own) and all(
                not curve.mute and keys.lie_on(keys.coordinates(curve)[:, 0], take.frames) for curve in own
            )
    return found


def _check_pins(run: Run, limbs: list[ik_limbs.IkLimb]) -> None:
    pinned = {step.settings.part for step in run.steps if step.effect.pins and not step.skipped}
    for limb in limbs:
        if limb.part in pinned and not limb.leads:
            raise MotionError(
                f"The {limb.part.replace('_', ' ')} follows its IK target '{limb.constraint.target.name}', so a pin "
                "would not show. Hold that target still instead, or turn the constraint off."
            )


def _on_rigify(take: Take, track: Track, run: Run) -> Plan:
    motion = run.motion
    frames = frames_of(take, run, motion)
    controls = rigify_controls.plan(take, track, run.edit, frames)
    channels = [replace(channel, tolerance=float(run.tolerances.max())) for channel in controls]
    thrown_at = rigify_controls.thrown_at(take, run.edit)
    if run.on_whole_frames:
        sides = leaps.side_of(thrown_at, frames)
        frames, seconds = _whole_frames(take, run)
        at, new_sides = seconds * motion.rate, leaps.side_of(thrown_at.round(), frames)  # as a switch's key moves
        channels = [replace(own, values=leaps.sampled(own.values, sides, at, new_sides)) for own in channels]
        motion = timing.sample(motion, seconds, take.fps)
    elif not keys.lie_on(frames, frames[0].round() + np.arange(len(frames))):
        channels = [replace(channel, leaps_at=tuple(thrown_at)) for channel in channels]
    return Plan(take, run, motion, channels, frames)


def _writable(take: Take, run: Run) -> tuple[Array, list[Note]]:
    """The rebuilt channels, (joints, 3), less those that constraints look after."""
    skeleton = take.motion.skeleton
    wanted = np.array(run.rebuilt)
    if run.edit.time_map and 0 in skeleton.driven and skeleton.roles and root_motion_joint(take.motion) != 0:
        wanted[0] = False  # what carries the rig keeps its own timing
    if not (run.poses and skeleton.driven):
        return wanted, []
    limbs = ik_limbs.find(take.rig, skeleton)
    _check_pins(run, limbs)
    for joint in sorted(overruled.under_the_body(take)):
        if wanted[joint].any():
            raise writing.driven_refusal(take, joint)
    wanted[[joint for limb in limbs for joint in limb.joints]] = False
    if not any(step.effect.rearranges for step in run.steps):
        wanted[[joint for limb in limbs for joint in limb.targets(skeleton)]] = False
    left = {joint for joint in overruled.joints(take) if wanted[joint].any()}
    wanted[list(left)] = False
    wanted[list(skeleton.driven), 2] = False  # what was read of their scale includes what they inherit
    return wanted, overruled.notes(take, left)


def _on_bones(take: Take, track: Track, run: Run) -> Plan:
    keyed = track.by_address()
    wanted, notes = _writable(take, run)
    tolerances = run.tolerances
    motion = run.motion
    is_plain = not take.motion.skeleton.driven
    moves_samples = run.edit.time_map is not None
    if run.on_whole_frames:
        frames, seconds = _whole_frames(take, run)
        if not keys.lie_on(frames_of(take, run, motion), frames):
            motion = timing.sample(motion, seconds, take.fps)
        moves_samples = moves_samples or not keys.lie_on(take.frames, frames)
    else:
        if moves_samples and is_plain:
            motion = timing.at_rate(motion, take.motion.rate)
        frames = frames_of(take, run, motion)
    if moves_samples and is_plain:
        # A capture is keyed at its own rate again, as a file is. Keys that were set by hand only move.
        sampled = _sampled_channels(take, keyed)
        tolerances = np.where(sampled & ~wanted, run.tolerance, tolerances)
        wanted = wanted | sampled
    channels = writing.plan(take, keyed, motion.resized(1 / run.edit.scale), wanted, tolerances)
    return Plan(take, run, motion, channels, frames, tuple(notes))


def plan(take: Take, track: Track, run: Run) -> Plan:
    """`track` is the one that was read."""
    if (last := take.frames[0] + run.motion.duration * take.fps) > _LAST_FRAME:
        raise MotionError(f"The result would end at frame {last:,.0f}, past Blender's last. Make it shorter.")
    is_plain = not (take.body or take.motion.skeleton.driven)
    if not run.rebuilt.any() and not (run.on_whole_frames and is_plain):
        return Plan(take, run, run.motion, [], frames_of(take, run, run.motion))
    if run.poses:
        writing.check_even_scale(take)
    made = _on_rigify(take, track, run) if take.body else _on_bones(take, track, run)
    writing.check_unmuted(track.by_address(), made.channels)
    return made
