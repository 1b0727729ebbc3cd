"""Finding hips, chest, head and limbs: by name where the shape agrees, else by shape alone."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..clip.kinematics import paths, placement, positions
from ..clip.motion import Motion
from ..clip.skeleton import ARM_ROLES, LEG_ROLES, ROLE_NAMES, SIDES, Limb, Roles, ends, joints_of, uppers
from ..errors import MotionError, UsageError, suggestion
from ..maths.vectors import Array, cross, dot, unit
from . import bone_names, limbs_by_name, limbs_by_shape, virtual_ends
from .rig_survey import SAME_PLACE, Pair, Survey

_SHORTEST_LIMB = 0.35  # share of the most prominent one
_SHORTEST_FOOT = 0.07  # leg lengths from ankle to toe
_PARALLEL_LIMBS = 0.8  # cosine between each limb and their mean direction
_ACROSS_TRUNK = 0.55  # cosine between that direction and the trunk
_BACKWARD = -0.2  # the sum of the sines of both knees' and ankles' bends
# Sines of the mean bend against the named front, from which a rig's names are taken to be on the wrong sides.
_BACKWARD_FOOT = -0.4
_BACKWARD_KNEE = -0.03
_FAR_BACKWARD_KNEE = -0.15


def _limbs(rig: Survey) -> tuple[Pair, Pair]:
    """Legs and arms."""
    legs = limbs_by_name.find_pair(rig, LEG_ROLES)
    arms = limbs_by_name.find_pair(rig, ARM_ROLES)
    if legs and arms:
        return legs, arms
    taken = {joint for limb in legs + arms for joint in rig.skeleton.subtree(limb.upper)}
    pairs = [pair for pair in limbs_by_shape.find_pairs(rig) if taken.isdisjoint(joints_of(pair))]
    longest = max((limbs_by_shape.prominence(rig, pair) for pair in [*pairs, legs, arms] if pair), default=0)
    pairs = [pair for pair in pairs if rig.reach(pair[0]) > _SHORTEST_LIMB * longest]
    if legs or arms:
        spare = pairs[0] if pairs else ()
        return legs or spare, arms or spare
    if len(pairs) < 2:
        return (), ()
        # The hierarchy grows from the hips, so the legs part nearer to where the two pairs meet.
    meeting = rig.skeleton.fork(pairs[0] + pairs[1])
    legs, arms = sorted(pairs[:2], key=lambda pair: rig.distance(meeting, rig.skeleton.fork(pair)))
    return legs, arms


def _with_toe(rig: Survey, side: str, leg: Limb) -> Limb:
    if (role := f"{side}_toe") in rig.given:
        return replace(leg, toe=rig.given[role])
    ahead = [j for j in rig.skeleton.subtree(leg.end) if rig.distance(leg.end, j) > _SHORTEST_FOOT * rig.reach(leg)]

    def doubt(joint: int) -> tuple[bool, bool, int]:
        return rig.meanings[joint].helper, rig.meanings[joint].part != "toe", rig.depth(joint)

    return replace(leg, toe=min(ahead, key=doubt, default=None))


def _head(rig: Survey, chest: int, limbs: tuple[Limb, ...]) -> int | None:
    """By name, or else the end of the longest chain from the chest that is no limb."""
    skeleton = rig.skeleton
    if named := rig.named(None, "head"):
        # A control of the same name may hang from the root.
        return next((joint for joint in named if chest in skeleton.lineage(joint)), named[0])
    on_limbs = {joint for limb in limbs for joint in skeleton.lineage(limb.upper)}
    necks = [joint for joint in skeleton.children(chest) if joint not in on_limbs]
    if not necks:
        return None

    def extent(neck: int) -> float:
        return max(rig.distance(chest, joint) for joint in skeleton.subtree(neck))

    chain = [max(necks, key=extent)]
    while len(children := skeleton.children(chain[-1])) == 1:
        chain += children
    while len(chain) > 1 and rig.distance(chain[-2], chain[-1]) < SAME_PLACE * rig.reach(limbs[0]):
        chain.pop()
    if bone_names.is_chest(skeleton.names[chain[-1]]):  # a trunk with neither arms nor head
        return None
    still = np.ptp(rig.motion.rotations[:, chain[-1]], axis=0).max() < 1e-4
    marks_crown = not children and still and len(chain) > 2
    return chain[-2] if marks_crown else chain[-1]


def _on_all_fours(rig: Survey, legs: Pair, arms: Pair) -> bool:
    """At rest, all four limbs point one way, across the trunk."""
    rest = positions(rig.motion.at_rest())[0]
    directions = unit(rest[ends(legs + arms)] - rest[uppers(legs + arms)])
    trunk = unit((rest[uppers(arms)] - rest[uppers(legs)]).sum(axis=0))
    down = unit(directions.mean(axis=0))
    return bool((directions @ down).min() > _PARALLEL_LIMBS and abs(trunk @ down) < _ACROSS_TRUNK)


def _across(rig: Survey, pair: Pair) -> Array:
    """From the second limb's top to the first's, (samples, 3)."""
    return np.asarray(rig.points[:, pair[0].upper] - rig.points[:, pair[1].upper])


def _forward_bends(rig: Survey, legs: Pair) -> tuple[float, float]:
    """How much the knees, and the feet, point to the front that left and right imply: each the mean of a sine."""
    left = unit(_across(rig, legs))
    knees = feet = 0.0
    for leg in legs:
        hip, knee, ankle = paths(rig.motion, leg.joints)
        if leg.toe is None:
            toe = placement(rig.motion, leg.end).point(rig.skeleton.tips[leg.end])
        else:
            toe = rig.points[:, leg.toe]
        thigh = unit(knee - hip)
        shin = unit(ankle - knee)
        foot = unit(toe - ankle)
        knees += dot(cross(thigh, shin), left).mean() / len(legs)
        feet += dot(cross(foot, shin), left).mean() / len(legs)
    return knees, feet


def _is_misnamed(rig: Survey, legs: Pair) -> bool:
    """Whether the sides are named as seen from the front. One sign is not enough: a bird's knees bend backward."""
    knees, feet = _forward_bends(rig, legs)
    is_mirrored = np.linalg.det(placement(rig.motion, legs[0].upper).basis[0]) < 0
    # The tip of a foot without toes may be an importer's guess, so straight knees then leave the names alone.
    knees_agree = knees < (_BACKWARD_KNEE if legs[0].toe is None else -_BACKWARD_KNEE)
    # Where a foot has no direction at all, only knees that are bent far backward can tell.
    has_no_feet = legs[0].toe is None and not rig.skeleton.tips[legs[0].end].any()
    is_backward = knees < _FAR_BACKWARD_KNEE if has_no_feet else feet < _BACKWARD_FOOT and knees_agree
    return bool(is_backward and not is_mirrored)


