"""From an effect's proposal to its result: retime it, fit it to the world, and solve it once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..analysis import signals
from ..analysis.flight import flight_heights
from ..analysis.foot_slip import glide_leeway
from ..clip import cycles, looping
from ..clip.edit import Edit
from ..clip.kinematics import placement, positions
from ..clip.motion import Motion
from ..clip.performance import Performance
from ..clip.pins import Pin
from ..clip.stretch import ending_on_a_frame, stretch
from ..contact.contact import HANDS, Contact
from ..contact.feet import find_contacts, frame_speed
from ..contact.hands.uses import AIM, AT_FACE, REACH, STRIKE, find_uses, no_uses
from ..contact.touches import NOTHING, PARTS, WORLD, find_anchors
from ..effects.proposal import Proposal
from ..effects.scope import Scope, weights
from ..effects.time import tempo
from ..maths import quat
from ..maths.filters import envelope, widened
from ..maths.vectors import HORIZONTAL, Array, length
from ..notes import Note
from ..solve import solver
from ..solve.constraints import Constraints, FootLock
from ..solve.legs import SolvedLegs
from ..solve.planning.keep_world import keep_world
from ..solve.planning.seats import between_hips
from ..solve.planning.shortfalls import Shortfall, warnings_of
from ..solve.problem import Problem
from .world_choice import contacts_to_keep, why_kept

_SHORTEST_REST = 0.2  # seconds for which the legs must be unchanged before the feet are let go
_LETTING_GO = 0.05  # seconds
_NOTABLE_DROP = 0.005  # metres
_NOTABLE_MISS = 0.01  # metres


def _source_constraints(source: Motion, seam: cycles.Seam, proposal: Proposal, scope: Scope) -> Constraints:
    """With all that is detected in the source. From here on that is only carried along."""
    in_view = source if seam == "none" else looping.with_neighbours(source, seam)
    own = looping.own_frames(in_view) if seam != "none" else slice(None)
    is_planted = proposal.feet and proposal.same_footsteps and scope.part == "all" and not scope.bones
    lock = proposal.lock or (FootLock() if scope.keep_feet and not (scope.draft or is_planted) else None)
    leeway = glide_leeway(in_view) if lock and lock.keeps_glides else None
    whole = scope.keep_body and (scope.makes_room or not scope.draft)
    uses = np.array(find_uses(in_view)[own]) if whole and not proposal.borrows else no_uses(len(source))
    anchors = np.array(find_anchors(in_view)[own]) if whole and not proposal.borrows else None
    if anchors is not None and (posed := proposal.posed_arms) is not None:
        for use in (AT_FACE, STRIKE, AIM):
            uses[:, use] &= ~posed
        hands = [PARTS.index(hand) for hand in HANDS]  # a guard that touches the body lets go of it
        anchors[:, hands] = np.where(posed & (anchors[:, hands] != WORLD), NOTHING, anchors[:, hands])
    return Constraints(
        find_contacts(source),
        lock=lock,
        leeway=None if leeway is None else leeway[own],
        same_footsteps=proposal.same_footsteps,
        whole=whole,
        borrowed=proposal.borrows,
        anchors=anchors,
        hand_uses=uses,
        flight=flight_heights(in_view)[own] if proposal.same_flight and not scope.draft else None,
        limits="none" if scope.draft else proposal.limits,
        clearance=scope.clearance,
    )


def _problem(performance: Performance, proposal: Proposal, scope: Scope, kept: tuple[Contact, ...] | None) -> Problem:
    source, motion = proposal.source or performance.clip, proposal.motion
    frames, joints = weights(performance, scope)
    frames = frames if proposal.may_change is None or scope.makes_room else frames * proposal.may_change
    constraints = replace(
        _source_constraints(source, performance.clip_seam, proposal, scope), frames=frames, joints=joints
    )
    problem = Problem(source, source, constraints)
    if kept is not None:
        unscaled = source.resized(1 / proposal.sizing.scale) if proposal.sizing else None
        problem = replace(problem, original=proposal.original or unscaled, contacts=kept)
    if proposal.time_map:
        problem = problem.retimed(proposal.time_map.inverse()(motion.times), motion.rate, proposal.time_map)
    contacts = problem.constraints.contacts if proposal.contacts is None else proposal.contacts
    return replace(
        problem, motion=motion, constraints=replace(problem.constraints, contacts=contacts, feet=proposal.feet)
    )


def _without_reaches(problem: Problem) -> Problem:
    """In a world that is kept they are contacts, which the planner holds."""
    uses = np.array(problem.constraints.hand_uses)
    uses[:, REACH] = False
    return problem.with_constraints(hand_uses=uses)


def _legs_changed(problem: Problem) -> Array:
    """A weight, (frames,): 1 where legs or hips differ from the source's, easing to 0 where they do not."""
    before, after, feet = problem.source, problem.motion, problem.constraints.feet
    legs = after.skeleton.humanoid("Planting feet").legs
    joints = [leg.upper for leg in legs] + [leg.lower for leg in legs] + [leg.end for leg in legs]
    points = np.array(positions(after, joints))
    was, now = (np.stack([placement(clip, leg.end).rotation for leg in legs], axis=1) for clip in (before, after))
    if feet:
        points[:, -2:], now = feet.ankles, feet.rotations
    moved = points - positions(before, joints)
    # A path that is only shifted, as it is after an edited range, leaves the feet as they were.
    shift = moved[:, :1] * HORIZONTAL
    sliding = frame_speed(np.diff(shift[:, 0], axis=0))
    changed = np.maximum.reduce([length(moved - shift).max(axis=1), quat.angle(was, now).max(axis=1), sliding])
    if feet and feet.stance:
        changed += np.abs(feet.stance.hips_rise) + np.abs(feet.stance.knee_bend).max(axis=1)
    # A moment at which the change passes through zero is no reason to let go of the feet.
    reach = max(round(_SHORTEST_REST / 2 * after.rate), 1)
    resting = widened(~widened(changed > 1e-6, reach), reach)
    return np.asarray(np.round(1 - envelope(resting.astype(float), _LETTING_GO, after.rate), 9))


