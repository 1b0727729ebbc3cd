"""Working out what a run means for a rig's channels. Every refusal comes from here, before anything is written."""

from dataclasses import dataclass, replace

import numpy as np
from bpy.types import FCurve

from ...core.clip import timing
from ...core.clip.motion import Motion
from ...core.clip.posing import carrier
from ...core.errors import MotionError
from ...core.maths.vectors import Array
from ...core.recipes.run import Run
from ..convert import rigify_controls, writing
from ..convert.reading import Take
from ..convert.writing import Channel
from ..data import keys
from ..data.tracks import Address, Track
from ..rig import ik_limbs

_LAST_FRAME = 1_048_574


@dataclass(frozen=True, eq=False)
class Plan:
    take: Take
    run: Run
    motion: Motion  # the run's result, at the samples that get keys
    channels: list[Channel]  # all others keep their keys, which move with the time map

    @property
    def frames(self) -> Array:
        return _frames(self.take, self.run, self.motion)


def _frames(take: Take, run: Run, motion: Motion) -> Array:
    return np.asarray(take.frames[0] + np.linspace(0, run.motion.duration * take.fps, len(motion)))


def _sampled_channels(take: Take, keyed: dict[Address, FCurve]) -> Array:
    """Which have a key on every sample, as a capture's do, (joints, 3)."""
    found = np.zeros((len(take.joints), 3), bool)
    for j, joint in enumerate(take.joints):
        for column, name in enumerate(joint.properties):
            own = [curve for index in range(4) if (curve := keyed.get((joint.path(name), index)))]
            found[j, column] = bool(own) and all(
                not curve.mute and keys.lie_on(keys.coordinates(curve)[:, 0], take.frames) for curve in own
            )
    return found


def _check_pins(run: Run, limbs: list[ik_limbs.IkLimb]) -> None:
    pinned = {step.settings.part for step in run.steps if step.effect.pins and not step.muted}
    for limb in limbs:
        if limb.part in pinned and not limb.leads:
            raise MotionError(
                f"The {limb.part.replace('_', ' ')} follows its IK target '{limb.constraint.target.name}', so a pin "
                "would not show. Hold that target still instead, or turn the constraint off."
            )


def plan(take: Take, track: Track, run: Run) -> Plan:
    """`track` is the one that was read."""
    if (last := take.frames[0] + run.motion.duration * take.fps) > _LAST_FRAME:
        raise MotionError(f"The result would end at frame {last:,.0f}, past Blender's last. Make it shorter.")
    if not run.rebuilt.any():
        return Plan(take, run, run.motion, [])
    keyed, motion, wanted = track.by_address(), run.motion, run.rebuilt
    if run.poses:
        writing.check_even_scale(take)
    if take.body:
        controls = rigify_controls.plan(take, track, run.edit, _frames(take, run, motion))
        channels = [replace(channel, tolerance=float(run.tolerances.max())) for channel in controls]
    else:
        skeleton = take.motion.skeleton
        limbs = ik_limbs.find(take.rig, skeleton) if run.poses else []
        _check_pins(run, limbs)
        left = [joint for limb in limbs for joint in limb.joints]
        if run.edit.time_map and 0 in skeleton.driven and skeleton.roles and carrier(take.motion) != 0:
            left.append(0)  # what carries the rig keeps its own timing
        wanted = wanted & ~skeleton.mask(left)[:, None]
        for joint in sorted(skeleton.driven):
            if run.poses and wanted[joint].any():
                raise writing.driven_refusal(take, joint)
        if run.edit.time_map and not take.motion.skeleton.driven:
            # A capture is keyed at its own rate again, as a file is. Keys that were set by hand only move.
            motion = timing.at_rate(motion, take.motion.rate)
            wanted = wanted | _sampled_channels(take, keyed)
        channels = writing.plan(take, keyed, motion.resized(1 / run.edit.scale), wanted, run.tolerances)
    writing.check_unmuted(keyed, channels)
    return Plan(take, run, motion, channels)
