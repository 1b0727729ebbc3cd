"""The clip as a body with mass manages it: Reitsma's tracker (2001)."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis.carriage import on_feet, upright
from ...analysis.physics import body, tracking
from ...analysis.physics.body import Placed, RigidBodies
from ...analysis.physics.sagging import sagged
from ...analysis.physics.tracking import Drive
from ...anatomy import measurements
from ...clip.kinematics import placement, positions
from ...clip.motion import Motion
from ...clip.posing import mix, shifted, turned, with_feet_attached, with_world
from ...clip.skeleton import ends
from ...contact.feet import find_contacts, lifts
from ...contact.foot_targets import FootTargets
from ...errors import MotionError
from ...maths.filters import envelope, smooth
from ...maths.moves import capped
from ...maths.vectors import HORIZONTAL, Array, Z, cross
from ...notes import Kind, Note
from ...settings import setting
from .. import drafts
from ..base import Context
from ..proposal import Proposal

_MOST_LOAD = 1.5  # times the body's own mass
_BY_LEANING = 0.8  # share of a load's pull that the trunk makes up for. The hips do the rest
_MOST_LEAN = np.radians(30)
_FREE_ARM = 1.5  # times the lean, by which an empty arm goes out
_GOES_WITH_THE_HIPS = 0.85  # share of the mass: the rest is in legs that stay
_HAND_DOWN = 0.2  # leg lengths over the floor
_MOST_SHIFT = 0.15  # leg lengths
_LOWER_LIFT = 0.3  # share of its height that a lifted foot may lose
# In beats.
_BALANCING = 1.2
_LANDING = 0.4


def _times(part: str) -> float:
    return setting(1.0, limits=(0.01, 100), usual=(0.1, 4), advanced=True, tip=f"Multiply the stiffness of the {part}")


@dataclass(frozen=True)
class Simulate:
    """Have a body with weight follow the clip: loose, weak, or carrying something"""

    stiffness: float = setting(
        1.0,
        limits=(0.01, 100),
        usual=(0.1, 4),
        tip="1 is a fit adult. Less gives follow-through and a heavy, loose body",
    )
    damping: float = setting(
        1.0, limits=(0, 10), usual=(0.2, 2), tip="Less lets the body swing on, and more makes it drag"
    )
    strength: float = setting(
        1.0, limits=(0.01, 100), usual=(0.1, 2), tip="The most torque of each joint, against a fit body's of this size"
    )
    load: float = setting(0.0, limits=(0, 100_000), usual=(0, 30), unit="kg", neutral=0, tip="What the body carries")
    load_on: str = setting("right_hand", label="Load On", tip="Where the load is", choices=body.LOADS)
    trunk_stiffness: float = _times("spine")
    head_stiffness: float = _times("neck")
    arm_stiffness: float = _times("arms")
    leg_stiffness: float = _times("legs")
    mass: float | None = setting(
        None,
        limits=(0.001, 1e7),
        usual=(0, 150),
        unit="kg",
        advanced=True,
        tip="The body's own, which a load is weighed against. Otherwise 75 kg at 1.75 m, by the cube of the height",
    )

    @property
    def drive(self) -> Drive:
        parts = self.trunk_stiffness, self.head_stiffness, self.arm_stiffness, self.leg_stiffness
        trunk, head, arms, legs = (self.stiffness * part for part in parts)
        return Drive(trunk, head, arms, legs, self.damping, self.strength)


def _off_balance(source: Motion, own: RigidBodies, motion: Motion, carrying: RigidBodies) -> Array:
    """How far the centre of all the mass is from the source's own, level and without the sway, (frames, 3)."""
    off = (Placed.of(carrying, motion).centre - Placed.of(own, source).centre) * HORIZONTAL
    standing = (on_feet(source) * upright(source))[:, None]
    return np.asarray(smooth(off, _BALANCING * measurements.beat(source), source.rate, mirrored=True) * standing)


