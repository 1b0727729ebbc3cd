"""What can be wrong with a clip, each as a curve over its frames whose peak is the figure.

Lengths are given for a body with 0.85 m legs and speeds at its pace, so that any size is judged alike.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..anatomy import measurements, proportions
from ..anatomy.measurements import GRAVITY, STANDARD_LEG
from ..anatomy.solids import collision_shapes
from ..anatomy.standard_pose import t_pose
from ..anatomy.units import ASSUMED_HEIGHT
from ..clip import cycles
from ..clip.kinematics import placement
from ..clip.motion import Motion, cached
from ..clip.skeleton import SIDES, Limb
from ..contact.drift import find_drift
from ..contact.feet import find_contacts
from ..contact.soles import TOE, sole_points, soles
from ..contact.touches import PARTS, find_touches
from ..maths import quat
from ..maths.filters import derivative, envelope, low_pass, rough_median, smooth
from ..maths.vectors import Array, X, Z, cross, dot, length, nearest_on_line
from . import bends, overlap, skate, slides
from .dynamics import Dynamics
from .flight import flights, main_joints
from .grip_gaps import grip_gaps
from .prop_overlap import depths_by_part

# For the standard body.
_JITTER_FROM = 9  # Hz
_PUSH = 0.2  # seconds
_JITTER_WINDOW = 2.0  # seconds

_CURVE_BLUR = 0.05  # seconds
_DEAD_STOP = 0.5  # share of a neighbouring step that is no pop
_LOADED = 0.6  # body weights: with less on them, the feet are arriving or leaving
_STEEPEST_LEAN = 0.5  # level distance over height, from the ankles to a centre of mass that they bear
_BIRD_KNEE = np.radians(15)  # backwards at rest, from which a leg is meant to bend that way
_SETTLING = 0.75  # beats: for twice as long before and after it is still, a seat bears
_KNOWN_GRIP = 0.4  # share of its limits, where a source tells a hand that slides from one that comes off
_TRUNK_RADIUS = 16  # centimetres, for which the limits of a prop's depth hold
_SHORTEST_LOOP = 6  # frames


@dataclass(frozen=True, eq=False)
class Symptom:
    curve: Array  # (frames,)
    value: float  # the curve's peak, unless it is a count
    allowance: float = 1.0  # its limits are multiplied by this
    momentary: Array | None = None  # (frames,): where the curve holds only what lasts, all that there is
    part: str = "body"  # where it is at its peak: a role such as left_foot, or a creature's bone

    def worst_in(self, frames: slice) -> float:
        """However briefly."""
        return float((self.curve if self.momentary is None else self.momentary)[frames].max())

    @staticmethod
    def peak(curve: Array, part: str = "body") -> "Symptom":
        return Symptom(curve, float(curve.max()), part=part)

    @staticmethod
    def worst_of(curves: Array, parts: Sequence[str]) -> "Symptom":
        """From a curve for each part, (frames, parts)."""
        return Symptom.peak(curves.max(axis=1), parts[int(curves.max(axis=0).argmax())])


def is_stylised(motion: Motion) -> bool:
    """A skinned humanoid with proportions that no person has. Its clips are keyed for effect, and not for physics."""
    return bool(motion.skeleton.roles) and motion.skeleton.has_skin and not proportions.is_human(motion)


class _Examined:
    """A clip without its calibration pose, and what several symptoms need of it."""

    def __init__(self, motion: Motion, known_contacts: Array | None = None) -> None:
        self.motion, self.known_contacts = motion.performance(), known_contacts
        self.joints = main_joints(self.motion)  # (frames, joints, 3)
        leg = measurements.leg_length(self.motion) or STANDARD_LEG
        if motion.skeleton.roles is None:  # a creature may be far longer than it is tall
            leg = max(leg, measurements.LEG_LENGTH * float(length(np.ptp(self.joints[0], axis=0))))
        self.leg = leg
        if is_stylised(motion):  # a fault is seen against the whole body, and not against its stubby legs
            leg = max(leg, measurements.LEG_LENGTH * motion.skeleton.stature)
        self.centimetres = 100 * STANDARD_LEG / leg  # on the standard body, in a metre of this one
        self.speed_scale = float(np.sqrt(leg / STANDARD_LEG))  # how many times as fast as that body it moves

    @property
    def hand_centimetres(self) -> float:
        """As `centimetres`, but by its height where that gives fewer: a cartoon's legs are short for what it holds."""
        return min(self.centimetres, 100 * ASSUMED_HEIGHT / self.motion.skeleton.stature)

    @property
    def joint_names(self) -> list[str]:
        skeleton = self.motion.skeleton
        if skeleton.roles is None:
            return [skeleton.names[joint] for joint in skeleton.bones()]
        return [role for role in skeleton.roles.by_name() if not role.endswith("toe")]

    def lower_foot(self, frame: int) -> str:
        return f"{SIDES[int(sole_points(self.motion)[frame, ..., 2].min(axis=1).argmin())]}_foot"

    @property
    def contacts(self) -> Array:
        return find_contacts(self.motion) if self.known_contacts is None else self.known_contacts

    @cached_property
    def dynamics(self) -> Dynamics:
        return Dynamics.of(self.motion)

    @cached_property
    def ground(self) -> Array:
        return skate.ground_velocity(self.motion)

    @cached_property
    def off_the_feet(self) -> Array:
        """When the weight is where the feet cannot bear it, as in sitting, lying or a crawl, (frames,)."""
        centre = self.dynamics.centre
        left, right = (foot.ankle for foot in soles(self.motion))
        beside = length(centre[:, :2] - nearest_on_line(centre[:, :2], left[:, :2], right[:, :2]))
        height = centre[:, 2] - np.minimum(left[:, 2], right[:, 2])
        return np.asarray(beside > _STEEPEST_LEAN * height)


