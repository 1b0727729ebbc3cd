"""Finding hips, chest, head and limbs: by name where the shape agrees, else by shape alone."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np

from ..clip.kinematics import place, positions
from ..clip.motion import Motion
from ..clip.skeleton import ARM_ROLES, LEG_ROLES, ROLE_NAMES, SIDES, Limb, Roles
from ..errors import MotionError, UsageError, suggestion
from ..maths.vectors import angle_between, cross, dot, length, unit
from .bone_names import meanings

Pair = tuple[Limb, ...]
_UPPER_TO_LOWER = {LEG_ROLES: 1.0, ARM_ROLES: 1.15}


class _Finder:
    def __init__(self, motion: Motion, given: Mapping[str, int]) -> None:
        self.motion = motion.performance(at_most=60)
        self.skeleton = motion.skeleton
        self.given = given
        self.posed = positions(self.motion)
        self.meanings = meanings(self.skeleton.names)

    def distance(self, a: int, b: int) -> float:
        return float(np.median(length(self.posed[:, a] - self.posed[:, b])))

    def reach(self, limb: Limb) -> float:
        return self.distance(limb.upper, limb.lower) + self.distance(limb.lower, limb.end)

    def named(self, side: str | None, part: str) -> list[int]:
        """Joints called this, best first: the user's choice, then no helpers, then nearest the root."""
        if (role := f"{side}_{part}" if side else part) in self.given:
            return [self.given[role]]
        hits = [j for j, meant in enumerate(self.meanings) if (meant.side, meant.part) == (side, part)]
        return sorted(hits, key=lambda j: (self.meanings[j].helper, len(self.skeleton.lineage(j))))

    def fit(self, limb: Limb, parts: tuple[str, ...]) -> float:
        """How much three joints look like a limb; zero or less if they cannot be one."""
        upper, lower = self.distance(limb.upper, limb.lower), self.distance(limb.lower, limb.end)
        if min(upper, lower) <= 0.3 * max(upper, lower):
            return 0.0
        meant = [self.meanings[limb.upper], self.meanings[limb.lower]]
        agree = sum((m.part == part) - m.helper for m, part in zip(meant, parts, strict=False))
        # A segment may pass through twist bones, but not round a corner such as a collarbone's.
        path = [limb.upper, *self.skeleton.between(limb.upper, limb.lower)]
        detour = sum(map(self.distance, path, path[1:])) / upper - 1
        return float(np.exp(agree - min(5 * detour, 5) - abs(np.log(upper / lower / _UPPER_TO_LOWER[parts]))))

    def limb_by_name(self, side: str, parts: tuple[str, ...]) -> Limb | None:
        chosen = [self.given.get(f"{side}_{part}") for part in parts[:3]]
        if chosen[0] is not None and chosen[1] is not None and chosen[2] is not None:
            return Limb(chosen[0], chosen[1], chosen[2])
        other = SIDES[1 - SIDES.index(side)]
        shared = {a for part in parts[1:3] for j in self.named(other, part) for a in self.skeleton.lineage(j)}

        def above(joint: int) -> list[int]:
            return [j for j in self.skeleton.lineage(joint)[:-1] if j not in shared][-8:]

        ends = self.named(side, parts[2])
        groups = [[Limb(a, b, end) for a, b in combinations(above(end), 2)] for end in ends]
        # Some rigs hang the foot from the root, or end an arm in fingers with no hand.
        for lower in self.named(side, parts[1]):
            farthest = sorted(self.skeleton.children(lower), key=self.skeleton.names.__getitem__)
            span = max((self.distance(lower, j) for j in farthest), default=0)
            farthest = [j for j in farthest if self.distance(lower, j) > 0.9 * span]
            groups.append([Limb(a, lower, end) for a in above(lower) for end in (ends or farthest)[:1]])
        for group in groups:
            allowed = [limb for limb in group if all(c in (None, j) for c, j in zip(chosen, limb.joints, strict=True))]
            best = max(allowed, key=lambda limb: self.fit(limb, parts), default=None)
            if best and self.fit(best, parts) > 0:
                return best
        return None

    def pair_by_name(self, parts: tuple[str, ...]) -> Pair:
        left, right = (self.limb_by_name(side, parts) for side in SIDES)
        if not left or not right:
            return ()
        corrected = any(f"{side}_{part}" in self.given for side in SIDES for part in parts)
        return (left, right) if corrected or self.alike(left, right, 1.7) else ()

    def alike(self, a: Limb, b: Limb, ratio: float) -> bool:
        return 1 / ratio < self.reach(a) / self.reach(b) < ratio and not set(a.joints) & set(b.joints)

    def corners(self, chain: list[int], size: float) -> list[int]:
        """A chain's joints, less those that sit on the one before or never bend (twist bones)."""
        kept = chain[:1] + [k for j, k in pairwise(chain) if self.distance(j, k) > 0.01 * size]
        lines = np.diff(self.posed[:, kept], axis=1)
        straight = angle_between(lines[:, :-1], lines[:, 1:]).max(axis=0, initial=0) < np.radians(3)
        if straight.all():
            return kept
        return [j for j, skip in zip(kept, [False, *straight, False], strict=True) if not skip]

    def pairs_by_shape(self) -> list[Pair]:
        """Two like limbs that part from one joint, longest first."""
        skeleton = self.skeleton
        chains, spans = [[j] for j in range(len(skeleton))], np.zeros(len(skeleton))
        for joint in reversed(range(len(skeleton))):
            parent = skeleton.parents[joint]
            if parent >= 0 and (span := spans[joint] + self.distance(parent, joint)) >= spans[parent]:
                chains[parent], spans[parent] = [parent, *chains[joint]], span
        pairs = []
        for fork in range(len(skeleton)):
            if len(branches := skeleton.children(fork)) < 2:
                continue
            limbs = [limb for child in branches if (limb := self.limb_along(fork, chains[child], spans[child]))]
            twins = [(a, b) for a, b in combinations(limbs, 2) if self.alike(a, b, 1.12)]
            if twins:
                pairs.append(min(twins, key=lambda two: abs(np.log(self.reach(two[0]) / self.reach(two[1])))))
        return sorted(pairs, key=lambda pair: -self.weight(pair))

    def weight(self, pair: Pair) -> float:
        """Long chains that bend in the clip come before skirts, hair and wings that hang still."""
        lines = np.diff(self.posed[:, pair[0].joints], axis=1)
        bends = np.ptp(angle_between(lines[:, 0], lines[:, 1])) > np.radians(2)
        return self.reach(pair[0]) * (1 if bends else 0.4)

    def limb_along(self, fork: int, chain: list[int], span: float) -> Limb | None:
        joints = [j for j in self.corners(chain, span) if self.distance(fork, j) > 0.01 * span]
        limbs = [Limb(*joints[i : i + 3]) for i in range(len(joints) - 2)]

        def bulk(limb: Limb) -> float:
            return min(self.distance(limb.upper, limb.lower) / 1.15, self.distance(limb.lower, limb.end))

        best = max(limbs, key=bulk, default=None)
        return best if best and self.reach(best) > 0.45 * span else None

    def limbs(self) -> tuple[Pair, Pair]:
        legs, arms = self.pair_by_name(LEG_ROLES), self.pair_by_name(ARM_ROLES)
        if legs and arms:
            return legs, arms
        taken = {j for limb in legs + arms for j in self.skeleton.subtree(limb.upper)}
        pairs = [pair for pair in self.pairs_by_shape() if taken.isdisjoint(pair[0].joints + pair[1].joints)]
        longest = max((self.weight(pair) for pair in [*pairs, legs, arms] if pair), default=0)
        pairs = [pair for pair in pairs if self.reach(pair[0]) > 0.35 * longest]
        if legs or arms:
            spare = pairs[0] if pairs else ()
            return legs or spare, arms or spare
        if len(pairs) < 2:
            return (), ()
        # The hierarchy grows from the hips, so the legs part nearer to where the two pairs meet.
        meeting = self.skeleton.common_ancestor(*(limb.upper for pair in pairs[:2] for limb in pair))
        legs, arms = sorted(pairs[:2], key=lambda pair: self.distance(meeting, self.fork(pair)))
        return legs, arms

    def fork(self, pair: Pair) -> int:
        return self.skeleton.common_ancestor(pair[0].upper, pair[1].upper)

    def with_toe(self, side: str, leg: Limb) -> Limb:
        if (role := f"{side}_toe") in self.given:
            return replace(leg, toe=self.given[role])
        ahead = [j for j in self.skeleton.subtree(leg.end) if self.distance(leg.end, j) > 0.07 * self.reach(leg)]

        def doubt(joint: int) -> tuple[bool, bool, int]:
            return self.meanings[joint].helper, self.meanings[joint].part != "toe", len(self.skeleton.lineage(joint))

        return replace(leg, toe=min(ahead, key=doubt, default=None))

    def head(self, chest: int, limbs: Pair) -> int | None:
        if named := self.named(None, "head"):
            return named[0]
        on_limbs = {j for limb in limbs for j in self.skeleton.lineage(limb.upper)}
        necks = [j for j in self.skeleton.children(chest) if j not in on_limbs]
        if not necks:
            return None
        chain = [max(necks, key=lambda j: max(self.distance(chest, k) for k in self.skeleton.subtree(j)))]
        while len(below := self.skeleton.children(chain[-1])) == 1:
            chain += below
        while len(chain) > 1 and self.distance(*chain[-2:]) < 0.01 * self.reach(limbs[0]):
            chain.pop()
        still = np.ptp(self.motion.rotations[:, chain[-1]], axis=0).max() < 1e-4
        marks_crown = not below and still and len(chain) > 2
        return chain[-2] if marks_crown else chain[-1]

    def on_all_fours(self, legs: Pair, arms: Pair) -> bool:
        """At rest, all four limbs point one way, across the trunk."""
        rest = positions(self.motion.at_rest())[0]
        lines = unit(np.array([rest[limb.end] - rest[limb.upper] for limb in legs + arms]))
        trunk = unit(sum(rest[arm.upper] - rest[leg.upper] for arm, leg in zip(arms, legs, strict=True)) + np.zeros(3))
        down = unit(lines.mean(axis=0))
        return bool((lines @ down).min() > 0.8 and abs(trunk @ down) < 0.55)

    def faces_backward(self, legs: Pair) -> bool:
        """Whether knees and toes point against the front that left and right imply."""
        at, world = self.posed, place(self.motion, [leg.end for leg in legs])
        left = unit(at[:, legs[0].upper] - at[:, legs[1].upper])
        evidence = 0.0
        for leg in legs:
            thigh, shin = unit(at[:, leg.lower] - at[:, leg.upper]), unit(at[:, leg.end] - at[:, leg.lower])
            toe = world[leg.end].point(self.skeleton.tips[leg.end]) if leg.toe is None else at[:, leg.toe]
            evidence += dot(cross(thigh, shin) + cross(unit(toe - at[:, leg.end]), shin), left).mean()
        return evidence < -0.2

    def roles(self) -> Roles | None:
        legs, arms = self.limbs()
        if not legs or (arms and not self.given and self.on_all_fours(legs, arms)):
            return None
        legs = tuple(self.with_toe(side, leg) for side, leg in zip(SIDES, legs, strict=True))
        sided = all(self.meanings[leg.end].side or self.given for leg in legs)
        if not sided and self.faces_backward(legs):
            legs = legs[::-1]
        if arms and not (self.meanings[arms[0].lower].side or self.given):
            across = [self.posed[:, pair[0].upper] - self.posed[:, pair[1].upper] for pair in (legs, arms)]
            arms = arms if dot(*across).mean() > 0 else arms[::-1]
        top = self.fork(arms) if arms else self.fork(legs)
        chest = self.given.get("chest", top)
        hips = self.given.get("hips", self.skeleton.common_ancestor(self.fork(legs), top))
        if hips < 0 or chest < 0:
            return None
        return Roles(hips, chest, self.head(chest, legs + arms), legs, arms)


