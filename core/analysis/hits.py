"""Strikes, throws and kicks: when each sets out, when it lands, and along which line.

The limits were chosen with punches, kicks and a pitch from CMU, Xia and Bandai Namco in view.
"""

from dataclasses import dataclass

import numpy as np

from ..anatomy import measurements
from ..clip.kinematics import paths
from ..clip.motion import Motion, cached
from ..clip.skeleton import Limb
from ..contact.feet import find_contacts
from ..contact.hands.uses import GRIP, STRIKE, find_uses
from ..maths.filters import derivative, runs, smooth, widened
from ..maths.vectors import HORIZONTAL, Array, dot, length, unit
from . import signals
from .carriage import on_feet, upright
from .flight import free_falls
from .kicks import find_kicks
from .strides import find_strides

# In beats.
_LONGEST = 2.5  # from setting out to landing
_AROUND_THE_PEAK = 0.7
_AROUND_A_JUMP = 1.5
_BLUR = 0.06

# In limb lengths.
_EARLIER_MOVE = 0.1  # a rise of this much before the rearmost point belongs to another move
_SHORTEST = 0.15
_SHORTEST_THROW = 1.1
_PITCH = 1.5  # an overarm throw that the legs swing along with
_LOWEST_RELEASE = -0.5  # above the shoulder

_THROWING_SPEED = 1.3  # natural speeds
_SPIN = np.radians(300)
_STEEPEST = -0.65  # sine of a line
_LEVEL_THROW = 0.6  # share of that speed
_OTHER_HAND = 0.7  # share of it, above which both arms swing
# Shares of the way.
_SETTING_OUT, _ARRIVING = 0.06, 0.9
_LIFTED = 0.14  # a kick sets out once its foot has left the ground


@dataclass(frozen=True, eq=False)
class Hit:
    limb: Limb
    side: int
    is_kick: bool
    rear: int  # the frame on which it is furthest back
    start: int  # the last before it is well under way
    peak: int  # the frame on which it is furthest out
    line: Array  # (3,)
    distance: float  # along that line, in limb lengths
    progress: Array  # from 0 at the start to 1 at the peak, on each of those frames

    @property
    def arrival(self) -> int:
        """The frame on which it has all but landed."""
        return self.start + int(np.argmax(self.progress >= _ARRIVING))


def _frames(motion: Motion, beats: float) -> int:
    return max(round(beats * measurements.beat(motion) * motion.rate), 1)


def _reach(motion: Motion, limb: Limb) -> tuple[Array, Array]:
    """Its end against its root, and against the ground under the hips. Both are (frames, 3), in limb lengths."""
    root, _, end = paths(motion, limb.joints)
    size = measurements.limb_length(motion, limb)
    return (end - root) / size, (end - signals.body_path(motion) * HORIZONTAL) / size


def _rearmost(along: Array, peak: int, longest: int) -> int:
    back = along[peak::-1][: longest + 1]
    is_earlier = np.logical_or.accumulate(back - np.minimum.accumulate(back) > _EARLIER_MOVE)
    return peak - int(back[~is_earlier].argmin())


def _hit(motion: Motion, limb: Limb, side: int, is_kick: bool, frame: int, line: Array) -> Hit | None:
    """From a frame near its peak, and a first guess of its line."""
    path, longest = _reach(motion, limb)[1], _frames(motion, _LONGEST)
    line = unit(unit(line) + 0.5 * unit(path[frame] - path[_rearmost(path @ line, frame, longest)]))
    along, near = path @ line, _frames(motion, _AROUND_THE_PEAK)
    first = max(frame - near, 0)
    peak = first + int(along[first : frame + near + 1].argmax())
    rear = _rearmost(along, peak, longest)
    distance = float(along[peak] - along[rear])
    if distance < _SHORTEST:
        return None
    progress = np.maximum.accumulate(along[rear : peak + 1] - along[rear]) / distance
    waiting = int(np.argmax(progress > (_LIFTED if is_kick else _SETTING_OUT))) - 1
    progress = (progress[waiting:] - progress[waiting]) / (1 - progress[waiting])
    return Hit(limb, side, is_kick, rear, rear + waiting, peak, line, distance, progress)


def _strikes(motion: Motion, side: int, arm: Limb) -> list[Hit | None]:
    lines = _reach(motion, arm)[0]
    out = length(lines) + length(lines * HORIZONTAL)
    frames = [start + int(out[start:stop].argmax()) for start, stop in runs(find_uses(motion)[:, STRIKE][:, side])]
    return [_hit(motion, arm, side, False, frame, lines[frame]) for frame in frames]