def _with_legs_chosen(problem: Problem, proposal: Proposal, loops: bool) -> Constraints:
    """The leg stage works where the legs have changed, or where an effect asks for its lock."""
    constraints = problem.constraints
    if (proposal.lock and not proposal.feet) or problem.source.skeleton.names != problem.motion.skeleton.names:
        return replace(constraints, legs=constraints.frames)
    changed = _legs_changed(problem)
    if proposal.may_change is not None:  # a pose that stays then says where its feet stand
        changed = changed * (proposal.may_change > 0)
    if loops and changed[0] != changed[-1]:  # these are one frame
        changed = np.ones(len(changed))
    return replace(constraints, legs=changed) if changed.any() else replace(constraints, feet=None, lock=None)


def _lock_notes(solved: SolvedLegs) -> list[Note]:
    notes = []
    if (drop := solved.drop.max()) > _NOTABLE_DROP:
        notes.append(Note.done(f"The hips sink by up to {100 * drop:.1f} cm so that the legs reach."))
    if (miss := solved.miss.max()) > _NOTABLE_MISS:
        notes.append(
            Note.warning(f"A foot still falls {100 * miss:.0f} cm short. Check the contacts, or use the Hips method.")
        )
    return notes


def _with_legs_only(performance: Performance, proposal: Proposal) -> Motion:
    """For legs that constraints move. Whoever writes the result must see that the step wants them bent."""
    motion = proposal.motion
    if not (proposal.feet or proposal.lock) or proposal.sizing:
        return motion
    contacts = find_contacts(performance.clip) if proposal.contacts is None else proposal.contacts
    legs = Constraints(contacts, feet=proposal.feet, lock=proposal.lock, whole=False, limits="none")
    return solver.solve(performance.clip, motion, legs, performance.clip_seam).motion


@dataclass(frozen=True, eq=False)
class _Prepared:
    """An edit of the performance's clip, and what is left for the solver to do, if anything."""

    edit: Edit
    problem: Problem | None = None
    seam: cycles.Seam = "none"
    shortfalls: Sequence[Shortfall] = ()
    reports_lock: bool = False

    def solved(self) -> Edit:
        if (problem := self.problem) is None:
            return self.edit
        solved = solver.solve(problem.source, problem.motion, problem.constraints, self.seam)
        notes = (*self.edit.notes, *(_lock_notes(solved) if self.reports_lock else ()))
        return replace(self.edit, motion=solved.motion, notes=notes, solved_contacts=problem.constraints.contacts)