def find_roles(motion: Motion, corrections: Mapping[str, str] | None = None) -> Roles | None:
    """The clip's humanoid roles, or None. Corrections map role names to bone names and win."""
    given = {}
    for role, bone in (corrections or {}).items():
        if role not in ROLE_NAMES:
            raise UsageError(f"There is no role '{role}'. {suggestion(role, ROLE_NAMES)}")
        given[role] = motion.skeleton.index(bone)
    roles = _Finder(motion, given).roles()
    if given:
        _check_corrected(motion, roles, given)
    return roles


def _check_corrected(motion: Motion, roles: Roles | None, given: Mapping[str, int]) -> None:
    skeleton = motion.skeleton
    found = roles.by_name() if roles else {}
    for role, joint in given.items():
        if found.get(role) != joint:
            raise MotionError(
                f"'{skeleton.names[joint]}' does not fit as the {role.replace('_', ' ')}. "
                "Name all three bones of both legs, and of both arms."
            )
    for limb in roles.legs + roles.arms if roles else ():
        if limb.upper not in skeleton.lineage(limb.lower)[:-1] or limb.end in skeleton.lineage(limb.lower):
            bones = ", ".join(f"'{skeleton.names[joint]}'" for joint in limb.joints)
            raise MotionError(f"{bones} do not form a limb. Choose bones that follow each other down the hierarchy.")