def _off_ballistic(centre: Array, rate: float, airborne: list[tuple[int, int]]) -> Array:
    """Metres, (frames,), of the centre of mass, (frames, 3), from the free fall that fits each flight best."""
    off = np.zeros(len(centre))
    for start, stop in airborne:
        times = np.arange(stop - start) / rate
        path = centre[start:stop] + np.outer(GRAVITY * times**2 / 2, Z)
        slope, origin = np.polyfit(times, path, 1)
        off[start:stop] = length(path - origin - np.outer(times, slope))
    return off


def _leaps(joints: Array) -> Array:
    """How far each joint, (frames, joints, 3), leaps beyond what the steps around it suggest, (frames, joints)."""
    steps = np.diff(joints, axis=0)
    if len(steps) < 3:
        return np.zeros(joints.shape[:2])
    around = np.pad(steps, [(1, 1), (0, 0), (0, 0)], "reflect")
    previous = around[:-2]
    following = around[2:]
    surprise = length(steps - (following + previous) / 2)
    # Noise is as surprising three and four frames away, where a single pop is not.
    wide = np.pad(surprise, [(4, 4), (0, 0)], "reflect")
    before = np.maximum(wide[:-8], wide[1:-7])
    after = np.maximum(wide[8:], wide[7:-1])
    # A fast foot or fist may stop dead within a frame.
    speed = np.maximum(length(following), length(previous))
    return np.pad(np.maximum(surprise - before - after - _DEAD_STOP * speed, 0), [(1, 0), (0, 0)])


def _knee_hinge(motion: Motion, leg: Limb, as_bent: Array) -> Array:
    """The hinge, (3,). Going by the clip alone would excuse a knee that is backwards throughout.

    That is so where the rest pose and the toes both say it, unless the leg was built like a bird's.
    """
    built = quat.unrotate(t_pose(motion).rotations[leg.upper], X)
    if as_bent @ built >= 0 or bends.signed_bend(motion.at_rest(), leg, built)[0][0] < -_BIRD_KNEE:
        return as_bent
    ankle, toe = np.moveaxis(measurements.foot_points(motion, leg), 1, 0)
    shin = ankle - placement(motion, leg.lower).position
    kneecap = cross(shin, quat.rotate(placement(motion, leg.upper).rotation, as_bent))
    return built if dot(kneecap, toe - ankle).mean() < 0 else as_bent


def _pops(clip: _Examined) -> Symptom:
    return Symptom.worst_of(_leaps(clip.joints) * clip.centimetres, clip.joint_names)


def _jitter(clip: _Examined) -> Symptom:
    rate = clip.motion.rate
    shakes = length(clip.joints - low_pass(clip.joints, _JITTER_FROM / clip.speed_scale, rate))
    shake, part = shakes.mean(axis=1), clip.joint_names[int(shakes.mean(axis=0).argmax())]
    # An impact rings for a moment, and jitter goes on.
    lasting = rough_median(shake, round(_JITTER_WINDOW * clip.speed_scale * rate))
    return replace(Symptom.peak(lasting * clip.centimetres, part), momentary=shake * clip.centimetres)


