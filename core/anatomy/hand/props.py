"""The things that a character holds: found among its meshes, chosen by name, or given as a size."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...clip.collision_shape import FittedShapes, Prop
from ...clip.kinematics import placement
from ...clip.motion import Motion, cached
from ...clip.skeleton import SIDES
from ...errors import UsageError, suggestion
from ...maths import quat
from ...maths.vectors import Array, X, Y, Z, length
from ...notes import Note
from .. import bone_names, measurements
from ..solids import collision_shapes
from ..standard_pose import FORWARD, t_pose
from .fingers import palm_turn

_PROBES = (24, 128)  # the fewest and the most points that stand for one prop
_PROBE_SPACING = 0.035  # statures: a shin must not fit between them
MOST_RESIZED = 3.0  # times, beyond which no body can use the same thing
_SIZES = (0.02, 10.0)  # metres
_BEHIND_THE_FIST = 0.12  # share of a stick's length
_GIVEN_SIZE = re.compile(r"(left|right)\s*=(.*)", re.IGNORECASE)
HOLD_HELP = "a mesh's name, none, a stick's length such as right=1.2, or a shield's size such as left=0.6x0.8"


@dataclass(frozen=True, eq=False)
class PlacedProp:
    """A prop on a body of some size. Points are in metres, in the turned frame of its joint."""

    name: str
    side: int
    joint: int  # the hand, or a socket
    grip: Array  # (3,): where it is held
    points: Array  # (probes, 3)

    def points_in(self, motion: Motion) -> Array:
        """In the world, (frames, probes, 3)."""
        joint = placement(motion, self.joint)
        return np.asarray(joint.position[:, None] + self.points @ joint.squashed.swapaxes(1, 2))


def props_of(motion: Motion) -> tuple[Prop, ...]:
    return motion.skeleton.fitted_shapes.props if motion.skeleton.fitted_shapes else ()


def prop_growth(motion: Motion) -> float:
    """How much larger against the hand a separate prop is than it was at first."""
    return motion.scaling.props / motion.skeleton.build.arms or 1.0


def placed(motion: Motion, prop: Prop) -> PlacedProp:
    skeleton, rest = motion.skeleton, motion.at_rest()
    wrist = skeleton.humanoid("Props").arms[prop.side].end
    joint = skeleton.names.index(prop.bone) if prop.bone in skeleton.names[1:] else wrist
    hand, carrier = placement(rest, wrist), placement(rest, joint)

    def on_carrier(offsets: Array) -> Array:
        return quat.unrotate(carrier.rotation, hand.position + quat.rotate(hand.rotation, offsets) - carrier.position)

    palm = on_carrier(collision_shapes(motion).only([f"{SIDES[prop.side]}_hand"]).offsets)[0]
    grip = np.zeros(3) if bone_names.is_socket(skeleton.names[joint]) else palm
    points = on_carrier(measurements.leg_length(motion) * skeleton.build.arms * np.reshape(prop.points, (-1, 3)))
    growth = prop_growth(motion) if prop.is_separate else 1.0
    return PlacedProp(prop.name, prop.side, joint, grip, grip + growth * (points - grip))


@cached
def held_props(motion: Motion) -> list[PlacedProp]:
    return [placed(motion, prop) for prop in props_of(motion) if prop.is_held]


def with_props(motion: Motion, props: Iterable[Prop]) -> Motion:
    shapes = replace(motion.skeleton.fitted_shapes or FittedShapes(()), props=tuple(props))
    return replace(motion, skeleton=replace(motion.skeleton, fitted_shapes=shapes))


def _spread_evenly(points: Array, spacing: float) -> Array:
    """Some of the points, (points, 3), each as far as can be from those before it, so that the tips are in."""
    chosen = [int(np.argmax(length(points - points.mean(axis=0))))]
    distances = length(points - points[chosen[0]])
    while len(chosen) < _PROBES[1] and distances.max() > spacing * (len(chosen) >= _PROBES[0]):
        chosen.append(int(np.argmax(distances)))
        distances = np.minimum(distances, length(points - points[chosen[-1]]))
    return np.asarray(points[chosen])


def prop_at(motion: Motion, name: str, side: int, bone: str, offsets: Array, is_separate: bool) -> Prop:
    """From points on it, (points, 3), as the wrist sees them, in metres."""
    probes = _spread_evenly(offsets, _PROBE_SPACING * motion.skeleton.stature) / measurements.leg_length(motion)
    return Prop(name, side, bone, tuple(probes.round(4).ravel().tolist()), is_separate)


def _of_size(motion: Motion, text: str, side: int, size: str) -> Prop:
    """A stick leaves the fist on the thumb's side. A shield lies on the back of the hand."""
    try:
        metres = [float(number) for number in re.split("[x×]", size.lower().strip().removesuffix("m"))]
    except ValueError:
        metres = []
    if len(metres) not in (1, 2) or not all(_SIZES[0] <= number <= _SIZES[1] for number in metres):
        raise UsageError(f"'{text}' is no size from {_SIZES[0]:g} to {_SIZES[1]:g} metres. Give {HOLD_HELP}.")
    skeleton, pose = motion.skeleton, t_pose(motion)
    wrist = skeleton.humanoid("Holding a thing").arms[side].end
    hand = collision_shapes(motion).only([f"{SIDES[side]}_hand"])
    if len(metres) == 1:
        points = np.outer(np.linspace(-_BEHIND_THE_FIST, 1 - _BEHIND_THE_FIST, _PROBES[1]), metres[0] * FORWARD)
    else:
        along, across = (own.reshape(-1, 1) for own in np.meshgrid(*np.tile(np.linspace(-0.5, 0.5, 15), (2, 1))))
        points = metres[0] * along * X + metres[1] * across * Y + hand.radii[0] * Z
    offsets = hand.offsets[0] + quat.unrotate(quat.multiply(palm_turn(motion, side), pose.rotations[wrist]), points)
    sockets = [
        skeleton.names[joint] for joint in skeleton.subtree(wrist) if bone_names.is_socket(skeleton.names[joint])
    ]
    on_adult = offsets / skeleton.build.arms
    return prop_at(motion, text, side, sockets[0] if sockets else "", on_adult, is_separate=True)


