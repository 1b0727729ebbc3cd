"""Follow-through: hair, tails, ears and cloth swing from the body that carries them, on top of their own keys."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...analysis.physics import pendulums
from ...analysis.physics.pendulums import Chains, Obstacles
from ...anatomy import loose_chains
from ...anatomy.measurements import GRAVITY
from ...clip import cycles, looping, timing
from ...clip.kinematics import place, placement, positions, rig_size
from ...clip.motion import Motion
from ...clip.teleports import without_teleports
from ...contact.soles import treadmill_velocity
from ...errors import MotionError
from ...maths import quat
from ...maths.filters import derivative, padded, resampled
from ...maths.vectors import Array, Z, at_most, length, ramp, unit
from ...notes import Note, listed
from ...settings import setting
from ..base import Context
from ..proposal import Proposal

# Steps a second, whatever the clip's rate. Errors add up in a chain that goes on swinging, so that needs more.
_RATE, _UNDAMPED_RATE, _DRAFT_RATE = 60, 120, 40
_HARDLY_DAMPED = 0.15
_SETTLING_RATE, _SETTLING_STEPS = 50, 45  # into the first pose
_HARDEST_JOLT = 8 * GRAVITY
_AIR_DRAG = 2.0  # a second, at a damping of 1
_THICKNESS, _ON_THE_SPOT = 0.012, 0.1  # of the rig's size
_USUAL_STIFFNESS = (1.5, 7.0)  # against gravity's own pull back: of what hangs, and of a tail, an ear or a bun
_STANDING_OUT = (-0.9, -0.5)  # sines of its slope at rest
_POSED = np.radians(3)
_WARMING_UP = 2.5  # seconds for which a loop plays before the cycle that is kept
_CLOSING = 0.6  # seconds
_LEAST_LOOP_DAMPING = 0.08  # without any, no two cycles are alike


@dataclass(frozen=True)
class FollowThrough:
    """Have hair, tails, ears, capes and scarves swing, lag and settle"""

    amount: float = setting(
        1.0, limits=(0, 4), usual=(0, 2), neutral=0, tip="How much the body's movement swings them. 1 is as in life"
    )
    stiffness: float = setting(
        1.0, limits=(0, 100), usual=(0, 5), tip="How strongly they spring back to their shape. 0 is a rope"
    )
    damping: float = setting(
        0.3, limits=(0, 3), usual=(0, 1), tip="How soon they settle. At 1 they come to rest without swinging back"
    )
    gravity: float = setting(
        1.0,
        limits=(0, 4),
        usual=(0, 2),
        tip="How much they droop when the body tilts. Their modelled or keyed shape bears its own weight",
    )
    chains: str = setting(
        "auto",
        advanced=True,
        tip="Which bones are loose",
        choices={
            "auto": "The chosen bones, or else those that are found by name and shape",
            "found": "Only those that are found, whatever is chosen",
            "all": "Those that are found, also if a VRM's own spring bones drive them",
        },
    )


class _Links:
    """The loose bones, laid out as the (chains, links) of the simulation. An idle link repeats its chain's first."""

    def __init__(self, motion: Motion, tips: dict[int, Array]) -> None:
        skeleton = motion.skeleton
        lines = {joint: [above for above in skeleton.lineage(joint) if above in tips] for joint in tips}
        tops = [joint for joint in tips if len(lines[joint]) == 1]
        members = [[joint for joint in tips if lines[joint][0] == top] for top in tops]
        count = max(map(len, members))
        self.joints = np.array([own + own[:1] * (count - len(own)) for own in members])
        self.tips = np.array([[tips[joint] for joint in own] for own in self.joints])
        self.anchors = [skeleton.parents[top] for top in tops]
        carries = np.tile(np.eye(count), (len(tops), 1, 1))
        for chain, own in enumerate(members):
            carries[chain, : len(own), : len(own)] = [[above in lines[joint] for above in own] for joint in own]
        is_link = np.arange(count) < np.array([len(own) for own in members])[:, None]
        heads, ends = self.placed(motion.take(slice(0, 1)))
        from_rest = quat.angle(motion.rotations[:, self.joints], skeleton.rest_rotations[self.joints])
        self.is_posed = from_rest.max(axis=(0, 2)) > _POSED  # (chains,): its keys say how it droops
        self.chains = Chains(np.maximum(length(ends - heads)[0], 1e-4), carries, is_link)

    def placed(self, motion: Motion) -> tuple[Array, Array]:
        """Heads and tips in the world, each (frames, chains, links, 3)."""
        joints, shape = self.joints.ravel().tolist(), (len(motion), *self.tips.shape)
        world = place(motion, joints)
        tips = [world[joint].point(tip) for joint, tip in zip(joints, self.tips.reshape(-1, 3), strict=True)]
        return positions(motion, joints).reshape(shape), np.stack(tips, axis=1).reshape(shape)

    def standing_out(self, motion: Motion) -> Array:
        """From 0 for each chain that hangs at rest, to 1 for one that holds itself up, (chains,)."""
        heads, tips = self.placed(motion.at_rest())
        lines = ((tips - heads)[0] * self.chains.is_link[..., None]).sum(axis=1)
        return ramp(unit(lines)[:, 2], *_STANDING_OUT)

    def anchor_rotations(self, motion: Motion) -> Array:
        """(frames, chains, 1, 4)."""
        return quat.continuous(np.stack([placement(motion, joint).rotation for joint in self.anchors], axis=1))[
            :, :, None
        ]