def _loop_seam(clip: _Examined) -> Symptom | None:
    """The step across the seam, over the largest step inside the loop."""
    motion = clip.motion
    if len(motion) < _SHORTEST_LOOP:
        return None
    rotations = motion.rotations[: cycles.period(motion, cycles.nearest_seam(motion))]
    steps = np.sqrt((quat.angle(rotations, np.roll(rotations, -1, axis=0)) ** 2).mean(axis=1))
    curve = np.zeros(len(motion))
    curve[-1] = steps[-1] / max(steps[:-1].max(), 1e-6)
    joint, roles = int(quat.angle(rotations[0], rotations[-1]).argmax()), motion.skeleton.roles
    role_of = {own: role for role, own in roles.by_name().items()} if roles else {}
    return Symptom.peak(curve, role_of.get(joint) or motion.skeleton.names[joint] or "body")


def _foot_skate(clip: _Examined) -> Symptom:
    motion = clip.motion
    velocity, down = skate.stillest_sole(motion, clip.ground, clip.contacts)
    velocity = 100 * velocity / clip.speed_scale
    still_seat = find_touches(motion)[:, PARTS.index("seat")].astype(float)
    seated = envelope(still_seat, _SETTLING * measurements.beat(motion), motion.rate) > 0
    loaded = (clip.dynamics.force[:, 2] > _LOADED) & ~clip.off_the_feet & ~seated
    allowances = skate.skate_allowance(motion, clip.ground)
    shares = skate.sustained(velocity, down & loaded, measurements.beat(motion) * motion.rate) / allowances
    # The limits are those of the worst frame, and the rest of the curve is scaled to suit them.
    allowance = float(allowances[np.argmax(shares)])
    curve = shares * allowance
    momentary = smooth(length(velocity) * down / allowances, _CURVE_BLUR, motion.rate, mirrored=True) * allowance
    return Symptom(curve, float(curve.max()), allowance, momentary, clip.lower_foot(int(curve.argmax())))


def _contact_slide(clip: _Examined, source: Motion | None = None) -> Symptom | None:
    if not (speeds := slides.contact_slide(clip.motion, clip.ground, clip.off_the_feet, source)):
        return None
    return Symptom.worst_of(100 * np.column_stack(list(speeds.values())) / clip.speed_scale, list(speeds))


def _self_intersection(clip: _Examined) -> Symptom:
    depths = overlap.depths(clip.motion)
    part = overlap.deepest_limb(clip.motion, int(depths.argmax())) if depths.any() else "body"
    return Symptom.peak(depths * clip.centimetres, part)


def _prop_intersection(clip: _Examined) -> Symptom | None:
    if not (depths := depths_by_part(clip.motion)):
        return None
    # Nothing can be deep in a head, since that is small. Half way through it is as bad as can be.
    head = collision_shapes(clip.motion).only(["head"])
    radius = clip.hand_centimetres * float((head.radii + head.half.min(axis=1)).max(initial=0))
    allowances = np.array([np.clip(radius / _TRUNK_RADIUS, 0.5, 1) if part == "head" else 1 for part in depths])
    found = Symptom.worst_of(clip.hand_centimetres * np.column_stack(list(depths.values())) / allowances, list(depths))
    allowance = float(allowances[list(depths).index(found.part)])
    return replace(found, curve=found.curve * allowance, value=found.value * allowance, allowance=allowance)


def _grip(clip: _Examined, source: Motion | None = None) -> Symptom | None:
    gaps = grip_gaps(clip.motion, source)
    if gaps is None:
        return None
    curve = gaps * clip.hand_centimetres
    return replace(Symptom.peak(curve, "hands"), allowance=_KNOWN_GRIP if source else 1)


def _joint_limits(clip: _Examined) -> Symptom:
    """Degrees by which the worst knee or elbow is bent backwards."""
    motion = clip.motion
    hinges = dict(bends.hinges(motion))
    hinges.update({leg: _knee_hinge(motion, leg, hinges[leg]) for leg in motion.skeleton.humanoid("Knees").legs})
    bent = [bends.signed_bend(motion, limb, hinge)[0] for limb, hinge in hinges.items()]
    roles = motion.skeleton.humanoid("Knees")
    names = {
        limb: f"{side}_{joint}"
        for joint, limbs in (("knee", roles.legs), ("elbow", roles.arms))
        for side, limb in zip(SIDES, limbs, strict=False)
    }
    return Symptom.worst_of(np.degrees(np.maximum(-np.column_stack(bent), 0)), [names[limb] for limb in hinges])


def _floor_penetration(clip: _Examined) -> Symptom:
    toes = sole_points(clip.motion)[:, :, TOE]
    depths = np.maximum(clip.motion.setup.floor - np.hstack([clip.joints[..., 2], toes[..., 2]]), 0)
    return Symptom.worst_of(depths * clip.centimetres, [*clip.joint_names, "left_foot", "right_foot"])


