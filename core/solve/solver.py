"""The one pass after every effect: the motion nearest to its proposal that keeps what was true of its input.

Joint limits come first, then the feet. The trunk gives only where no limb can help. Legs and arms do the rest.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..analysis import overlap
from ..analysis.bends import hinges, signed_bend
from ..anatomy import measurements, solids
from ..anatomy.body_shapes import TRUNK
from ..anatomy.hand.props import held_props
from ..clip import cycles, looping
from ..clip.kinematics import clear_placements, paths, placement
from ..clip.motion import Motion
from ..clip.posing import mix, root_motion_joint, with_feet_attached, with_world
from ..clip.skeleton import SIDES, Limb, joints_of
from ..clip.timing import nearest
from ..contact.foot_targets import FootTargets
from ..contact.hands.uses import find_uses, no_uses, with_hand_uses
from ..contact.touches import WORLD, find_anchors
from ..maths import quat
from ..maths.filters import envelope, extended
from ..maths.moves import capped
from ..maths.vectors import Array, angle_between, length
from ..world.ground import FlatFloor
from . import joint_limits, two_bone
from .approach import heading_for_far_holds, heading_for_touches, heading_out_of_the_body
from .constraints import WINDOW, Constraints
from .flying import restore_flight
from .foot_lock import lock_feet
from .hands import solve_hands
from .holds import Hold, is_held, keeping_touches
from .legs import SolvedLegs, solve_legs
from .prop_collision import PropCollision, holds_beside_props
from .spacetime import Dof, Grid, Term, solve_spacetime
from .terms import Bends, Floor, HoldTerm, InReach, Pointing, Reach, SelfCollision, WristRange
from .windows import in_windows

# What giving way costs, for each axis. The hips come last, and sinking them last of all.
_LIMB_ROOT = np.ones(3)
_LIMB_MIDDLE = np.array([0.6])
_WRIST = np.full(3, 1.5)
_NECK = np.full(3, 1.5)
_SPINE = np.full(3, 4.0)  # for all of its joints together
_HIPS_TURN = np.full(3, 6.0)
_HIPS_SHIFT = np.array([25.0, 25.0, 60.0])

_ELBOW_GIVE = np.radians(45)  # further than in the source, from which the trunk keeps away from a handhold
_LEG_SLACK = 0.02  # leg lengths: shins pass close in any walk
_BORROWED_SLACK = 0.04  # leg lengths by which shapes overlap in real captures
_MOST_FORCED = 0.03  # leg lengths
_LETTING_GO = 0.5  # beats
_STEPPING_BACK = 0.35  # beats in which a foot goes from its proposed swing to where the source has it planted
_LEAST_GAIN = 0.1  # share of what is wrong with the props, without which more rounds are not worth their time
_FEWEST_WINDOWS = 3  # a shorter take is quicker to solve whole
_WINDOW_MARGIN = 16.0  # beats by which windows overlap, which is longer than any flight or easing
_NEGLIGIBLE = 1e-5  # metres, or radians


class _Solver:
    def __init__(self, source: Motion, proposal: Motion, constraints: Constraints) -> None:
        self.source = source
        self.constraints = constraints
        self.skeleton = proposal.skeleton
        self.roles = proposal.skeleton.humanoid("Keeping the body whole")
        self.same_body = source.skeleton is proposal.skeleton
        measured = source if self.same_body else proposal
        self.measured = measured
        self.hinges = hinges(measured)
        self.world = FlatFloor(proposal.setup.floor)
        self.active = np.ones(len(proposal)) if constraints.frames is None else constraints.frames
        self.free = np.ones(len(self.skeleton), bool) if constraints.joints is None else constraints.joints
        if constraints.lock:
            self.free = self.free | self.skeleton.mask(joints_of(self.roles.legs))
        self.beat = measurements.beat(measured) * proposal.rate  # frames
        limits = joint_limits.limits_of(source, proposal, constraints.limits)
        self.limits = {limb: limit for limb, limit in limits.items() if self.free[limb.lower]}

    @property
    def body(self) -> solids.CollisionShapes:
        return solids.collision_shapes(self.measured)

    @cached_property
    def grid(self) -> Grid:
        frames = solids.sampled_frames(self.source)
        return Grid(frames, self.beat / solids.thinning(self.source), self.body.leg, self.active[frames])

    @property
    def uses(self) -> Array:
        if self.constraints.borrowed or not (self.roles.arms and self.source.skeleton.humanoid("Hands").arms):
            return no_uses(len(self.source))
        return find_uses(self.source) if self.constraints.hand_uses is None else self.constraints.hand_uses

    def holds(self, motion: Motion) -> list[Hold]:
        """The pins, and the source's touches wherever no pin has the same joint."""
        constraints = self.constraints
        found = [self.faded(pin, motion) for pin in constraints.pins]
        if constraints.borrowed:
            return found
        anchors = find_anchors(self.source) if constraints.anchors is None else constraints.anchors
        resting, reaching = (
            keeping_touches(self.source, motion, own, constraints.same_footsteps)
            for own in with_hand_uses(self.source, anchors, self.uses)
        )
        for touch in (*resting, *(replace(own, is_far=True) for own in reaching)):
            pinned = sum(pin.weight for pin in constraints.pins if pin.joint == touch.joint)
            found.append(replace(touch, weight=touch.weight * (pinned == 0) * (self.active > 0)))
        return found

    def faded(self, pin: Hold, motion: Motion) -> Hold:
        """The pin's place, as far from the joint's own as its weight says."""
        own = placement(motion, pin.joint)
        anchor = placement(motion, pin.anchor)
        position = quat.unrotate(anchor.rotation, own.position - anchor.position)
        position = position + pin.weight[:, None] * (pin.position - position)
        rotation = pin.rotation
        if rotation is not None:
            rotation = quat.slerp(quat.relative(anchor.rotation, own.rotation), rotation, pin.weight)
        return replace(pin, weight=(pin.weight > 0).astype(float), position=position, rotation=rotation)

    def standing_feet(self, motion: Motion, holds: Sequence[Hold]) -> list[Hold]:
        """Holds that leave the standing feet where they are now."""
        found = []
        for leg, down in zip(self.roles.legs, self.constraints.contacts.any(axis=2).T, strict=True):
            foot = placement(motion, leg.end)
            pinned = sum(hold.weight for hold in holds if hold.joint == leg.end)
            found.append(Hold(leg.end, (down & (pinned == 0)).astype(float), foot.position, foot.rotation))
        return found

    def reaches(self, motion: Motion, holds: Sequence[Hold]) -> list[Reach]:
        old_roles = self.source.skeleton.humanoid("Keeping the body whole")
        limbs = zip(self.roles.legs + self.roles.arms, old_roles.legs + old_roles.arms, strict=False)
        return [
            self.reach(motion, hold, limb, old)
            for limb, old in limbs
            for hold in holds
            if hold.joint in (limb.lower, limb.end)
        ]

    def reach(self, motion: Motion, hold: Hold, limb: Limb, old: Limb) -> Reach:
        """`old` is the same limb in the source."""
        root, middle, end = paths(motion, limb.joints)
        upper = length(middle - root)
        if hold.joint == limb.lower:
            return Reach(hold, limb.upper, upper, upper, rigid=True)
        lower = length(end - middle)
        old_root, old_middle, old_end = paths(self.source, old.joints)
        old_bend = angle_between(old_middle - old_root, old_end - old_middle)

        def span(bend: Array) -> Array:
            return np.asarray(np.sqrt(upper**2 + lower**2 + 2 * upper * lower * np.cos(bend)))

        furthest = np.maximum(two_bone.comfortable_reach(span(old_bend), upper + lower), length(end - root))
        _, folded = self.limits.get(limb, (0, np.pi))
        most_bend = np.maximum(old_bend, folded)
        if limb in self.roles.arms and hold.anchor == WORLD:
            most_bend = np.minimum(most_bend, old_bend + _ELBOW_GIVE)
        return Reach(hold, limb.upper, np.minimum(span(most_bend), length(end - root)), furthest)

    def allowed(self, dofs: Sequence[Dof]) -> list[Dof]:
        return [dof for dof in dofs if self.free[dof.joint]]

    def trunk_dofs(self) -> list[Dof]:
        roles = self.roles
        spine = self.skeleton.spine()
        bending = spine[:: max((len(spine) + 1) // 2, 1)]  # its lowest joint, and one half way up
        neck = self.skeleton.between(roles.chest, roles.top)[:1]
        return [
            *(Dof(joint, _SPINE * len(bending)) for joint in bending),
            *(Dof(joint, _NECK) for joint in neck),
            Dof(roles.hips, _HIPS_TURN),
        ]

    def pulling(self, holds: Sequence[Hold], reaches: Sequence[Reach]) -> list[Reach]:
        """The reaches for which the trunk gives way."""
        in_arms = {joint for arm in self.roles.arms for joint in arm.joints}
        pelvis = self.body.joints[self.body.names.index("pelvis")]
        seated = sum(hold.weight for hold in holds if hold.joint in (pelvis, self.roles.hips))
        found = []
        for reach in reaches:
            hold = reach.hold
            if hold.anchor in in_arms:  # a hand that rests on the other arm is for the arms to settle
                continue
            if hold.anchor != WORLD and not self.same_body:  # a shorter arm only lies less far down the lap
                continue
            if hold.joint in joints_of(self.roles.legs):  # hips that are held could help a foot only by tipping
                hold = replace(hold, weight=hold.weight * (seated == 0))
            found.append(replace(reach, hold=hold))
        return found

    def with_trunk(self, motion: Motion, holds: Sequence[Hold], reaches: Sequence[Reach]) -> Motion:
        limbs = self.roles.legs + self.roles.arms
        in_limbs = {joint for limb in limbs for joint in self.skeleton.subtree(limb.upper)} | {
            limb.end for limb in limbs
        }
        terms: list[Term] = [
            HoldTerm([hold for hold in holds if hold.joint not in in_limbs], (), self.grid),
            InReach(self.pulling(holds, reaches), self.grid),
            self.floor([*TRUNK, "head"]),
        ]
        dofs = self.allowed([*self.trunk_dofs(), Dof(root_motion_joint(motion), _HIPS_SHIFT, shifts=True)])
        result = solve_spacetime(motion, dofs, terms, self.grid)
        return motion if result is motion else with_feet_attached(motion, result)

    def limb_dofs(self, motion: Motion, limbs: Sequence[Limb]) -> list[Dof]:
        found = []
        for limb in limbs:
            upper, lower = (placement(motion, joint).rotation[self.grid.frames] for joint in limb.joints[:2])
            hinge = quat.rotate(quat.mean(quat.relative(lower, upper)), self.hinges[limb])
            found += [Dof(limb.upper, _LIMB_ROOT), Dof(limb.lower, _LIMB_MIDDLE, hinge)]
        return self.allowed(found)

    def limits_in(self, motion: Motion, limb: Limb) -> joint_limits.Range:
        """A knee may fold as far as its planted foot makes it. Or it would spring open as the foot lifts."""
        least, most = self.limits[limb]
        if limb in self.roles.legs:
            down = self.constraints.contacts[:, self.roles.legs.index(limb)].any(axis=1)
            most = float(signed_bend(motion, limb, self.hinges[limb])[0][down].max(initial=most))
        return least, most

    def with_limbs(
        self,
        motion: Motion,
        limbs: Sequence[Limb],
        holds: Sequence[Hold],
        reaches: Sequence[Reach],
        terms: list[Term],
        wrists: Sequence[Dof] = (),
        least_gain: float | None = None,
    ) -> Motion:
        attached = [limb for limb in limbs if not self.skeleton.is_loose(limb)]
        own = [hold for hold in holds if any(hold.joint in (limb.lower, limb.end) for limb in attached)]
        own = [hold for hold in own if not hold.only_turns]
        bends = Bends({limb: self.limits_in(motion, limb) for limb in attached if limb in self.limits}, self.hinges)
        dofs = [*self.limb_dofs(motion, attached), *self.allowed(wrists)]
        result = solve_spacetime(
            motion, dofs, [HoldTerm(own, reaches, self.grid), bends, *terms], self.grid, least_gain
        )
        # A hand that is held to the other arm goes last.
        follows = [hold for hold in holds if hold.anchor in joints_of(self.roles.arms)]
        result = self.exactly_held(result, limbs, [hold for hold in holds if hold not in follows])
        return self.exactly_held(result, limbs, follows)

    def exactly_held(self, motion: Motion, limbs: Sequence[Limb], holds: Sequence[Hold]) -> Motion:
        """The last millimetres, on every frame."""
        for limb in limbs:
            own = [hold for hold in holds if hold.joint == limb.end and hold.weight.any() and not hold.only_turns]
            if not own or not self.free[limb.joints].all():
                continue
            end = placement(motion, limb.end).position
            miss = sum(self.to_go(hold, hold.position_in(motion) - end) for hold in own)
            miss = self.let_go(np.asarray(miss), own)
            if np.abs(miss).max() > _NEGLIGIBLE:
                motion = two_bone.solve(motion, limb, self.hinges[limb], end + miss).motion
        return self.turned_as_held(motion, [hold for hold in holds if hold.joint in [limb.end for limb in limbs]])

    def to_go(self, hold: Hold, miss: Array) -> Array:
        """How much of a miss, (frames, 3), is made up regardless of what is in the way."""
        forced = capped(miss, _MOST_FORCED * self.body.leg) if hold.yields else miss
        return np.asarray(forced * hold.weight[:, None])

    def let_go(self, change: Array, holds: Sequence[Hold]) -> Array:
        """A change, (frames, 3), that is known while these hold, easing away before and after."""
        held = np.any([hold.weight > 0 for hold in holds], axis=0)
        return np.asarray(extended(change, held, _LETTING_GO * self.beat) * self.active[:, None])

    def turned_as_held(self, motion: Motion, holds: Sequence[Hold]) -> Motion:
        for joint in sorted({hold.joint for hold in holds if hold.rotation is not None and self.free[hold.joint]}):
            own = [hold for hold in holds if hold.joint == joint]
            now = placement(motion, joint).rotation
            change = np.zeros((len(motion), 3))
            for hold in own:
                if hold.rotation is not None:
                    wanted = quat.multiply(placement(motion, hold.anchor).rotation, hold.rotation)
                    change += quat.to_vector(quat.difference(wanted, now)) * hold.weight[:, None]
            if np.abs(change).max() > _NEGLIGIBLE:
                motion = with_world(motion, joint, quat.turned_by(self.let_go(change, own), now))
        return motion

    def held_arms(self, holds: Sequence[Hold]) -> Array:
        """(samples, joints): 1 on an arm while it is held, easing away before and after."""
        held = np.zeros((len(self.grid.frames), len(self.skeleton)))
        for arm in self.roles.arms:
            own = [hold for hold in holds if hold.joint in arm.joints and not hold.only_turns]
            if weights := [hold.weight[self.grid.frames] for hold in own]:
                held[:, arm.joints] = envelope(np.max(weights, axis=0), _LETTING_GO, self.grid.beat)[:, None]
        return held

    def floor(self, names: Sequence[str]) -> Floor:
        ground = self.constraints.ground
        floors = self.source.setup.floor, self.world.height if ground is None else ground[self.grid.frames, None]
        return Floor(self.body, solids.thinned(self.source), names, floors, self.grid)

    def room_and_floor(
        self, pairs: Sequence[overlap.Pair], segments: Sequence[str], clearance: float, holds: Sequence[Hold]
    ) -> list[Term]:
        if self.constraints.borrowed:
            clearance -= _BORROWED_SLACK * self.body.leg
        names = [f"{side}_{segment}" for side in SIDES for segment in segments]
        return [
            SelfCollision(self.body, solids.thinned(self.source), pairs, clearance, self.held_arms(holds), self.grid),
            self.floor(names),
        ]

    def foot_targets(self, motion: Motion) -> FootTargets | None:
        """Where the leg stage is to put the feet, with the planted ones locked. None if it has nothing to do."""
        constraints = self.constraints
        if not (constraints.feet or constraints.lock):
            return None
        feet = constraints.feet or FootTargets.of(motion)
        if constraints.steps_in_footprints:
            planted = envelope(constraints.contacts.any(axis=2).astype(float), _STEPPING_BACK, self.beat)
            feet = feet.towards(FootTargets.of(self.source), planted)
        if not constraints.lock:
            return feet
        active = np.ones(len(motion)) if constraints.legs is None else constraints.legs
        return lock_feet(motion, feet, constraints.contacts, constraints.lock, constraints.leeway, self.world, active)

    def with_legs(self, motion: Motion, feet: FootTargets | None) -> SolvedLegs:
        constraints = self.constraints
        if not feet:
            return SolvedLegs(motion, *np.zeros((2, len(motion))))
        return solve_legs(
            motion,
            feet,
            constraints.contacts,
            self.hinges,
            active=constraints.legs,
            like=self.source if constraints.steps_in_footprints else None,
            deepest_drop=constraints.deepest_drop,
        )

    def posed(self, motion: Motion, feet: FootTargets | None) -> SolvedLegs:
        constraints = self.constraints
        legs = self.with_legs(motion, feet)
        all_may_change = constraints.lock or legs.motion is motion or self.free.all()
        motion = legs.motion if all_may_change else mix(motion, legs.motion, np.outer(np.ones(len(motion)), self.free))
        if constraints.flight is not None and self.free[self.roles.hips]:
            motion = restore_flight(motion, constraints.flight, self.active)
        return replace(legs, motion=self.made_whole(motion) if constraints.whole else motion)

    def window(self, frames: Array) -> "_Solver":
        """For some of the frames, with all that was measured on the whole clip."""
        part = copy(self)
        part.source, part.constraints = self.source.take(frames), self.constraints.at(frames)
        part.active = self.active[frames]
        solids.collision_shapes.assume(part.source, solids.collision_shapes(self.source))
        held_props.assume(part.source, held_props(self.source))
        return part

    def solve(self, motion: Motion) -> SolvedLegs:
        motion = joint_limits.within(motion, self.limits, self.hinges, self.active)
        feet = self.foot_targets(motion)
        if len(motion) < _FEWEST_WINDOWS * WINDOW:
            return self.posed(motion, feet)
        if self.constraints.whole and not self.constraints.borrowed and self.constraints.anchors is None:
            self.constraints = replace(self.constraints, anchors=find_anchors(self.source))
        if self.constraints.whole:
            self.constraints = replace(self.constraints, hand_uses=self.uses)
        clear_placements(self.source)
        clear_placements(motion)

        def in_window(frames: Array) -> SolvedLegs:
            return self.window(frames).posed(motion.take(frames), feet and feet.at(frames))

        return in_windows(motion, WINDOW, round(_WINDOW_MARGIN * self.beat), in_window)

    def made_whole(self, motion: Motion) -> Motion:
        constraints = self.constraints
        roles = self.roles
        holds = self.holds(motion)
        arms = [arm for arm in roles.arms if self.free[arm.joints].all()]
        if self.same_body and (touches := [own for own in holds[len(constraints.pins) :] if not own.is_far]):
            motion = heading_for_touches(self.source, motion, touches, arms, self.active, self.beat)
        holds += self.standing_feet(motion, holds)
        reaches = self.reaches(motion, holds)

        motion = self.with_trunk(motion, holds, reaches)
        motion = self.turned_as_held(heading_for_far_holds(motion, holds, arms, self.hinges, self.beat), holds)
        leg_terms = self.room_and_floor(overlap.LEG_PAIRS, ("thigh", "shin"), -_LEG_SLACK * self.body.leg, holds)
        motion = self.with_limbs(motion, roles.legs, holds, reaches, leg_terms)
        return self.with_arms(motion, holds, reaches) if roles.arms else motion

    @property
    def may_change_arms(self) -> Array:
        """(frames, 2)."""
        return np.outer(self.active > 0, [self.free[arm.joints].all() for arm in self.roles.arms])

    def with_arms(self, motion: Motion, holds: Sequence[Hold], reaches: Sequence[Reach]) -> Motion:
        arms = self.roles.arms
        motion, in_use = solve_hands(
            self.source, motion, self.uses, holds, self.may_change_arms, self.hinges, self.beat
        )
        every_hold = [*holds, *in_use]
        terms = self.room_and_floor(overlap.ARM_PAIRS, ("forearm", "hand"), self.constraints.clearance, every_hold)
        motion = self.with_limbs(motion, arms, every_hold, reaches, terms)
        return self.with_props_clear(motion, holds, in_use, terms) if held_props(self.measured) else motion

    def with_props_clear(
        self, motion: Motion, holds: Sequence[Hold], in_use: Sequence[Hold], terms: list[Term]
    ) -> Motion:
        props, source = held_props(self.measured), self.source.take(self.grid.frames)
        solids.collision_shapes.assume(source, solids.collision_shapes(self.source))
        held_props.assume(source, held_props(self.source))
        ground = self.constraints.ground
        floor = self.world.height if ground is None else ground[self.grid.frames, None]
        collisions = PropCollision(self.measured, sampled := motion.take(self.grid.frames), source, floor, self.grid)
        if not (depths := collisions.depths(sampled)).any():
            return motion
        arms = self.roles.arms
        armed = [arms[side].end for side in sorted({prop.side for prop in props})]
        pins = len(self.constraints.pins)
        kept = [*holds[:pins], *holds_beside_props(holds[pins:], in_use, armed)]
        wrists = [Dof(joint, _WRIST) for joint in armed if joint not in self.skeleton.virtual]
        if self.source.skeleton.names == self.skeleton.names:
            at = np.interp(np.arange(len(motion)), self.grid.frames, np.arange(len(depths)))
            may_change = self.may_change_arms & ~is_held(kept, arms, len(motion))
            motion = heading_out_of_the_body(self.source, motion, nearest(depths, at), may_change, self.beat)
        pointing = Pointing([hold for hold in in_use if hold.only_turns and hold.joint in armed], self.grid)
        in_range = WristRange(motion.take(self.grid.frames), armed, self.grid)
        terms = [*terms, collisions, pointing, in_range]
        return self.with_limbs(motion, arms, kept, (), terms, wrists, _LEAST_GAIN)


def solve(source: Motion, proposal: Motion, constraints: Constraints, seam: cycles.Seam = "none") -> SolvedLegs:
    """Both are humanoids with the same frames and no calibration pose. The proposal may have another body.

    A loop is solved with its neighbouring cycles in view, and stays closed.
    """
    if seam == "none":
        return _Solver(source, proposal, constraints).solve(proposal)
    laps, frames = looping.frames_in_cycle(proposal, seam)
    around = constraints.at(frames)
    if constraints.feet and around.feet:  # only a loop that repeats its first frame has targets
        travel = constraints.feet.ankles[-1] - constraints.feet.ankles[0]
        around = replace(around, feet=around.feet.moved(laps[:, None, None] * travel))
    longer = looping.with_neighbours(proposal, seam)
    solved = solve(looping.with_neighbours(source, seam), longer, around)
    own = looping.own_frames(longer)
    return SolvedLegs(looping.without_neighbours(solved.motion, proposal, seam), solved.drop[own], solved.miss[own])


def place_legs(source: Motion, proposal: Motion, feet: FootTargets, contacts: Array) -> Motion:
    """The leg stage alone. Knees bend the way that they do in the source, which may have other frames."""
    return solve_legs(proposal, feet, contacts, hinges(source)).motion