def _at(values: Array, frames: Array) -> Array:
    """Resampled, with each frame in one piece in memory, since the simulation goes frame by frame."""
    return np.ascontiguousarray(resampled(values, frames))


def _obstacles(motion: Motion, links: _Links, floor: Array, frames: Array) -> Obstacles:
    """A tip may stay as near to the body and the floor as it is modelled, so that nothing is pushed at rest."""
    body, rest = loose_chains.obstacles(motion, links.joints.ravel().tolist()), motion.at_rest()
    thickness, is_link = _THICKNESS * rig_size(motion), links.chains.is_link.ravel()
    tips = links.placed(rest)[1].reshape(-1, 3)
    centres, axes, room = np.zeros((len(frames), 0, 3)), np.zeros((len(frames), 0, 3, 3)), np.zeros((0, len(tips)))
    if body.names:
        at_rest, solids = body.on(rest), body.on(motion)
        gaps = np.array([at_rest.gap(shape, at_rest.local(shape, tips)) for shape in range(len(body.names))])
        room = (body.radii[:, None] + np.minimum(gaps - 1e-4, thickness)) * is_link
        centres = _at(solids.centres, frames)
        axes = quat.to_matrix(quat.normalized(_at(quat.continuous(solids.rotations), frames)))
        # A body that climbs down or swims takes the floor along.
        floor = np.minimum(floor, solids.centres[..., 2].min(axis=1))
    swinging = {below for joint in links.joints[:, 0] for below in motion.skeleton.subtree(joint)}
    lowest = positions(rest, [joint for joint in motion.skeleton.bones() if joint not in swinging])[..., 2].min()
    above = np.where(is_link, np.minimum(tips[:, 2] - lowest - 1e-4, thickness), -np.inf)
    heights = np.interp(frames, np.arange(len(floor)), floor)[:, None] + above
    return Obstacles(centres, np.ascontiguousarray(axes), body.half.reshape(-1, 3), room, heights)


def _acceleration(values: Array, rate: float) -> Array:
    return np.asarray(np.diff(padded(values, 1), 2, axis=0) * rate**2)