def _is_a_spin(motion: Motion, hit: Hit) -> bool:
    """A level arm that goes full circle has no line."""
    line = _reach(motion, hit.limb)[0][hit.rear : hit.peak + _frames(motion, _AROUND_THE_PEAK)]
    turns = np.diff(np.unwrap(np.arctan2(line[:, 1], line[:, 0]))) * (length(line * HORIZONTAL)[1:] > 0.7)
    return bool(abs(turns.sum()) > _SPIN)


def _throws(motion: Motion, side: int, arms: tuple[Limb, ...]) -> list[Hit]:
    """A long, fast and level swing of one raised hand, or of both on one thing."""
    blur = _BLUR * measurements.beat(motion)
    wrists = np.array([paths(motion, [arm.end])[0] - signals.body_path(motion) for arm in arms])
    velocities = derivative(smooth(wrists.swapaxes(0, 1), blur, motion.rate), motion.rate)
    velocity, speeds = velocities[:, side], length(velocities) / measurements.natural_speed(motion)
    uses, jumping = find_uses(motion), np.zeros(len(motion), bool)
    for take_off, landing in free_falls(motion):
        jumping[take_off:landing] = True
    heights = _reach(motion, arms[side])[0][:, 2]
    is_alone = (speeds[:, 1 - side] < _OTHER_HAND * speeds[:, side]) & (heights > _LOWEST_RELEASE)
    may_throw = (is_alone | (uses[:, GRIP] & bool(side))) & ((find_strides(motion).stepping < 0.5) | (heights > 0))
    may_throw &= ~widened(jumping, _frames(motion, _AROUND_A_JUMP)) & (upright(motion) > 0.3)
    may_throw &= length(velocity * HORIZONTAL) > _LEVEL_THROW * length(velocity)
    found = []
    for start, stop in runs(speeds[:, side] > _THROWING_SPEED):
        release = start + int(speeds[start:stop, side].argmax())
        if may_throw[release]:
            line = unit(velocity[release] * HORIZONTAL)
            turning_back = np.append(dot(velocity[release:], line) <= 0, True).argmax()
            found.append(_hit(motion, arms[side], side, False, min(release + int(turning_back), len(motion) - 1), line))
    return [hit for hit in found if hit and hit.distance > _SHORTEST_THROW and not _is_a_spin(motion, hit)]


def _is_overarm(motion: Motion, hit: Hit) -> bool:
    return bool(_reach(motion, hit.limb)[0][hit.start + np.searchsorted(hit.progress, 0.5), 2] > 0)


def _is_meant(motion: Motion, hit: Hit) -> bool:
    """Not an arm that drops, or that flies out as the body falls, sits down or takes off."""
    is_standing = find_contacts(motion)[hit.start : hit.peak + 1].any() and on_feet(motion)[hit.peak] > 0.5
    return bool(is_standing and upright(motion)[hit.peak] > 0.3 and hit.line[2] > _STEEPEST)


def _kicks(motion: Motion) -> list[Hit | None]:
    """Those from a standing foot."""
    legs, down = motion.skeleton.humanoid("A kick").legs, find_contacts(motion).any(axis=2)
    is_standing = (on_feet(motion) > 0.5) & (upright(motion) > 0.3)
    return [
        _hit(motion, legs[kick.side], kick.side, True, kick.frame, _reach(motion, legs[kick.side])[0][kick.frame])
        for kick in find_kicks(motion)
        if is_standing[kick.frame] and down[kick.frame, 1 - kick.side] and not down[kick.frame, kick.side]
    ]


@cached
def find_hits(motion: Motion) -> list[Hit]:
    """In the order of their peaks. A creature has none."""
    if not signals.has_body(motion) or len(motion) < 4:
        return []
    arms, near = motion.skeleton.humanoid("A hit").arms, _frames(motion, _LONGEST)
    strikes = [hit for side, arm in enumerate(arms) for hit in _strikes(motion, side, arm)]
    throws = [hit for side in range(len(arms)) for hit in _throws(motion, side, arms)]
    pitches = [hit for hit in throws if hit.distance > _PITCH and _is_overarm(motion, hit)]
    kicks = [hit for hit in _kicks(motion) if hit and all(abs(hit.peak - own.peak) > near for own in pitches)]
    candidates = [*pitches, *kicks, *(hit for hit in (*strikes, *throws) if hit and _is_meant(motion, hit))]
    found: list[Hit] = []
    for hit in candidates:
        # The arms swing with a kick, and a strike may pass for a throw too.
        around = _frames(motion, _AROUND_THE_PEAK) * (not hit.is_kick)
        rivals = [(own, around * own.is_kick) for own in found if own.is_kick or own.limb == hit.limb]
        if not any(own.start - more <= hit.peak and hit.start <= own.peak + more for own, more in rivals):
            found.append(hit)
    return sorted(found, key=lambda hit: hit.peak)