def _prepare(
    performance: Performance, proposal: Proposal, scope: Scope, stretches: Array | None, pins: Sequence[Pin]
) -> _Prepared:
    """Retimed by the stretches of time, (frames - 1,), if there are any, and fitted to the world."""
    edit, clip = proposal.as_edit(), performance.clip
    if not signals.has_body(edit.motion):  # on a control rig the channels are not the body
        edit = replace(edit, motion=_with_legs_only(performance, proposal))
        return _Prepared(edit if stretches is None else edit.then(tempo.retimed_channels(edit.motion, stretches)))
    is_posed = bool(proposal.motion is not clip or proposal.feet or proposal.lock or proposal.sizing)
    may_have_moved = is_posed and not (proposal.finished and proposal.same_footsteps)
    kept = contacts_to_keep(performance, proposal, scope.world, pins) if may_have_moved else None
    needs_solver = scope.makes_room or (is_posed and not (proposal.finished or proposal.same_poses))
    if not needs_solver and stretches is None and kept is None:
        return _Prepared(edit)

    stays_closed = not proposal.time_map or cycles.is_rough(clip) or cycles.seam(proposal.motion) == "repeats"
    seam = performance.clip_seam if stays_closed else "none"
    problem, shortfalls = _problem(performance, proposal, scope, kept), list[Shortfall]()
    if stretches is not None:
        problem = tempo.retimed(problem, performance.clip_seam, stretches, scope.draft, proposal.exact_length)
    if kept is not None:
        problem, shortfalls = keep_world(_without_reaches(problem), loops=seam != "none")
    problem = replace(problem, constraints=_with_legs_chosen(problem, proposal, loops=seam != "none"))
    edit = replace(
        edit, motion=problem.motion, time_map=problem.time_map, same_poses=False, kept_world=kept is not None
    )
    if kept and scope.world == "auto" and proposal.sizing:
        edit = replace(edit, notes=(*edit.notes, why_kept(kept)))
    return _Prepared(edit, problem, seam, shortfalls, reports_lock=bool(proposal.lock and not proposal.sizing))


def _calibrating_in_place(motion: Motion, scale: float) -> Motion:
    """With the calibration pose back on the spot from which scaling took it."""
    count = motion.setup.calibration_frames
    if not count:
        return motion
    opening, shift = motion.take(slice(0, count)), np.zeros((len(motion), 3))
    shift[:count] = (between_hips(opening.resized(1 / scale)) - between_hips(opening)) * HORIZONTAL
    return signals.carried(motion, shift)


def solve_proposal(proposal: Edit, scope: Scope, pins: Sequence[Pin] = ()) -> Edit:
    """The edit of the effect's whole input. `pins` are those of the input that hold on to the set."""
    if not isinstance(proposal, Proposal):  # it poses nothing
        return proposal
    performance, sizing = proposal.performance, proposal.sizing
    assert performance, "The scope sets it"
    if sizing:  # another body is fitted all through, whatever the influence
        scope = Scope(keep_feet=False, world=scope.world, draft=scope.draft)
    stretches = tempo.stretches_of(proposal.tempo, weights(performance, scope)[0])
    is_even = not tempo.needs_new_frames(performance.clip, performance.clip_seam, stretches, scope.draft)
    if is_even and proposal.lock and proposal.lock.treadmill is not None:  # it is solved before it is sped up
        proposal = replace(proposal, lock=replace(proposal.lock, treadmill=proposal.lock.treadmill * stretches[0]))
    prepared = _prepare(performance, proposal, scope, None if is_even else stretches, pins)
    del proposal  # each of these is as large as the clip
    solved, shortfalls = prepared.solved(), prepared.shortfalls
    del prepared
    if solved.motion is performance.clip:
        edit = replace(solved, motion=performance.whole, same_poses=True)
    else:
        edit = performance.restored(solved)
    if is_even and stretches[0] != 1:  # the same poses at another rate, so nothing is left to solve
        edit = edit.then(replace(stretch(edit.motion, float(stretches[0])), notes=()))
    if solved.kept_world and edit.time_map:
        edit = ending_on_a_frame(edit)
    if solved.kept_world and sizing:
        edit = replace(edit, motion=_calibrating_in_place(edit.motion, sizing.scale))
    edit = sizing.then(edit) if sizing else edit
    notes = (*edit.notes, *warnings_of(shortfalls, solved.motion, edit.motion))
    contacts = solved.solved_contacts
    contacts = contacts[:-1] if contacts is not None and performance.seam == "leads_on" else contacts
    return replace(edit, notes=notes, solved_contacts=contacts)


def solve_like(source: Motion, result: Motion, constraints: Constraints, cyclic: str = "auto") -> Motion:
    """The solver, for two whole clips with the same frames. The constraints have those of the whole too."""
    performance = Performance.of(source, cyclic)
    frames = np.minimum(source.setup.calibration_frames + np.arange(len(performance.clip)), len(source) - 1)
    frames[-1] = frames[0] if performance.seam == "leads_on" else frames[-1]
    changed = performance.of_another(result)
    solved = solver.solve(performance.clip, changed, constraints.at(frames), performance.clip_seam)
    return replace(performance, whole=result).restored(Edit(solved.motion)).motion


def replanted(before: Motion, after: Motion, scope: Scope, limits: str) -> Motion:
    """A clip that was changed by other means, after the solver."""
    performance = Performance.of(before, scope.cyclic)
    changed = performance.of_another(replace(after, setup=before.setup))
    return solve_proposal(Proposal(changed, limits=limits, same_footsteps=True, performance=performance), scope).motion
