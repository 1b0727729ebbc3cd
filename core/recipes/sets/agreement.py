"""What each styled clip must do to fit the others again.

Of the clips that share a pose, a length or a speed, one leads. It stays as it was styled, and the others follow it.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from ...analysis.speed import travel_speed
from ...anatomy import root_bone
from ...clip.edit import Edit
from ...clip.kinematics import orientations
from ...clip.motion import Motion
from ...clip.stored_pose import size_of, store_pose
from ...effects.game.match_set import Match, SharedPose
from ...maths import quat
from ...maths.floor_fit import misses, move_onto
from ...maths.vectors import length
from ...notes import Note
from .. import runner
from ..step import Step
from .shared_poses import End, Ends, Outline, gap_between, groups, pairs_within, transitions

_NEARLY = 2.3  # tolerances. Ends that are this near take the same change, and so stay about as near
_OVER_THE_ROOT = 2 * _NEARLY  # tolerances, beyond which a pose is elsewhere on the floor
_BASE_OF_A_POSE = 0.12  # statures between the joints of an aim pose and of its base, on average
_SAME_LEGS = 0.02  # statures between the lower halves of aim poses that belong together
_SAME_PERIOD = 0.01
_SAME_SPEED = 0.04
_QUARTER = np.pi / 2
_CLOCK_KNOTS = 25
_SAME_MOMENT = 0.004  # seconds
_GROWN = 2 / 3  # tolerances by which two ends may be further apart than they were, and still meet
_A_RIG_POSE = re.compile(r"(?<![a-z])([ta][-_ ]?pose|reset|bind|rest|ref(erence)?)(?![a-z])", re.IGNORECASE)


def keeps_ends(steps: Iterable[Step]) -> bool:
    """Whether a clip still starts and ends at the same moments of its action, and wherever its neighbours do."""
    effects = [step.effect for step in steps if not step.skipped]
    return not any(own.cuts or own.stages or own.pins or own.name == "stagger" for own in effects)


def as_step(match: Match) -> Step:
    return Step.of("match_set", {"match": match.as_text()})


def _with_change(base: Motion, styled_base: Motion, pose: Motion) -> Motion:
    """The pose with the change that a style made of its base. All have one frame.

    Each bone turns in the world as the base's did. Two poses that look alike may differ in a thigh's twist and in its
    foot's by as much again, which a change of local rotations would not keep in balance.
    """
    growth = size_of(styled_base.skeleton) / size_of(base.skeleton)
    world = quat.multiply(orientations(styled_base), quat.relative(orientations(base), orientations(pose)))
    of_parents = np.concatenate([world, quat.identity(1, 1)], axis=1)[:, list(base.skeleton.parents)]
    return replace(
        styled_base,
        rotations=quat.relative(of_parents, world),
        translations=styled_base.translations + growth * (pose.translations - base.translations),
        scales=styled_base.scales + pose.scales - base.scales,
    )


def _alike(values: Mapping[str, float], share: float) -> list[list[str]]:
    """The names whose values are within this share of the least among them."""
    found: list[list[str]] = []
    for name in sorted(values, key=values.__getitem__):
        if not found or values[name] > (1 + share) * values[found[-1][0]]:
            found.append([])
        found[-1].append(name)
    return [family for family in found if len(family) > 1]


class Agreement:
    def __init__(
        self,
        outlines: Mapping[str, Outline],
        steps: Mapping[str, Sequence[Step]],
        styled: Callable[[str], Edit],
        additive: Collection[str] = (),
    ) -> None:
        """`steps` are each clip's own. `styled` gives a clip after them, and is asked only for those that lead."""
        self.outlines = {name: own for name, own in outlines.items() if keeps_ends(steps[name])}
        self.steps, self.styled, self.additive = steps, cache(styled), additive
        self.moving = {name: own for name, own in self.outlines.items() if not own.is_pose and name not in additive}
        self.usual = max((steps[name] for name in self.moving), key=list(steps.values()).count, default=())
        self.ends = {name: own.ends for name, own in self.outlines.items()}
        self.timing = {name: Match(is_cycle=own.is_cycle) for name, own in self.moving.items()}
        self.styled_ends = cache(lambda name: Ends.of(self._in_step(name)))

    def _effects(self, name: str) -> list[Step]:
        return [step for step in self.steps[name] if not step.skipped]

    def _changes_sides_or_skeleton(self, name: str) -> bool:
        return any(step.retargets or step.effect.name == "mirror" for step in self._effects(name))

    def _match_cycles(self) -> None:
        """Those that a controller blends: of one length, or of one speed. One with rules of its own is left out."""
        gaits = {name: own for name, own in self.moving.items() if own.speed and self.steps[name] == self.usual}
        if not any(step.effect.scope or step.effect.reshapes for step in self.usual):
            return
        for family in _alike({name: own.period for name, own in gaits.items()}, _SAME_PERIOD):
            lead = max(family, key=lambda name: (round(gaits[name].speed, 1), -len(name), name))
            for name in set(family) - {lead}:
                self.timing[name] = replace(self.timing[name], clock=self._clock_like(lead, name))
                self._set_speed(name, travel_speed(self.styled(name).motion))
        for family in _alike({name: own.speed for name, own in gaits.items()}, _SAME_SPEED):
            speeds = {name: travel_speed(self.styled(name).motion) / gaits[name].speed for name in family}
            lead = sorted(family, key=speeds.__getitem__)[len(family) // 2]
            for name in family:
                self._set_speed(name, speeds[lead] * gaits[name].speed)

    def _set_speed(self, name: str, speed: float) -> None:
        motion = self.styled(name).motion
        if self.timing[name].clock or self.timing[name].speed or abs(speed - travel_speed(motion)) > 0.01 * speed:
            self.timing[name] = replace(self.timing[name], speed=speed / motion.skeleton.stature)

    def _clock_like(self, lead: str, name: str) -> list[float] | None:
        """When the lead is as far through its source as this clip is at evenly spaced moments."""

        def seconds(clip: str) -> list[float]:
            shares, edit = np.linspace(0, self.moving[clip].period, _CLOCK_KNOTS), self.styled(clip)
            return list(edit.time_map(shares) - edit.time_map(shares[:1]) if edit.time_map else shares)

        own, wanted = seconds(name), seconds(lead)
        if np.abs(np.subtract(own, wanted)).max() < _SAME_MOMENT:
            return None
        return list(np.interp(np.linspace(0, own[-1], _CLOCK_KNOTS), own, wanted).round(5).tolist())

    def _in_step(self, name: str) -> Motion:
        motion, match = self.styled(name).motion, self.timing.get(name, Match())
        return runner.run_alone(as_step(match), motion, {}).motion if match.clock or match.speed else motion

    def _fitness(self, end: End) -> tuple[float, ...]:
        """Least for the one that is to lead: without a rule of its own, on a seat, an idle, or the quietest cycle."""
        own, has_a_rule = self.moving[end.clip], self.steps[end.clip] != self.usual
        is_an_idle = own.is_cycle and "idle" in end.clip.lower()
        return (
            has_a_rule,
            not own.is_seated,
            not is_an_idle,
            not own.is_cycle,
            own.is_cycle and end.frame != 0,
            own.excursion,
        )

    def _turned_by_retarget(self, lead: End, end: End) -> float:
        """Radians. A retarget has each clip face ahead by itself, in quarter turns, which no ease is to take back."""
        if not any(step.retargets for step in self._effects(end.clip)):
            return 0.0
        was, now = (
            move_onto(*(ends(own.clip).points(own.frame) for own in (lead, end)))[1]
            for ends in (self.ends.__getitem__, self.styled_ends)
        )
        return float(np.round(np.angle(np.exp(1j * (now - self._side(end) * was))) / _QUARTER) * _QUARTER)

    def _side(self, end: End) -> int:
        return int((-1) ** sum(step.effect.name == "mirror" for step in self._effects(end.clip)))

    def _is_over_root(self, lead: End, end: End) -> bool:
        if self._turned_by_retarget(lead, end):
            return False
        travel = [step.settings.to for step in self._effects(end.clip) if step.effect.name == "root_motion"]
        if travel and travel[-1] != "hips":
            return True
        by_root = not travel and root_bone.root_of(self.styled_ends(lead.clip).over_root) is not None
        ours, theirs = (self.ends[own.clip].points(own.frame, by_root) for own in (end, lead))
        return bool(length(ours - theirs).max() < _OVER_THE_ROOT * self.ends[end.clip].tolerance)

    def _has_root_at_rest(self, end: End) -> bool:
        own = self.ends[end.clip]
        is_relaid = any(step.retargets or step.effect.rearranges for step in self._effects(end.clip))
        return not is_relaid and np.allclose(own.points(end.frame), own.points(end.frame, over_root=True), atol=1e-4)

    def _shared_pose(self, lead: End, end: End) -> SharedPose:
        over_root = self._is_over_root(lead, end)

        def pose(ends: Ends, frame: int) -> Motion:
            return (ends.over_root if over_root else ends.in_world).take(np.array([frame]))

        base, own = pose(self.ends[lead.clip], lead.frame), pose(self.ends[end.clip], end.frame)
        target, turn = pose(self.styled_ends(lead.clip), lead.frame), None
        if not over_root:
            move, turn = move_onto(*(self.ends[one.clip].points(one.frame) for one in (lead, end)))
            body = root_bone.in_world(own, root_bone.free_joints(own))
            own = root_bone.placed(own, {joint: move.inverse() @ place for joint, place in body.items()})
            turn = self._side(end) * turn + self._turned_by_retarget(lead, end)
        if not self._changes_sides_or_skeleton(end.clip):
            target = _with_change(base, target, own)
        skeleton, free = target.skeleton, root_bone.free_joints(target)
        in_body = {joint for top in free for joint in skeleton.subtree(top)}
        beside = set(range(len(skeleton))) - set(skeleton.lineage(root_bone.body_of(target)))
        if over_root and self._has_root_at_rest(end):  # an overshoot must not leave it turned
            beside = set(range(1, len(skeleton)))
        return SharedPose(store_pose(target, sorted(in_body | beside if over_root else in_body)), turn)

    def _leads(self) -> dict[End, End]:
        """For each end of a moving clip that shares its pose."""
        reach = 1.0 if any(map(self._changes_sides_or_skeleton, self.moving)) else _NEARLY
        pairs = pairs_within({name: self.ends[name] for name in self.moving}, reach)
        return {end: min(group, key=self._fitness) for group in groups(list(pairs)) for end in group}

    def _base_of(self, name: str, leads: Mapping[End, End]) -> End | None:
        """The end whose change a pose or an additive clip takes. Aim poses with the same legs get the same."""
        own = self.ends[name]
        ends = [End(clip, frame) for clip in self.moving for frame in self.ends[clip].frames]
        if not (ends := [end for end in ends if self.ends[end.clip].body == own.body]):
            return None
        points = np.array([self.ends[end.clip].points(end.frame) for end in ends])
        gaps = misses(own.points(0), points).max(axis=1)
        if gaps.min() <= own.tolerance:
            return leads.get(nearest := ends[int(gaps.argmin())], nearest)
        if name in self.additive or _A_RIG_POSE.search(name) or self._changes_sides_or_skeleton(name):
            return None
        stature, heights = own.in_world.skeleton.stature, own.points(0)[:, 2]
        low = heights <= np.percentile(heights, 40)
        poses = [one.ends for one in self.outlines.values() if one.is_pose and one.ends.body == own.body]
        family = [
            one.points(0) for one in poses if length(one.points(0) - own.points(0))[low].max() < _SAME_LEGS * stature
        ]
        means = np.mean([misses(one, points).mean(axis=1) for one in family], axis=0)
        nearest = ends[int(means.argmin())]
        return leads.get(nearest, nearest) if means.min() < _BASE_OF_A_POSE * stature else None

    def matches(self) -> dict[str, Step]:
        """The last step of each clip that needs one."""
        if len(self.outlines) < 2:
            return {}
        self._match_cycles()
        leads, found = self._leads(), dict(self.timing)
        for name, own in self.moving.items():
            ends = [End(name, frame) for frame in own.ends.frames]
            if (own.is_cycle and leads.get(ends[0]) == ends[0]) or all(leads.get(end, end) == end for end in ends):
                continue
            start, end = (
                self._shared_pose(leads[end], end) if end in leads else None for end in (ends[0], End(name, -1))
            )
            found[name] = replace(found[name], start=start, end=end)
        for name in self.outlines.keys() - self.moving.keys():
            if base := self._base_of(name, leads):
                found[name] = Match(self._shared_pose(base, End(name, 0)), throughout=True)
        return {name: as_step(own) for name, own in found.items() if replace(own, is_cycle=False) != Match()}


def opened(before: Mapping[str, Ends], after: Mapping[str, Ends]) -> dict[tuple[End, End], tuple[float, bool]]:
    """Each transition of the sources, with the metres between its results and whether those are too many."""
    found = {}
    for pair, was in transitions({name: own for name, own in before.items() if name in after}).items():
        if after[pair[0].clip].body == after[pair[1].clip].body:
            gap = gap_between(after, *pair)
            found[pair] = gap, gap > was + _GROWN * after[pair[0].clip].tolerance
    return found


def seam_notes(before: Mapping[str, Ends], after: Mapping[str, Ends]) -> list[Note]:
    if not (pairs := opened(before, after)):
        return []
    broken = {pair: gap for pair, (gap, is_open) in pairs.items() if is_open}
    text = f"Of {len(pairs)} pairs of clips that met, {len(pairs) - len(broken)} still do."
    if not broken:
        return [Note.done(text)]
    end, start = max(broken, key=broken.__getitem__)
    return [
        Note.warning(f"{text} '{end.clip}' ends {100 * broken[end, start]:.0f} cm from the start of '{start.clip}'.")
    ]