def _swung_directions(clip: Motion, links: _Links, settings: FollowThrough, rate: float) -> tuple[Motion, Array]:
    """The clip without its teleports, and where each link points in that, (frames, chains, links, 3)."""
    motion, floor = without_teleports(clip)
    frames = np.linspace(0, len(motion) - 1, max(round(motion.duration * rate), 3) + 1)
    rate, chains = (len(frames) - 1) / motion.duration, links.chains
    heads, tips = (_at(points, frames) for points in links.placed(motion))
    targets, turns = unit(tips - heads), quat.normalized(_at(links.anchor_rotations(motion), frames))

    weights = chains.weights[..., None]
    upright = quat.rotate(quat.difference(turns, links.anchor_rotations(motion.at_rest())), Z)
    tilt = settings.amount * settings.gravity * GRAVITY * weights * (upright - Z) * ~links.is_posed[:, None, None]
    hanging = settings.gravity * GRAVITY * weights * targets + tilt
    velocity = derivative(heads[:, :, :1], rate) - (treadmill_velocity(clip) if signals.has_body(clip) else 0)
    jolts = _acceleration(heads[:, :, :1], rate) + _AIR_DRAG * min(settings.damping, 1) * velocity
    # Each link is given what its own keys take, so that only the body's movement swings it.
    as_keyed = quat.unrotate(turns, targets)
    keyed = quat.rotate(turns, _acceleration(as_keyed, rate))
    turning = chains.inertia @ (settings.amount * keyed + (1 - settings.amount) * _acceleration(targets, rate))
    forces = hanging + turning - weights * at_most(settings.amount * jolts, _HARDEST_JOLT)

    stiffness = settings.stiffness * np.interp(links.standing_out(clip), (0, 1), _USUAL_STIFFNESS)[:, None, None]
    first = np.zeros(_SETTLING_STEPS, int)
    obstacles = _obstacles(motion, links, floor, frames)
    still = replace(
        obstacles, centres=obstacles.centres[first], axes=obstacles.axes[first], floor=obstacles.floor[first]
    )
    start = pendulums.swing(
        chains,
        chains.springs(stiffness, 1),
        targets[first],
        tips[first],
        hanging[first],
        still,
        _SETTLING_RATE,
        targets[0],
    )[-1]
    springs = chains.springs(stiffness, settings.damping)
    swung = pendulums.swing(
        chains,
        springs,
        targets,
        tips,
        forces,
        obstacles,
        rate,
        start,
        quat.rotate(turns[0], as_keyed[1] - as_keyed[0]) * rate,
    )
    steps = np.linspace(0, len(frames) - 1, len(motion))
    heads, tips = links.placed(motion)
    floor = timing.nearest(obstacles.floor, steps).reshape(tips.shape[:-1])
    return motion, pendulums.above_floor(chains, unit(_at(swung, steps)), unit(tips - heads), tips[..., 2] - floor)


def _swung_rotations(clip: Motion, links: _Links, settings: FollowThrough, rate: float) -> Array:
    """All local rotations, (frames, joints, 4). Each bone takes the shortest way, and so does not roll."""
    motion, directions = _swung_directions(clip, links, settings, rate)
    heads, tips = links.placed(motion)
    targets, rotations, skeleton = unit(tips - heads), np.array(clip.rotations), clip.skeleton
    turns: dict[int, Array] = {}  # by which each has left its animated pose in the world
    for chain, link in zip(*np.nonzero(links.chains.is_link), strict=True):
        joint = int(links.joints[chain, link])
        above = next((turns[own] for own in skeleton.lineage(joint)[::-1] if own in turns), quat.IDENTITY)
        carried = quat.rotate(above, targets[:, chain, link])
        turns[joint] = quat.multiply(quat.between(carried, directions[:, chain, link]), above)
        parent, own = (placement(motion, each).rotation for each in (skeleton.parents[joint], joint))
        rotations[:, joint] = quat.relative(quat.multiply(above, parent), quat.multiply(turns[joint], own))
    return rotations


