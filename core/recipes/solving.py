"""From an effect's proposal to its result: retime it, and solve it once."""

from dataclasses import replace

import numpy as np

from ..analysis import signals
from ..analysis.flight import flight_heights
from ..analysis.foot_slip import glide_leeway
from ..clip import cycles, looping, timing
from ..clip.edit import Edit
from ..clip.kinematics import placement, positions
from ..clip.motion import Motion
from ..clip.performance import Performance
from ..clip.stretch import stretch
from ..contact.feet import find_contacts, frame_speed
from ..contact.touches import find_anchors
from ..effects.proposal import Proposal
from ..effects.scope import Scope, weights
from ..effects.time import tempo
from ..maths import rotations
from ..maths.filters import envelope, widened
from ..maths.vectors import HORIZONTAL, Array, length
from ..notes import Note
from ..solve import solver
from ..solve.constraints import Constraints, FootLock
from ..solve.legs import SolvedLegs
from ..solve.problem import Problem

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
    return Constraints(
        find_contacts(source),
        lock=lock,
        leeway=None if leeway is None else leeway[own],
        same_footsteps=proposal.same_footsteps,
        whole=whole,
        borrowed=proposal.borrows,
        anchors=find_anchors(in_view).anchors[own] if whole and not proposal.borrows else None,
        flight=flight_heights(in_view)[own] if proposal.same_flight and not scope.draft else None,
        limits="none" if scope.draft else proposal.limits,
        clearance=scope.clearance,
    )


def _problem(performance: Performance, proposal: Proposal, scope: Scope) -> Problem:
    source, motion = proposal.source or performance.clip, proposal.motion
    constraints = _source_constraints(source, performance.clip_seam, proposal, scope)
    frames, joints = weights(performance, scope)
    constraints = replace(constraints, frames=frames, joints=joints)
    if proposal.time_map:
        moments = proposal.time_map.inverse()(motion.times)
        source, constraints = timing.sample(source, moments, motion.rate), constraints.at(moments * source.rate)
    contacts = constraints.contacts if proposal.contacts is None else proposal.contacts
    return Problem(source, motion, replace(constraints, contacts=contacts, feet=proposal.feet), proposal.time_map)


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
    changed = np.maximum.reduce([length(moved - shift).max(axis=1), rotations.angle(was, now).max(axis=1), sliding])
    if feet and feet.stance:
        changed += np.abs(feet.stance.hips_rise) + np.abs(feet.stance.knee_bend).max(axis=1)
    # A moment at which the change passes through zero is no reason to let go of the feet.
    reach = max(round(_SHORTEST_REST / 2 * after.rate), 1)
    resting = widened(~widened(changed > 1e-6, reach), reach)
    return np.asarray(np.round(1 - envelope(resting.astype(float), _LETTING_GO, after.rate), 9))


def _with_legs_chosen(problem: Problem, proposal: Proposal) -> Constraints:
    """The leg stage works where the legs have changed, or where an effect asks for its lock."""
    constraints = problem.constraints
    if (proposal.lock and not proposal.feet) or problem.source.skeleton.names != problem.motion.skeleton.names:
        return replace(constraints, legs=constraints.frames)
    changed = _legs_changed(problem)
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


def _edit_of_clip(performance: Performance, proposal: Proposal, scope: Scope, stretches: Array | None) -> Edit:
    """Retimed by the stretches of time, (frames - 1,), if there are any, and solved."""
    edit, clip = proposal.as_edit(), performance.clip
    is_posed = bool(proposal.motion is not clip or proposal.feet or proposal.lock or proposal.source)
    needs_solver = scope.makes_room or (is_posed and not (proposal.finished or proposal.same_poses))
    if not signals.has_body(edit.motion):  # on a control rig the channels are not the body
        return edit if stretches is None else edit.then(tempo.retimed_channels(edit.motion, stretches))
    if not needs_solver and stretches is None:
        return edit
    problem = _problem(performance, proposal, scope)
    if stretches is not None:
        problem = tempo.retimed(problem, performance.clip_seam, stretches, scope.draft)
    stays_closed = not proposal.time_map or cycles.is_rough(clip) or cycles.seam(proposal.motion) == "repeats"
    seam = performance.clip_seam if stays_closed else "none"
    solved = solver.solve(problem.source, problem.motion, _with_legs_chosen(problem, proposal), seam)
    notes = _lock_notes(solved) if proposal.lock and not proposal.sizing else []
    return replace(edit, motion=solved.motion, time_map=problem.time_map, notes=(*edit.notes, *notes), same_poses=False)


def solve_proposal(proposal: Proposal, scope: Scope) -> Edit:
    """The edit of the effect's whole input."""
    performance = proposal.performance
    assert performance, "The scope sets it"
    if proposal.sizing:  # another body is fitted all through, whatever the influence
        scope = Scope(keep_feet=False, draft=scope.draft)
    stretches = tempo.stretches_of(proposal.tempo, weights(performance, scope)[0])
    is_even = not tempo.needs_new_frames(performance.clip, performance.clip_seam, stretches, scope.draft)
    edit = _edit_of_clip(performance, proposal, scope, None if is_even else stretches)
    if edit.motion is performance.clip:
        edit = replace(edit, motion=performance.whole, same_poses=True)
    else:
        edit = performance.restored(edit)
    if is_even and stretches[0] != 1:  # the same poses at another rate, so nothing is left to solve
        edit = edit.then(replace(stretch(edit.motion, float(stretches[0])), notes=()))
    return proposal.sizing.then(edit) if proposal.sizing else edit


def solve_like(source: Motion, result: Motion, constraints: Constraints, cyclic: str = "auto") -> Motion:
    """The solver, for two whole clips with the same frames. The constraints have those of the whole too."""
    performance = Performance.of(source, cyclic)
    frames = np.minimum(source.setup.lead + np.arange(len(performance.clip)), len(source) - 1)
    frames[-1] = frames[0] if performance.seam == "leads_on" else frames[-1]
    changed = performance.of_another(result)
    solved = solver.solve(performance.clip, changed, constraints.at(frames), performance.clip_seam)
    return replace(performance, whole=result).restored(Edit(solved.motion)).motion


def replanted(before: Motion, after: Motion, scope: Scope, limits: str) -> Motion:
    """A clip that was changed by other means, after the solver."""
    performance = Performance.of(before, scope.cyclic)
    changed = performance.of_another(replace(after, setup=before.setup))
    return solve_proposal(Proposal(changed, limits=limits, same_footsteps=True, performance=performance), scope).motion
