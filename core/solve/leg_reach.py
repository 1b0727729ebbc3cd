"""Helping a leg to reach its foot: how far it falls short, lifting the heel, and sparing the knee.

A `chain` is the positions of hip, knee and ankle, (frames, 3, 3), and a `target` is the ankle's, (frames, 3).
"""

import numpy as np

from ..contact.foot_targets import FootTargets
from ..contact.soles import Sole
from ..maths.filters import envelope, smooth
from ..maths.vectors import Array, Z, dot, length, ramp, smoothstep, unit
from . import two_bone

MOST_ROLL = np.radians(25)
_ROLL_GAIN = 1.25  # times the roll that would just reach
_FULLY_BEHIND = 0.2  # leg lengths
_POP = np.radians([0.5, 2])  # off the smooth course of a knee, over which that becomes a pop
_KNEE_ROUNDS = 2
_TOUCHING_DOWN = 0.25  # of the time in which the hips get ready for a landing: till then the foot may give way
_KNEE_GIVE = 0.012  # leg lengths by which a standing foot may rise to spare its knee
_HIPS_GIVE = 0.025  # leg lengths by which the hips may. More would be a worse pop than the knee's
_SINKING_IN = 0.3  # share of that by which it may sink

# In beats.
_ROLL_BLUR = 0.2
_KNEE_BLUR = 0.17
_ARRIVAL_BLUR = 0.25


def overreach(chain: Array, target: Array) -> Array:
    """How far a hip must sink for its ankle to reach the target, (frames,). Targets may have more axes in front."""
    hip, knee, ankle = np.moveaxis(chain, 1, 0)
    reach = two_bone.comfortable_reach(length(ankle - hip), length(knee - hip) + length(ankle - knee))
    line = hip - target
    return np.asarray(line[..., 2] - np.sqrt(np.maximum(reach**2 - length(line[..., :2]) ** 2, 0)))


def needed(standing: Array, beat: float, rate: float) -> Array:
    """How much a foot has to be reached: 1 while it stands, and less just before and after. Both are (frames, ...)."""
    return np.minimum(2 * smooth(standing.astype(float), _ARRIVAL_BLUR * beat, rate, mirrored=True), 1)


def trailing(foot: Sole, chain: Array) -> Array:
    """From 0 to 1, (frames,): how far the foot is behind its hip, where lifting the heel helps the leg to reach."""
    hip, _, ankle = np.moveaxis(chain, 1, 0)
    behind = dot(hip - foot.ankle, foot.forward) / length(hip - ankle)
    return smoothstep(behind / _FULLY_BEHIND)


def with_heel_lifted(foot: Sole, chain: Array, on_toe: Array, rate: float, beat: float) -> Sole:
    """The foot, rocked up on its toe, (frames,), where a trailing leg would not reach it otherwise."""
    short = overreach(chain, foot.ankle)
    fully_rocked = foot.rocked(np.full(len(chain), MOST_ROLL))
    gained = np.maximum(short - overreach(chain, fully_rocked.ankle), 1e-6)
    wanted = MOST_ROLL * np.clip(short / gained, 0, 1) * trailing(foot, chain) * on_toe
    return foot.rocked(smooth(_ROLL_GAIN * wanted, _ROLL_BLUR * beat, rate))


def _knee_bend(bones: Array, span: Array) -> Array:
    """Radians from straight, (frames, 2), at which legs with these thighs and shins, (2, frames, 2), are this long."""
    thigh, shin = bones
    return np.asarray(np.arccos(np.clip((span**2 - thigh**2 - shin**2) / (2 * thigh * shin), -1, 1)))


def _smooth_span(bones: Array, usual_bend: Array, span: Array, rate: float, beat: float) -> Array:
    """The lengths of leg, (frames, 2), near these, at which no knee makes a sudden move that the usual bend lacks."""
    bend = _knee_bend(bones, span)
    added = bend - usual_bend
    sudden = added - smooth(added, _KNEE_BLUR * beat, rate)
    # A bounce or a crouch that an effect adds is left whole.
    is_pop = envelope(ramp(np.abs(sudden), *_POP), _KNEE_BLUR * beat, rate)
    smooth_bend = np.maximum(bend - is_pop * sudden, 0)
    thigh, shin = bones
    return np.asarray(np.sqrt(thigh**2 + shin**2 + 2 * thigh * shin * np.cos(smooth_bend)))


def without_knee_pops(
    chains: Array, like: Array, feet: FootTargets, standing: Array, rate: float, beat: float
) -> tuple[Array, Array]:
    """A drop of the hips, (frames,), and the ankles, at which no knee makes a sudden move that it lacks in `like`.

    `chains` and `like` are (2, frames, 3, 3), and `standing` is (frames, 2). A foot in the air gives way. On a standing
    foot the hips do, and the foot by a few millimetres where the two legs disagree.
    """
    targets = feet.ankles.swapaxes(0, 1)
    hips, _, ankles = np.moveaxis(chains, 2, 0)
    bones = length(np.diff(chains, axis=2)).T
    usual_bend = _knee_bend(length(np.diff(like, axis=2)).T, length(like[:, :, 2] - like[:, :, 0]).T)
    full = bones.sum(axis=0).T
    reach = two_bone.comfortable_reach(length(ankles - hips), full)
    bearing = needed(standing, beat, rate).T
    down = needed(standing, _TOUCHING_DOWN * beat, rate).T

    def spans(drop: Array) -> tuple[Array, Array, Array]:
        lines = targets - hips + drop[:, None] * Z
        wanted = np.minimum(length(lines), reach)
        return lines, wanted, _smooth_span(bones, usual_bend, wanted.T, rate, beat).T

    drop = np.zeros(targets.shape[1])
    lines, wanted, smoothed = spans(drop)
    points_down = smoothstep(-2 * lines[..., 2] / length(lines) - 0.5)
    shares = bearing * points_down
    for _ in range(0 if feet.fixed_hips else _KNEE_ROUNDS):
        drop += ((wanted - smoothed) * shares).sum(axis=0) / np.maximum(shares.sum(axis=0), 1)
        drop = drop.clip(-_HIPS_GIVE * full.mean(), _HIPS_GIVE * full.mean())
        lines, wanted, smoothed = spans(drop)
    limit = _KNEE_GIVE * full
    limit = np.where(wanted > smoothed, limit, _SINKING_IN * limit)
    on_ground = (limit * np.tanh((wanted - smoothed) / limit) * points_down)[..., None] * Z
    in_air = unit(lines) * np.minimum(smoothed - length(lines), 0)[..., None]
    return drop, (targets + down[..., None] * on_ground + (1 - down[..., None]) * in_air).swapaxes(0, 1)