def _floating(clip: _Examined) -> Symptom | None:
    """How far above the floor the body stands, where the ground under it drifts."""
    drift = find_drift(clip.motion, clip.contacts)
    return None if drift is None else Symptom.peak((drift - drift.min()) * clip.centimetres, "feet")


def _flight(clip: _Examined) -> Symptom | None:
    airborne = flights(clip.motion, clip.contacts, clip.joints)
    if not airborne:
        return None
    return Symptom.peak(_off_ballistic(clip.dynamics.centre, clip.motion.rate, airborne) * clip.centimetres)


def _contact_force(clip: _Examined) -> Symptom:
    return Symptom.peak(length(clip.dynamics.force))


def _ankle_torque(clip: _Examined) -> Symptom:
    ankles = np.stack([foot.ankle for foot in soles(clip.motion)], axis=1)
    standing = clip.contacts.any(axis=2)
    torque = clip.dynamics.ankle_torque(ankles, standing) / clip.leg
    return Symptom.peak(torque, clip.lower_foot(int(torque.argmax())))


def _braking(clip: _Examined) -> Symptom:
    """The level change of the body's velocity over a time in which a foot can push, in m/s²."""
    rate = clip.motion.rate
    velocity = derivative(clip.dynamics.smooth_centre[:, :2], rate)
    reach = min(max(round(_PUSH * clip.speed_scale * rate / 2), 1), (len(velocity) - 1) // 2)
    change = length(velocity[2 * reach :] - velocity[: -2 * reach])
    return Symptom.peak(np.pad(change * rate / (2 * reach), reach))


def _com_speed(clip: _Examined) -> Symptom:
    steps = np.gradient(clip.dynamics.smooth_centre, axis=0)
    return Symptom.peak(length(steps) * clip.motion.rate / clip.speed_scale)


_Check = Callable[[_Examined], Symptom | None]
_OF_ANY_BODY: dict[str, _Check] = {"pops": _pops, "jitter": _jitter, "loop_seam": _loop_seam}
_OF_A_HUMANOID: dict[str, _Check] = _OF_ANY_BODY | {
    "foot_skate": _foot_skate,
    "contact_slide": _contact_slide,
    "floor_penetration": _floor_penetration,
    "floating": _floating,
    "self_intersection": _self_intersection,
    "prop_intersection": _prop_intersection,
    "grip": _grip,
    "joint_limits": _joint_limits,
    "flight": _flight,
    "braking": _braking,
    "contact_force": _contact_force,
    "ankle_torque": _ankle_torque,
    "com_speed": _com_speed,
}
_NEED_CONTACTS = ("foot_skate", "floating", "flight", "ankle_torque")


@cached
def _checked(motion: Motion) -> dict[str, Symptom | None]:
    """Those that have been asked for so far. One step's result is the next one's input."""
    return {}


def find_symptoms(
    motion: Motion, loop: bool = False, only: Iterable[str] | None = None, contacts: Array | None = None
) -> dict[str, Symptom]:
    """Over the frames after the calibration pose. What does not apply is left out.

    `contacts` are the foot contacts of those frames, if they are known and need not be detected.
    """
    checks = _OF_ANY_BODY if motion.skeleton.roles is None else _OF_A_HUMANOID
    names = [name for name in (checks if only is None else only) if name in checks]
    if "loop_seam" in names and not loop and cycles.seam(motion.performance()) == "none":
        names.remove("loop_seam")
    uncached = () if contacts is None else _NEED_CONTACTS
    checked = {name: symptom for name, symptom in _checked(motion).items() if name not in uncached}
    if missing := [name for name in names if name not in checked]:
        clip = _Examined(motion, contacts)
        checked.update({name: checks[name](clip) for name in missing})
        _checked(motion).update({name: checked[name] for name in missing if name not in uncached})
    return {name: symptom for name in names if (symptom := checked[name])}


def slide_against(motion: Motion, source: Motion) -> tuple[Symptom, Symptom] | None:
    """The slide of a clip and of its source wherever the source rests on something, if the two keep time."""
    if motion.touches is not None or not slides.keeps_time_with(motion.performance(), source.performance()):
        return None
    clip, original = _Examined(motion), _Examined(source)
    now, before = (_contact_slide(examined, original.motion) for examined in (clip, original))
    return (now, before) if now and before else None


def grip_against(motion: Motion, source: Motion) -> Symptom | None:
    """How far a clip's hands are off the grips of its source, if the two keep time."""
    has_arms = all(own.skeleton.roles and own.skeleton.roles.arms for own in (motion, source))
    if not (has_arms and slides.keeps_time_with(motion.performance(), source.performance())):
        return None
    return _grip(_Examined(motion), source.performance())
