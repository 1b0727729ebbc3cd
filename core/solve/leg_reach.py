"""Helping a leg to reach its foot: sinking the hips, lifting the heel and sparing the knee.

A `chain` is the positions of hip, knee and ankle, (frames, 3, 3), and a `target` is the ankle's, (frames, 3).
"""

from dataclasses import dataclass, replace

import numpy as np

from ..anatomy import measurements
from ..clip.kinematics import positions
from ..clip.motion import Motion
from ..clip.posing import shifted
from ..clip.skeleton import Limb
from ..contact.soles import Sole
from ..maths import rotations
from ..maths.filters import envelope, smooth
from ..maths.vectors import Array, Z, cross, dot, length, ramp, reject, smoothstep, unit
from . import two_bone

MOST_ROLL = np.radians(25)
_ROLL_GAIN = 1.25  # times the roll that would just reach
_FULLY_BEHIND = 0.2  # leg lengths
_POP = np.radians([0.5, 2])  # off the smooth course of a knee, over which that becomes a pop
_KNEE_ROUNDS = 2
_TOUCHING_DOWN = 0.25  # of the time in which the hips get ready for a landing: till then the foot may give way
_KNEE_GIVE = 0.012  # leg lengths

# In beats.
_ROLL_BLUR = 0.2
_KNEE_BLUR = 0.17
_ARRIVAL_BLUR = 0.25
_SINKING = 0.5
_BOUNCE_REACH = 1.2


@dataclass(frozen=True, eq=False)
class Steps:
    """Where both feet are to be."""

    ankles: Array  # (2, frames, 3)
    turns: Array  # (2, frames, 4)
    standing: Array  # (2, frames)
    hips_give: bool = True  # their height may change a little to spare the knees


def overreach(chain: Array, target: Array) -> Array:
    """How far a hip must sink for its ankle to reach the target, (frames,). Targets may have more axes in front."""
    hip, knee, ankle = np.moveaxis(chain, 1, 0)
    reach = two_bone.comfortable_reach(length(ankle - hip), length(knee - hip) + length(ankle - knee))
    line = hip - target
    return np.asarray(line[..., 2] - np.sqrt(np.maximum(reach**2 - length(line[..., :2]) ** 2, 0)))


def needed(standing: Array, beat: float, rate: float, mirrored: bool = False) -> Array:
    """How much a foot has to be reached: 1 while it stands, and less just before and after. Both are (frames, ...)."""
    return np.minimum(2 * smooth(standing.astype(float), _ARRIVAL_BLUR * beat, rate, mirrored), 1)


def hips_drop(strain: Array, beat: float, rate: float) -> Array:
    """A smooth sinking of the hips that is nowhere less than the strain. Both are (frames,)."""
    return envelope(strain, _SINKING * beat, rate)


def rise_envelope(rise: Array, beat: float, rate: float) -> Array:
    """What to take from a bounce of the hips so that it never lifts them. Both are (frames,)."""
    return envelope(np.maximum(rise, 0), _BOUNCE_REACH * beat, rate)


def lowered(motion: Motion, drop: Array) -> Motion:
    """By a drop, (frames,), in metres."""
    return shifted(motion, -drop[:, None] * Z) if np.abs(drop).max() > 1e-6 else motion


def trailing(foot: Sole, chain: Array) -> Array:
    """From 0 to 1, (frames,): how far the foot is behind its hip, where lifting the heel helps the leg to reach."""
    heel, toe = np.moveaxis(foot.points, 1, 0)
    hip, _, ankle = np.moveaxis(chain, 1, 0)
    behind = dot(hip - foot.ankle, unit(reject(toe - heel, Z))) / length(hip - ankle)
    return smoothstep(behind / _FULLY_BEHIND)


def rocked(foot: Sole, radians: Array) -> Sole:
    """The foot, up on its toe by an angle, (frames,)."""
    heel, toe = np.moveaxis(foot.points, 1, 0)
    turn = rotations.about(unit(cross(Z, toe - heel)), radians)
    ankle = toe + rotations.rotate(turn, foot.ankle - toe)
    return replace(foot, ankle=ankle, rotation=rotations.multiply(turn, foot.rotation))


def rolled(foot: Sole, chain: Array, on_toe: Array, rate: float, beat: float) -> Sole:
    """The foot, rocked up on its toe, (frames,), where a trailing leg would not reach it otherwise."""
    short = overreach(chain, foot.ankle)
    fully_rocked = rocked(foot, np.full(len(chain), MOST_ROLL))
    gained = np.maximum(short - overreach(chain, fully_rocked.ankle), 1e-6)
    wanted = MOST_ROLL * np.clip(short / gained, 0, 1) * trailing(foot, chain) * on_toe
    return rocked(foot, smooth(_ROLL_GAIN * wanted, _ROLL_BLUR * beat, rate))


