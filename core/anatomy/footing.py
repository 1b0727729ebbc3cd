"""How a body stands on flat feet: the turn of each foot and toe, and the height of the ankles.

A character that is modelled standing on the floor shows it in its rest pose. A capture's rest pose is only a set of
offsets, often 20° from flat, so there it is read from the moments at which a foot stands still under the body.
"""

from dataclasses import dataclass

import numpy as np

from ..clip.kinematics import paths, placement, positions
from ..clip.motion import Motion, cached
from ..clip.skeleton import Limb
from ..maths import quat
from ..maths.filters import smooth
from ..maths.vectors import Array, Z, angle_between, length, spatial_median, unit
from . import measurements
from .standard_pose import FORWARD, t_pose

_MOST_SAMPLES = 4000
_BLUR = 0.06  # beats
_STILL_TURN = 0.3  # radians in a beat
_STILL_RISE = 0.05  # leg lengths in a beat

_UPRIGHT_LEG = np.radians(30)
_UPRIGHT_SHIN = np.radians(40)
_SAME_SLOPE = np.radians(5)
_AS_MODELLED = np.radians(8)  # a stand this near the rest pose confirms it
_HIGHEST_HEEL = np.radians(32)  # no rest pose is further from flat, so beyond this the body is on tiptoe
_BENT_TOES = np.radians(12)  # toes bent up by this much under a raised heel are on tiptoe too
_FLIPPED_TOE = np.radians(90)  # against its foot: an error of capture

# In leg lengths.
_SAME_HEIGHT = 0.02
_SAME_STEP = 0.08  # of a stair
_BEARING = 0.06  # above the other ankle, up to which a foot may bear weight
_SUNK_JOINT = 0.01  # how far under the floor a modelled foot's joints may lie
_THICKEST_SOLE = 0.2  # under a toe joint
_HIGHEST_ANKLE = 0.5  # of a cartoon's boot
_CAPTURED_ANKLE = (0.01, 0.2)
_OFF_THE_FLOOR = 0.1  # beyond an ankle's height, from which a foot stands on something else


@dataclass(frozen=True, eq=False)
class Footing:
    rotations: dict[int, Array]  # foot or toe: its world rotation, (4,), when flat and facing as in the T-pose
    ankle_height: float  # above the sole
    ground: Array  # (left and right,): the level that the clip's soles stand on
    modelled_floor: float | None  # the level that the rest pose stands on, if it does
    is_known: bool  # whether the rest pose or the clip shows both feet flat


@dataclass(frozen=True, eq=False)
class _Stand:
    """A foot at its flattest standstill."""

    ups: dict[int, Array]  # foot or toe: where the vertical, (3,), lies on it as it is turned in the T-pose
    level: float  # of the ankle
    tilt: float  # radians from the T-pose, in any direction
    heel_lift: float  # radians
    toe_bend: float  # radians, upward


def _modelled_floor(motion: Motion, legs: tuple[Limb, ...]) -> float | None:
    """The rig's origin or zero, if the rest pose stands evenly on both feet there."""
    rest = motion.at_rest()
    size = measurements.leg_length(rest)
    chains = np.array([positions(rest, leg.joints)[0] for leg in legs])
    feet = np.array([measurements.foot_points(rest, leg)[0] for leg in legs])
    upright = angle_between(chains[:, 0] - chains[:, 2], Z).max() < _UPRIGHT_LEG
    level = np.ptp(feet[:, 0, 2]) < _SAME_HEIGHT * size
    alike = np.ptp(angle_between(feet[:, 1] - feet[:, 0], Z)) < _SAME_SLOPE
    if not (upright and level and alike):
        return None
    has_toes = legs[0].toe is not None
    lowest = feet[..., 2].min() if has_toes else feet[:, 0, 2].min()  # the tip of a last bone is an importer's guess
    thickest = _THICKEST_SOLE if has_toes else _HIGHEST_ANKLE
    planes = (motion.setup.origin[2], 0.0)
    return next((plane for plane in planes if -_SUNK_JOINT <= (lowest - plane) / size <= thickest), None)


def _slowest_step(values: Array, clip: Motion) -> Array:
    """The change in a beat, (frames,), of values (frames, axes), over the stiller of each frame's two steps."""
    if len(clip) < 2:
        return np.zeros(1)
    beat = measurements.beat(clip)
    steps = length(np.diff(smooth(values, _BLUR * beat, clip.rate), axis=0)) * clip.rate * beat
    return np.minimum(np.append(steps[0], steps), np.append(steps, steps[-1]))


def _heel_lift(up: Array) -> Array:
    """Radians, (...), from where the vertical lies on a foot, (..., 3)."""
    return np.asarray(np.arctan2(-up @ FORWARD, up @ Z))


