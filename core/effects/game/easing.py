"""Easing a clip into given poses at its ends. A foot makes up its share while it is in the air."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...analysis import signals
from ...analysis.bends import hinges
from ...analysis.repeating import main_joints
from ...analysis.speed import ground_velocity
from ...anatomy import measurements
from ...clip import stepped
from ...clip.kinematics import placement, positions
from ...clip.motion import Motion
from ...clip.posing import shifted, with_feet_attached
from ...clip.skeleton import Limb
from ...contact.soles import sole_points
from ...maths import quat
from ...maths.vectors import HORIZONTAL, Array, length, ramp, smoothstep
from ...solve import two_bone

Targets = Mapping[int, Motion]  # a pose for the frame 0, the frame -1 or both
Weights = Mapping[int, Array]  # for each of those, (frames,)

# Chosen by eye, on KayKit's Knight.
_SHORTEST_EASE = 0.35  # seconds
_EASE_SPEED = 0.3  # statures a second, on average
_SHORTEST_LANDING = 0.2  # seconds
_OFF_THE_GROUND = (0.015, 0.08)  # leg lengths
_SLIDING = (0.15, 1.5)  # leg lengths a second, over which a foot on the ground may as well be in the air
_STANDING = 0.005  # how much time counts while it is still


def _from_end(values: Array, end: int) -> Array:
    return values[::-1] if end else values


def _seconds_for(gap: float, motion: Motion) -> float:
    return max(_SHORTEST_EASE, gap / (_EASE_SPEED * motion.skeleton.stature))


def _fading(progress: Array, spans: Mapping[int, float]) -> dict[int, Array]:
    """From 1 at each end to 0 once the progress, (frames,), is its span away. Two ends never reach each other."""
    most = progress[-1] if len(spans) > 1 else np.inf
    return {end: 1 - smoothstep(np.abs(progress - progress[end]) / min(span, most)) for end, span in spans.items()}


def with_offsets(motion: Motion, targets: Targets, weights: Weights) -> Motion:
    """Each joint with a share of the difference between each end and its target."""
    rotations, translations, scales = motion.rotations, motion.translations, motion.scales
    for end, target in targets.items():
        share = weights[end][:, None, None]
        turn = quat.to_vector(quat.difference(target.rotations[0], motion.rotations[end]))
        rotations = quat.multiply(quat.from_vector(share * turn), rotations)
        translations = translations + share * (target.translations[0] - motion.translations[end])
        scales = scales + share * (target.scales[0] - motion.scales[end])
    return replace(motion, rotations=quat.continuous(rotations), translations=translations, scales=scales)


def _foot_path(motion: Motion, side: int, leg: Limb, targets: Targets) -> tuple[Array, Array, dict[int, Array]]:
    """The foot's shift, (frames, 3), its rotation, (frames, 4), and its whole shift at each end."""
    size, foot = measurements.leg_length(motion), placement(motion, leg.end)
    sole = sole_points(motion)[:, side]
    heights = sole[..., 2].min(axis=1)
    lifted = ramp(
        (heights - min(heights.min(), motion.setup.floor + _OFF_THE_GROUND[1] * size)) / size, *_OFF_THE_GROUND
    )
    speeds = length(np.diff(sole, axis=0) * motion.rate - ground_velocity(motion)).min(axis=1) / size
    is_free = np.maximum((lifted[1:] + lifted[:-1]) / 2, ramp(speeds, *_SLIDING) / 2)
    free_time = np.append(0, np.cumsum(is_free + _STANDING)) / motion.rate
    goals = {end: placement(target, leg.end) for end, target in targets.items()}
    gaps = {end: goal.position[0] - foot.position[end] for end, goal in goals.items()}
    spans = {end: _seconds_for(float(length(gap)), motion) for end, gap in gaps.items()}
    shift, rotation = np.zeros((len(motion), 3)), foot.rotation
    for end, level in _fading(free_time, spans).items():
        # Height and tilt must be the foot's own by the time that it stands.
        upright, until_down = level, int(np.argmax(_from_end(lifted, end) < 0.5))
        if until_down:
            span = min(max(until_down / motion.rate, _SHORTEST_LANDING), motion.duration)
            upright = level * _fading(motion.times, {end: span})[end]
        shift += gaps[end] * np.column_stack([level, level, upright])
        turn = quat.to_vector(quat.difference(goals[end].rotation[0], foot.rotation[end]))
        rotation = quat.turned_by(upright[:, None] * turn, rotation)
    lowest = np.minimum(foot.position[:, 2], min(goal.position[0, 2] for goal in goals.values()))
    shift[:, 2] = np.maximum(shift[:, 2], lowest - foot.position[:, 2])  # one that was lowered must not sink in later
    return shift, rotation, gaps


def _with_feet_planted(motion: Motion, eased: Motion, targets: Targets, weights: Weights) -> Motion:
    legs = motion.skeleton.humanoid("Planting feet").legs
    feet = [_foot_path(motion, side, leg, targets) for side, leg in enumerate(legs)]
    # The hips stay over the feet, which may keep their offset for longer than the rest of the body does.
    lagging = [shift - sum(np.outer(weights[end], gap) for end, gap in gaps.items()) for shift, _, gaps in feet]
    eased = shifted(with_feet_attached(motion, eased), np.mean(lagging, axis=0) * HORIZONTAL)
    for leg, (shift, rotation, _) in zip(legs, feet, strict=True):
        ankle = placement(motion, leg.end).position + shift
        eased = two_bone.solve(eased, leg, hinges(motion)[leg], ankle, rotation).motion
    return with_offsets(eased, targets, weights)  # the last millimetres of a limb that stretches


def eased_into(motion: Motion, targets: Targets, is_cycle: bool) -> Motion:
    """The further a pose is off, the longer it takes. A cycle keeps the difference all through, so as not to pulse."""
    joints = main_joints(motion)

    def span(end: int) -> float:
        gap = length(positions(targets[end], joints)[0] - positions(motion, joints)[end]).max()
        return motion.duration if is_cycle else min(_seconds_for(float(gap), motion), motion.duration)

    moves = np.append(0, np.cumsum(np.diff(motion.rotations, axis=0).any(axis=(1, 2))))
    is_stepped = "rotations" in stepped.find_steps(motion) and moves[-1]  # its held poses are to stay still
    progress = moves / moves[-1] * motion.duration if is_stepped else motion.times
    weights = _fading(progress, {end: span(end) for end in targets})
    eased = with_offsets(motion, targets, weights)
    return _with_feet_planted(motion, eased, targets, weights) if signals.has_body(motion) else eased