def _left_first(rig: Survey, legs: Pair, arms: Pair) -> tuple[Pair, Pair]:
    """Where no name tells the sides apart, knees and toes do. They also overrule names that are plainly swapped."""
    if any(role.startswith(SIDES) for role in rig.given):
        return legs, arms
    if all(rig.meanings[leg.end].side for leg in legs):
        if _is_misnamed(rig, legs):
            legs, arms = legs[::-1], arms[::-1]
    elif len(legs) * sum(_forward_bends(rig, legs)) < _BACKWARD:
        legs = legs[::-1]
    if arms and not rig.meanings[arms[0].lower].side:
        same_order = dot(_across(rig, legs), _across(rig, arms)).mean() > 0
        if not same_order:
            arms = arms[::-1]
    return legs, arms


def _hips(rig: Survey, legs: Pair, chest: int) -> int:
    """Where legs and trunk part. A Biped's thighs hang from its first spine bone, and the pelvis is above that."""
    skeleton = rig.skeleton
    joint = skeleton.common_ancestor(skeleton.fork(legs), chest)
    parent = skeleton.parents[joint] if joint >= 0 else -1
    if parent >= 0 and bone_names.is_spine(skeleton.names[joint]) and bone_names.is_pelvis(skeleton.names[parent]):
        return parent
    return joint


def _roles(rig: Survey) -> Roles | None:
    legs, arms = _limbs(rig)
    if not legs:
        return None
    if arms and not rig.given and _on_all_fours(rig, legs, arms):
        return None
    legs = tuple(_with_toe(rig, side, leg) for side, leg in zip(SIDES, legs, strict=True))
    legs, arms = _left_first(rig, legs, arms)
    top = rig.skeleton.fork(arms or legs)
    chest = rig.given.get("chest", top)
    hips = rig.given.get("hips", _hips(rig, legs, top))
    if hips < 0 or chest < 0:
        return None
    return Roles(hips, chest, _head(rig, chest, legs + arms), legs, arms)


def _given(motion: Motion, corrections: Mapping[str, str]) -> dict[str, int]:
    given = {}
    for role, bone in corrections.items():
        if role not in ROLE_NAMES:
            raise UsageError(f"There is no role '{role}'. {suggestion(role, ROLE_NAMES)}")
        given[role] = motion.skeleton.index(bone)
    return given


def assign_roles(motion: Motion, corrections: Mapping[str, str], skin: Array | None = None) -> Motion:
    """The clip with its humanoid roles, if it has any, and with virtual joints where its limbs lack their ends.

    Corrections map role names to bone names and win. `skin` is the mesh at rest, (vertices, 3).
    """
    real = virtual_ends.removed(motion)
    given = _given(real, corrections)
    rig = Survey(real, given)
    motion = real
    if stumps := limbs_by_name.find_stumps(rig):
        motion = virtual_ends.added(real, stumps, skin)
        rig = Survey(motion, given)
        for joint, stump in enumerate(stumps, len(real.skeleton)):
            rig.meanings[joint] = bone_names.Meaning(stump.side, stump.missing_part, helper=False)
    roles = _roles(rig)
    if given:
        _check_corrected(motion, roles, given)
    if roles is None:
        motion = real
    return replace(motion, skeleton=replace(motion.skeleton, roles=roles))


def find_roles(motion: Motion, corrections: Mapping[str, str] | None = None) -> Roles | None:
    return assign_roles(motion, corrections or {}).skeleton.roles


def _check_corrected(motion: Motion, roles: Roles | None, given: Mapping[str, int]) -> None:
    skeleton = motion.skeleton
    found = roles.by_name() if roles else {}
    for role, joint in given.items():
        if found.get(role) != joint:
            raise MotionError(
                f"'{skeleton.names[joint]}' does not fit as the {role.replace('_', ' ')}. "
                "Name all three bones of both legs, and of both arms."
            )
    if roles is None:
        return
    for limb in roles.legs + roles.arms:
        if limb.upper not in skeleton.lineage(limb.lower)[:-1] or limb.end in skeleton.lineage(limb.lower):
            bones = ", ".join(f"'{skeleton.names[joint]}'" for joint in limb.joints)
            raise MotionError(f"{bones} do not form a limb. Choose bones that follow each other down the hierarchy.")