def _leaning(motion: Motion, own: RigidBodies, carrying: RigidBodies) -> Motion:
    """Away from the load, with the head level, and the arms hanging as they did."""
    roles = motion.skeleton.humanoid("Simulating")
    waist = own.names.index("waist") if "waist" in own.names else 0
    placed = Placed.of(carrying, motion)
    # An arm that goes on hanging moves as its shoulder does.
    heights = np.array(placed.centres[..., 2])
    for arm in roles.arms:
        shoulder = own.joints.index(arm.upper)
        heights[:, own.carried[shoulder] > 0] = placed.origins[:, shoulder, 2:]
    above = np.maximum(heights - placed.origins[:, waist, 2:], 0)
    leverage = np.median(above @ (carrying.masses * own.carried[waist])) / carrying.masses.sum()
    off = _off_balance(motion, own, motion, carrying)
    tilt = capped(_BY_LEANING * cross(off, Z) / max(leverage, 0.02 * motion.skeleton.stature), _MOST_LEAN)
    result = turned(motion, own.joints[waist], tilt)
    if "head" in own.names:
        result = turned(result, own.joints[own.names.index("head")], -0.7 * tilt)
    is_empty = {arm: (carrying.masses == own.masses)[own.joints.index(arm.lower)] for arm in roles.arms}
    for arm in roles.arms:
        result = with_world(result, arm.upper, placement(motion, arm.upper).rotation)
        if is_empty[arm] and not all(is_empty.values()):
            result = turned(result, arm.upper, -_FREE_ARM * tilt)
    return result


def _feet(motion: Motion, result: Motion) -> FootTargets:
    """A foot in the air may lag, and lands where and when it did."""
    own = FootTargets.of(motion)
    standing = find_contacts(motion).any(axis=2)
    held = envelope(standing.astype(float), _LANDING * measurements.beat(motion), motion.rate)
    lag = (positions(result, ends(motion.skeleton.humanoid("Simulating").legs)) - own.ankles) * (1 - held[..., None])
    lag[..., 2] = np.maximum(lag[..., 2], -_LOWER_LIFT * lifts(motion))
    return own.moved(lag)


def _on_its_hands(motion: Motion) -> Array:
    """From 0 to 1, (frames,). The tracker knows only of feet that bear, so these frames stay as they are."""
    roles = motion.skeleton.humanoid("Simulating")
    lowest = positions(motion, ends(roles.arms) or [roles.top])[..., 2].min(axis=1) - motion.setup.floor
    bears = lowest < _HAND_DOWN * measurements.leg_length(motion)
    return envelope(bears.astype(float), measurements.beat(motion), motion.rate)


def _simulated(motion: Motion, settings: Simulate, draft: bool) -> Motion:
    own = body.of_clip(motion, settings.mass)
    carrying = body.loaded(own, motion, settings.load, settings.load_on)

    def analysed(changed: Motion) -> Motion:
        if draft:  # what is known of the clip will do
            drafts.carry_detections(motion, changed)
        return changed

    target = analysed(sagged(motion, own, carrying, settings.strength))
    target = analysed(_leaning(target, own, carrying)) if settings.load else target
    result = with_feet_attached(motion, tracking.tracked(target, own, carrying, settings.drive, draft))
    if settings.load:
        shift = -_off_balance(motion, own, result, carrying) / _GOES_WITH_THE_HIPS
        result = shifted(result, capped(shift, _MOST_SHIFT * measurements.leg_length(motion)))
    return mix(result, motion, np.outer(_on_its_hands(motion), np.ones(len(motion.skeleton))))


def simulate(motion: Motion, settings: Simulate, context: Context) -> Proposal:
    roles = motion.skeleton.humanoid("Simulate")
    if settings.load and settings.load_on != "back" and not roles.arms:
        raise MotionError("This body has no arms to hold the load. Put it on the back, or name them with Correct Rig.")
    if len(motion) < 3:
        return Proposal(motion)
    most = _MOST_LOAD * (settings.mass or body.usual_mass(motion))
    notes = []
    if settings.load > most:
        notes.append(Note(Kind.WARNING, f"This body can carry {most:.3g} kg at most. For more, raise its Mass."))
    result = _simulated(motion, replace(settings, load=min(settings.load, most)), context.draft)
    return Proposal(result, notes=tuple(notes), feet=_feet(motion, result), same_footsteps=True, same_flight=True)