def _stand(motion: Motion, leg: Limb, other: Limb) -> _Stand | None:
    clip = motion.performance(at_most=_MOST_SAMPLES)
    size = measurements.leg_length(motion)
    hip, knee, ankle, other_ankle = paths(clip, [*leg.joints, other.end])
    ups = {}
    for joint in [leg.end] if leg.toe is None else [leg.end, leg.toe]:
        change = quat.difference(placement(clip, joint).rotation, t_pose(motion).rotations[joint])
        ups[joint] = quat.unrotate(change, Z)

    height = ankle[:, 2]
    standing = _slowest_step(ups[leg.end], clip) < _STILL_TURN
    standing &= _slowest_step(ankle[:, 2:], clip) < _STILL_RISE * size
    standing &= (angle_between(hip - ankle, Z) < _UPRIGHT_LEG) & (angle_between(knee - ankle, Z) < _UPRIGHT_SHIN)
    standing &= height < other_ankle[:, 2] + _BEARING * size
    lift = _heel_lift(ups[leg.end])
    standing &= lift < _HIGHEST_HEEL
    if not standing.any():
        return None
    # A foot may be still on its ball for long, and on its heel only briefly.
    standing &= np.abs(lift - np.percentile(lift[standing], 25, method="nearest")) < _SAME_SLOPE
    lowest = standing & (height < np.percentile(height[standing], 25) + _SAME_STEP * size)

    usual = {joint: unit(spatial_median(up[standing])) for joint, up in ups.items()}
    if leg.toe is not None and angle_between(usual[leg.toe], usual[leg.end]) > _FLIPPED_TOE:
        usual[leg.toe] = usual[leg.end]
    lifts = [float(_heel_lift(up)) for up in usual.values()]
    tilt = float(angle_between(usual[leg.end], Z))
    return _Stand(usual, float(np.median(height[lowest])), tilt, lifts[0], lifts[0] - lifts[-1])


def _is_on_tiptoe(stand: _Stand) -> bool:
    return bool(stand.heel_lift > _AS_MODELLED and stand.toe_bend > _BENT_TOES)


def _belies_rest(stand: _Stand, rest_level: float, size: float) -> bool:
    """Whether the rest pose's foot cannot be flat, as opposed to this one being acted on its toes or its heel."""
    if stand.tilt < _AS_MODELLED:
        return False
    rise = (stand.level - rest_level) / size
    if stand.heel_lift > _AS_MODELLED:
        return rise < _SAME_HEIGHT  # a real tiptoe lifts the ankle
    return stand.heel_lift < -_AS_MODELLED and rise < -_SAME_HEIGHT  # a real flat foot cannot be stood lower on


def _level_without_stands(motion: Motion, legs: tuple[Limb, ...]) -> float:
    """Where the ankles would be with the heels down: as far above the low toes as in the T-pose."""
    points = t_pose(motion).positions
    toes = [leg.toe for leg in legs if leg.toe is not None]
    ankle = points[legs[0].end, 2]
    if not toes:
        return float(motion.setup.floor + ankle)
    lowest_toe = positions(motion.performance(at_most=_MOST_SAMPLES), toes)[..., 2].min(axis=1)
    return float(np.percentile(lowest_toe, 10) + ankle - points[toes[0], 2])


@cached
def footing(motion: Motion) -> Footing:
    legs = motion.skeleton.humanoid("Standing on the floor").legs
    pose = t_pose(motion)
    size = measurements.leg_length(motion)
    floor = motion.setup.floor
    found = [_stand(motion, leg, other) for leg, other in zip(legs, legs[::-1], strict=True)]
    stands = {side: stand for side, stand in enumerate(found) if stand and not _is_on_tiptoe(stand)}

    rest = motion.at_rest()
    rest_level = float(positions(rest, [legs[0].end])[0, 0, 2])
    modelled_floor = _modelled_floor(motion, legs)
    if len(stands) == 2 and all(_belies_rest(stand, rest_level, size) for stand in stands.values()):
        modelled_floor = None

    flat = {joint: pose.rotations[joint] for leg in legs for joint in (leg.end, leg.toe) if joint is not None}
    if modelled_floor is None:
        for stand in stands.values():
            flat |= {j: quat.multiply(quat.between(up, Z), flat[j]) for j, up in stand.ups.items()}
        level = min(stand.level for stand in stands.values()) if stands else _level_without_stands(motion, legs)
        height = size * float(np.clip((level - floor) / size, *_CAPTURED_ANKLE))
    else:
        flat |= {joint: _as_modelled(motion, joint) for joint in flat}
        stands = {side: stand for side, stand in stands.items() if stand.tilt < _AS_MODELLED}
        height = (rest_level - modelled_floor) * size / measurements.leg_length(rest)  # an action may scale the bones
        if 0 < floor - modelled_floor < height:  # it was found inside a tall boot
            floor = modelled_floor

    levels = {side: stand.level - height for side, stand in stands.items()}
    levels = {side: level for side, level in levels.items() if abs(level - floor) < _OFF_THE_FLOOR * size}
    either = next(iter(levels.values()), floor)
    ground = np.array([levels.get(side, either) for side in range(2)])
    return Footing(flat, height, ground, modelled_floor, modelled_floor is not None or len(levels) == 2)


def _as_modelled(motion: Motion, joint: int) -> Array:
    """The joint's rotation in the T-pose, tilted as it is at rest. They differ where the legs rest apart."""
    in_t_pose = t_pose(motion).rotations[joint]
    up = quat.unrotate(placement(motion.at_rest(), joint).rotation[0], Z)
    return quat.multiply(quat.between(quat.rotate(in_t_pose, up), Z), in_t_pose)
