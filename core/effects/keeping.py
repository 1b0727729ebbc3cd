"""Handing an effect's result to the solver, with a loop's neighbouring cycles in view."""

from dataclasses import replace

import numpy as np

from ..clip import cycles, timing
from ..clip.edit import Edit
from ..clip.kinematics import positions
from ..clip.motion import Motion
from ..clip.skeleton import ends, joints_of
from ..contact.feet import find_contacts, frame_speed
from ..maths import rotations
from ..maths.filters import envelope, widened
from ..maths.vectors import HORIZONTAL, Array, length
from ..solve import solver
from ..solve.constraints import Constraints, Footing
from .looping import in_a_loop, with_neighbours

_SHORTEST_REST = 0.2  # seconds for which the legs must be unchanged before the feet are let go
_LETTING_GO = 0.05  # seconds


def solved(source: Motion, proposal: Motion, rules: Constraints, seam: cycles.Seam) -> Motion:
    """As `solver.solve`, and a loop stays closed."""
    if seam == "none":
        return solver.solve(source, proposal, rules)

    def work(longer: Motion) -> Edit:
        margin = longer.loop_view.margin
        frames = np.arange(-margin, len(proposal) + margin) % cycles.period(proposal, seam)
        frames[margin:-margin] = np.arange(len(proposal))
        return Edit(solver.solve(with_neighbours(source, seam), longer, rules.at(frames)))

    return in_a_loop(proposal, seam, work).motion


def legs_changed(before: Motion, after: Motion) -> Array:
    """A weight, (frames,): 1 where legs or hips differ between the two, easing to 0 where they do not."""
    legs = after.skeleton.humanoid("Planting feet").legs
    moved = positions(after, joints_of(legs)) - positions(before, joints_of(legs))
    # A path that is only shifted, as it is after an edited range, leaves the feet as they were.
    shift = moved[:, :1] * HORIZONTAL
    bent = length(moved - shift).max(axis=1)
    turned = rotations.angle(before.rotations[:, ends(legs)], after.rotations[:, ends(legs)]).max(axis=1)
    sliding = frame_speed(np.diff(shift[:, 0], axis=0))
    changed = np.maximum.reduce([bent, turned, sliding]) > 1e-6
    # A moment at which the change passes through zero is no reason to let go of the feet.
    reach = max(round(_SHORTEST_REST / 2 * after.rate), 1)
    resting = widened(~widened(changed, reach), reach)
    return np.asarray(np.round(1 - envelope(resting.astype(float), _LETTING_GO, after.rate), 9))


def kept(clip: Motion, edit: Edit, rules: Constraints, keep_feet: bool, seam: cycles.Seam) -> Motion:
    """The edit's result after the solver. The rules' `frames` are the clip's, and the edit supplies the rest."""
    result = edit.motion
    source = clip
    frames = np.ones(len(clip)) if rules.frames is None else rules.frames
    contacts = find_contacts(clip)
    if edit.time_map:
        moments = edit.time_map.inverse()(result.times)
        source = timing.sample(clip, moments, result.rate)
        frames = np.interp(moments, clip.times, frames)
        contacts = timing.nearest(contacts, moments * clip.rate)
    if edit.contacts is not None:
        contacts = edit.contacts
    footing = None
    is_in_full = frames.min() == 1 and (rules.joints is None or rules.joints.all())
    if keep_feet and not (edit.planted and is_in_full) and (active := legs_changed(source, result)).any():
        footing = Footing(active, guided=edit.same_footsteps)
    rules = replace(
        rules,
        contacts=contacts,
        footing=footing,
        frames=frames,
        limits=edit.limits,
        borrowed=edit.borrows,
        same_place=edit.same_footsteps,
        same_flight=edit.same_flight,
    )
    return solved(source, result, rules, seam)