def _knee_bend(chain: Array, span: Array) -> Array:
    """Radians from straight, (frames,), at which the leg is this long, (frames,)."""
    thigh, shin = length(np.diff(chain, axis=1)).T
    return np.asarray(np.arccos(np.clip((span**2 - thigh**2 - shin**2) / (2 * thigh * shin), -1, 1)))


def _smooth_span(chain: Array, like: Array, span: Array, rate: float, beat: float) -> Array:
    """The length of leg, (frames,), near this one, at which the knee makes no sudden move that it lacks in `like`."""
    bend = _knee_bend(chain, span)
    added = bend - _knee_bend(like, length(like[:, 2] - like[:, 0]))
    sudden = added - smooth(added, _KNEE_BLUR * beat, rate)
    # A bounce or a crouch that an effect adds is left whole.
    is_pop = envelope(ramp(np.abs(sudden), *_POP), _KNEE_BLUR * beat, rate)
    smooth_bend = np.maximum(bend - is_pop * sudden, 0)
    thigh, shin = length(np.diff(chain, axis=1)).T
    return np.asarray(np.sqrt(thigh**2 + shin**2 + 2 * thigh * shin * np.cos(smooth_bend)))


def _without_knee_pops(chains: Array, like: Array, steps: Steps, rate: float, beat: float) -> tuple[Array, Array]:
    """A drop of the hips, (frames,), and the ankles, at which no knee makes a sudden move that it lacks in `like`.

    `chains` and `like` are (2, frames, 3, 3). A foot in the air gives way. On a standing foot the hips do, and the
    foot by a few millimetres where the two legs disagree.
    """
    targets = steps.ankles
    hips, knees, ankles = np.moveaxis(chains, 2, 0)
    full = length(knees - hips) + length(ankles - knees)
    reach = two_bone.comfortable_reach(length(ankles - hips), full)
    bearing = needed(steps.standing.T, beat, rate, mirrored=True).T
    down = needed(steps.standing.T, _TOUCHING_DOWN * beat, rate, mirrored=True).T

    def spans(drop: Array) -> tuple[Array, Array, Array]:
        lines = targets - hips + drop[:, None] * Z
        wanted = np.minimum(length(lines), reach)
        smoothed = [_smooth_span(*leg, rate, beat) for leg in zip(chains, like, wanted, strict=True)]
        return lines, wanted, np.array(smoothed)

    drop = np.zeros(targets.shape[1])
    lines, wanted, smoothed = spans(drop)
    points_down = smoothstep(-2 * lines[..., 2] / length(lines) - 0.5)
    shares = bearing * points_down
    for _ in range(_KNEE_ROUNDS if steps.hips_give else 0):
        drop += ((wanted - smoothed) * shares).sum(axis=0) / np.maximum(shares.sum(axis=0), 1)
        lines, wanted, smoothed = spans(drop)
    limit = _KNEE_GIVE * full
    on_ground = (limit * np.tanh((wanted - smoothed) / limit) * points_down)[..., None] * Z
    in_air = unit(lines) * np.minimum(smoothed - length(lines), 0)[..., None]
    return drop, targets + down[..., None] * on_ground + (1 - down[..., None]) * in_air


def reached(
    motion: Motion, steps: Steps, drop: Array, active: Array, hinges: dict[Limb, Array], like: Motion
) -> tuple[Motion, float]:
    """The hips lowered and the legs bent to these steps, and the most by which a standing foot fell short.

    `drop` and `active` are (frames,). Knees move about as smoothly as they do in `like`, which has the same frames.
    """
    legs = motion.skeleton.humanoid("Placing feet").legs
    chains = np.array([positions(motion, leg.joints) for leg in legs]) - drop[:, None, None] * Z
    models = np.array([positions(like, leg.joints) for leg in legs])
    beat = measurements.beat(motion)
    more_drop, eased = _without_knee_pops(chains, models, steps, motion.rate, beat)
    targets = steps.ankles + (eased - steps.ankles) * active[:, None]
    result = lowered(motion, drop + more_drop * active)
    miss = 0.0
    for side, leg in enumerate(legs):
        reach = two_bone.solve(result, leg, hinges[leg], targets[side], steps.turns[side])
        result = reach.motion
        miss = max(miss, float((reach.miss * steps.standing[side]).max()))
    return result, miss