def _looped_rotations(loop: Motion, links: _Links, settings: FollowThrough, rate: float) -> Array:
    """The end of the cycle blends into the end of the one before, which is what led to its start."""
    warming = round(_WARMING_UP * loop.rate) + 2
    seam, settings = cycles.nearest_seam(loop), replace(settings, damping=max(settings.damping, _LEAST_LOOP_DAMPING))
    smooth = loop
    if cycles.is_rough(loop):  # the hitch at its seam would jolt the chains
        seam, smooth = "repeats", looping.closed_like(loop, loop.take(np.array([0, 0])))
    played = _swung_rotations(cycles.continued(smooth, seam, warming, 2), links, settings, rate)
    earlier_end = warming + len(loop) - cycles.period(loop, seam)
    own, closing = played[warming:-2], min(round(_CLOSING * loop.rate) + 2, len(loop))
    joints = np.unique(links.joints)
    shares = ramp(np.arange(closing), 0, closing - 1)[:, None, None]
    # The way round must not change on the way, as the shortest would where the two are far apart.
    gaps = quat.continuous(quat.relative(own[-closing:, joints], played[earlier_end - closing : earlier_end, joints]))
    gaps *= np.where(gaps[closing // 2, :, :1] < 0, -1, 1)
    rotations = np.array(loop.rotations)
    rotations[:, joints] = own[:, joints]
    closed = quat.normalized((1 - shares) * quat.IDENTITY + shares * gaps)
    rotations[-closing:, joints] = quat.multiply(own[-closing:, joints], closed)
    return rotations


def _loops(motion: Motion) -> bool:
    """A rough cycle on the spot counts too: for a one-off that only changes how the chains start."""
    travel = length(np.diff(signals.body_path(motion)[[0, -1]], axis=0))[0] / rig_size(motion)
    return cycles.seam(motion) != "none" or (travel < _ON_THE_SPOT and cycles.may_be_a_loop(motion))


def _loose_bones(motion: Motion, settings: FollowThrough, context: Context) -> tuple[list[int], list[Note]]:
    skeleton = motion.skeleton
    if context.joints_are_named and settings.chains != "found":
        chosen = [joint for joint in skeleton.bones() if context.joints[joint]]
        of_body = skeleton.roles.by_name().values() if skeleton.roles else ()
        bearing = {above for joint in of_body for above in skeleton.lineage(joint)}
        for joints, why in (
            (bearing, "the body's own. Simulate loosens a body"),
            (skeleton.driven, "moved by constraints"),
        ):
            if wrong := [skeleton.names[joint] for joint in chosen if joint in joints]:
                raise MotionError(f"Choose only bones that hang free. Of these, {listed(wrong)}: {why}.")
        return chosen, []
    found = [joint for joint in loose_chains.find(motion) if context.joints[joint]]
    if settings.chains != "all" and not skeleton.spring_bones.isdisjoint(found):
        left = "The VRM's own spring bones were left to its player. To bake them too, set Chains to All."
        return [joint for joint in found if joint not in skeleton.spring_bones], [Note.assumed(left)]
    if not found and settings.chains != "found":
        raise MotionError(
            "No hair, tail, ears or cloth was found on this rig. "
            "Select the loose bones in Pose Mode and add the step again, or name them in 'bones'."
        )
    return found, []


def follow_through(motion: Motion, settings: FollowThrough, context: Context) -> Proposal:
    joints, notes = _loose_bones(motion, settings, context)
    if not (settings.amount and (tips := loose_chains.tips(motion, joints))):
        return Proposal(motion, notes=tuple(notes))
    links = _Links(motion, tips)
    swung = _looped_rotations if _loops(motion) else _swung_rotations
    rotations, joints = np.array(motion.rotations), list(tips)
    rate = _DRAFT_RATE if context.draft else _UNDAMPED_RATE if settings.damping < _HARDLY_DAMPED else _RATE
    swinging = swung(motion, links, settings, rate)[:, joints]
    rotations[:, joints] = quat.continuous(quat.slerp(rotations[:, joints], swinging, context.frames[:, None]))
    tops = [motion.skeleton.names[joint] for joint in links.joints[:, 0]]
    notes.append(Note.done(f"The chains from {listed(tops)} swing."))
    return Proposal(replace(motion, rotations=rotations), notes=tuple(notes), same_footsteps=True, finished=True)