def _named(props: Sequence[Prop], name: str) -> list[Prop]:
    found = [prop for prop in props if prop.name == name] or [p for p in props if p.name.casefold() == name.casefold()]
    if not found:
        names = [prop.name for prop in props]
        raise UsageError(
            f"No mesh '{name}' hangs from a hand. " + (suggestion(name, names) if names else f"Give {HOLD_HELP}.")
        )
    return found


def is_a_name(text: str) -> bool:
    return text.casefold() != "none" and not _GIVEN_SIZE.fullmatch(text)


def holding(motion: Motion, hold: Sequence[str]) -> Motion:
    """With just these in its hands, each as HOLD_HELP says. Without any, it holds all that was found."""
    if not hold:
        return motion
    if not motion.skeleton.humanoid("Holding a thing").arms:
        raise UsageError("This rig has no arms that could be found, so it holds nothing. Name them with Correct Rig.")
    if len(hold) > 1 and "none" in map(str.casefold, hold):
        raise UsageError("The hands cannot hold none and something too. Leave one of them out.")
    sizes = filter(None, map(_GIVEN_SIZE.fullmatch, dict.fromkeys(hold)))
    given = [_of_size(motion, own[0], SIDES.index(own[1].lower()), own[2]) for own in sizes]
    named = [prop for text in hold if is_a_name(text) for prop in _named(props_of(motion), text)]
    return with_props(motion, [*(replace(prop, is_held=prop in named) for prop in props_of(motion)), *given])


def several_in_a_hand(motion: Motion) -> list[Note]:
    names = [prop.name for prop in props_of(motion) if prop.is_held]
    if len(names) == len({prop.side for prop in props_of(motion) if prop.is_held}):
        return []
    return [Note.assumed(f"The arms make room for all of {', '.join(names)}. Name those in use with --hold.")]
