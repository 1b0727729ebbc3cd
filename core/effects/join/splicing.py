"""Joining the end of one clip to the start of another on the same skeleton and at the same rate (Reitsma 2001).

`steps` counts the frames of the window around a splice from its middle, (window,).
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...analysis import signals
from ...analysis.foot_slip import glide_leeway
from ...anatomy import measurements
from ...clip import timing
from ...clip.motion import Motion
from ...contact.feet import find_contacts
from ...contact.foot_targets import FootTargets
from ...contact.hands.uses import find_uses
from ...contact.soles import TOE, soles
from ...contact.touches import PARTS, find_touches
from ...maths import quat
from ...maths.filters import smooth
from ...maths.vectors import Array, Z, length, per_frame, ramp, reject, smoothstep
from ...solve.constraints import Constraints, FootLock
from ..base import Solver
from . import matching
from .candidates import Splice

_OCTAVES = 3  # above the slowest band
_SHORTEST_FADE = 1.5  # frames
_SETTLING = 0.4  # seconds on either side of the blend, in which the hips may sink a little
_GLANCE = 0.07  # seconds on either side, over which a velocity is measured
_MOST_PUSH = 3.5  # m/s² that a blend may add to the hips, level
_PLANTING_FADE = 0.15  # seconds
_SUPPORT_REACH = 4  # radii on either side, in which the foot that stays down longer is the support
_LIFTING_BLUR = 1 / 6  # radii
_PLANTED_PACE = 0.05  # how fast a standing foot makes up a difference, against a lifted one
_STEP_LIFT = 0.5  # share of a step's length

# In leg lengths.
_LEAST_STAIR = 0.1
_STEP_FROM = (0.02, 0.04)  # the difference over which a slide becomes a step
_HIGHEST_STEP = 0.07
_LIFTED = 0.01


def _around(values: Array, frames: Array) -> Array:
    """These frames, (window,), of values (frames, ...). Beyond either end the values coast to a halt."""
    inside = np.clip(frames, 0, len(values) - 1)
    beyond = per_frame(frames - inside, values)
    slope = np.where(beyond < 0, values[1] - values[0], values[-1] - values[-2])
    reach = len(frames) / 4
    return np.asarray(values[inside] + slope * reach * np.tanh(beyond / reach))


def _by_bands(a: Array, b: Array, steps: Array, radius: int) -> Array:
    """From a to b, (window, ...): slow differences fade over the whole radius, each faster octave over half as much."""
    result = a
    rest = b - a
    for octave in range(_OCTAVES, -1, -1):
        fade = max(radius / 2**octave, _SHORTEST_FADE)
        slower = smooth(rest, fade / 2, rate=1) if octave else np.zeros_like(rest)
        share = smoothstep(steps / (2 * min(fade, radius)) + 0.5)
        result = result + per_frame(share, a) * (rest - slower)
        rest = slower
    return result


class Splicer:
    """Blends two clips over `radius` frames on either side of a splice."""

    def __init__(self, first: Motion, second: Motion, radius: int, solver: Solver) -> None:
        self.solver = solver
        self.first = first
        self.second = second
        self.radius = radius
        self.first_standing = matching.standing(first)
        self.second_standing = matching.standing(second)
        self.first_rotations, self.first_translations = signals.to_free(first)
        self.second_rotations, self.second_translations = signals.to_free(second)

    def _shift(self, splice: Splice, turn: Array) -> Array:
        """What brings the second clip's support toe, or else its hips, over the first's, (3,), after the turn, (4,)."""
        down = self.first_standing[splice.centre] & self.second_standing[splice.entry]
        if not down.any():
            hips = signals.free_joints(self.first)[0]
            entering = quat.rotate(turn, self.second_translations[splice.entry, hips])
            return reject(self.first_translations[splice.centre, hips] - entering, Z)
        near = np.arange(-_SUPPORT_REACH * self.radius, _SUPPORT_REACH * self.radius + 1)
        frames_down = timing.nearest(self.first_standing, splice.centre + near).sum(axis=0)
        frames_down += timing.nearest(self.second_standing, splice.entry + near).sum(axis=0)
        first_toes = np.array([sole.points[splice.centre, TOE] for sole in soles(self.first)])
        second_toes = np.array([sole.points[splice.entry, TOE] for sole in soles(self.second)])
        first_level = first_toes[self.first_standing[splice.centre], 2].min()
        second_level = second_toes[self.second_standing[splice.entry], 2].min()
        least_stair = _LEAST_STAIR * measurements.leg_length(self.first)
        # A foot that rests on a stool, while the other one is on the floor, bears little.
        bearing = down & (first_toes[:, 2] < first_level + least_stair)
        support = int(np.argmax((bearing if bearing.any() else down) * frames_down))
        shift = reject(first_toes[support] - quat.rotate(turn, second_toes[support]), Z)
        # A clip that ends on another level, such as a stair, takes the next one with it. A sitter's rung is none.
        climb = first_level - second_level
        sits = find_touches(self.first)[splice.centre, PARTS.index("seat")]
        return np.asarray(shift + climb * Z if abs(climb) > least_stair and not sits else shift)

    def _toe_path(self, first: Array, second: Array, down: Array, steps: Array) -> tuple[Array, Array]:
        """From the first path to the second, (window, 3), making up their difference in the air or by a step.

        Also when the foot is still down, (window,), as it was to be in `down`.
        """
        leg = measurements.leg_length(self.first)
        bell = np.maximum(1 - (steps / self.radius) ** 2, 0) ** 2
        in_air = smooth((~down).astype(float), _LIFTING_BLUR * self.radius, rate=1, mirrored=True)
        pace = bell * (in_air + _PLANTED_PACE)
        made_up = (np.cumsum(pace) - pace / 2) / pace.sum()
        gap = (second - first)[len(steps) // 2]
        toe = first + made_up[:, None] * gap + self._handover(steps) * (second - first - gap)
        distance = float(length(gap[:2]))
        lift = min(_STEP_LIFT * distance, _HIGHEST_STEP * leg) * ramp(distance / leg, *_STEP_FROM)
        toe[:, 2] += lift * bell * (1 - in_air)
        return toe, down & (lift * bell < _LIFTED * leg)

    def _handover(self, steps: Array) -> Array:
        """From 0 to 1 over the middle half of the blend, (window, 1)."""
        return smoothstep(steps / self.radius + 0.5)[:, None]

    def _with_feet(self, window: Motion, splice: Splice, turn: Array, shift: Array, steps: Array) -> Motion:
        """Each foot follows the first clip, then the second."""
        first_frames = splice.centre + steps
        second_frames = splice.entry + steps
        down = np.where(
            (steps < 0)[:, None],
            timing.nearest(self.first_standing, first_frames),
            timing.nearest(self.second_standing, second_frames),
        )
        ankles = np.empty((len(steps), 2, 3))
        rotations = np.empty((len(steps), 2, 4))
        for side, (first, second) in enumerate(zip(soles(self.first), soles(self.second), strict=True)):
            first_toe = _around(first.points[:, TOE], first_frames)
            second_toe = quat.rotate(turn, _around(second.points[:, TOE], second_frames)) + shift
            toe, down[:, side] = self._toe_path(first_toe, second_toe, down[:, side], steps)

            first_turn = quat.normalized(_around(first.rotation, first_frames))
            second_turn = quat.multiply(turn, quat.normalized(_around(second.rotation, second_frames)))
            rotations[:, side] = quat.slerp(first_turn, second_turn, smoothstep(steps / (2 * self.radius) + 0.5))

            first_offset = _around(first.offsets[:, TOE], first_frames)
            second_offset = _around(second.offsets[:, TOE], second_frames)
            offset = first_offset + self._handover(steps) * (second_offset - first_offset)
            ankles[:, side] = toe - quat.rotate(rotations[:, side], offset)
        own = FootTargets.of(window)
        feet = replace(own.turned(quat.difference(rotations, own.rotations)), ankles=ankles)
        return self.solver.place_legs(self.first, window, feet, np.dstack([down, np.zeros_like(down)]))

    def _easing(self, splice: Splice, second_path: Array, steps: Array) -> Array:
        """What spreads the hips' change of place and speed over more time than the blend, if it must, (window, 3)."""
        rate, near = self.first.rate, np.array([-1, 0, 1]) * max(round(_GLANCE * self.first.rate), 1)
        first_path = self.first_translations[:, signals.free_joints(self.first)[0]]
        before, gap, after = reject(
            (_around(second_path, splice.entry + steps) - _around(first_path, splice.centre + steps))[near - steps[0]],
            Z,
        )
        drift = (after - before) / np.ptp(near)  # a frame
        radii = np.arange(self.radius, steps[-1] + 1)
        pushes = (1.5 * length(gap) / radii**2 + 0.75 * length(drift) / radii) * rate**2
        radius = radii[np.argmax(pushes <= max(_MOST_PUSH, pushes[-1]))]
        if radius == self.radius and 3 * length(drift) / (2 * radius) * rate**2 < _MOST_PUSH:
            return np.zeros((len(steps), 3))
        blended = smoothstep(steps / (2 * self.radius) + 0.5)[:, None] * (gap + steps[:, None] * drift)
        share = smoothstep(steps / (2 * radius) + 0.5)[:, None]
        return np.asarray(share * gap + (np.cumsum(share, axis=0) - share / 2) * drift - blended)

    def _second_in_place(self, splice: Splice, turn: Array, shift: Array) -> tuple[Array, Array]:
        """The second clip as `signals.to_free` gives it, moved to the splice, with the signs of the first."""
        free = signals.free_joints(self.first)
        rotations = np.array(self.second_rotations)
        translations = np.array(self.second_translations)
        rotations[:, free] = quat.multiply(turn, rotations[:, free])
        translations[:, free] = quat.rotate(turn, translations[:, free]) + shift
        agreement = (rotations[splice.entry] * self.first_rotations[splice.centre]).sum(axis=1)
        return rotations * np.sign(agreement + 1e-12)[:, None], translations

    def _solved(self, cut: Motion, joined: Motion, splice: Splice, reach: int) -> Motion:
        """Made whole within this many frames of the splice, with the first clip's marks carried on.

        `cut` is the two clips with no blend, which says how deep limbs may go and how far they may bend.
        """
        frames = np.arange(len(joined))
        active = smoothstep((reach - np.abs(frames - splice.centre)) / (_PLANTING_FADE * joined.rate))
        active[: self.first.setup.calibration_frames] = 0
        constraints = Constraints(
            find_contacts(joined), lock=FootLock(), leeway=glide_leeway(cut), legs=active, borrowed=True, frames=active
        )
        result = self.solver.solve(cut, joined, constraints).motion

        def carried_on(marks: Array | None, find: Callable[[Motion], Array]) -> Array | None:
            if marks is None:
                return None
            return np.asarray(np.concatenate([marks[: splice.centre], find(self.second)[splice.entry :]]))

        contacts = carried_on(self.first.contacts, find_contacts)
        touches, hand_uses = carried_on(self.first.touches, find_touches), carried_on(self.first.hand_uses, find_uses)
        return replace(result, contacts=contacts, touches=touches, hand_uses=hand_uses)

    def joined(self, splice: Splice) -> Motion:
        calibration_frames = self.first.setup.calibration_frames
        count = splice.centre + len(self.second) - splice.entry
        reach = self.radius + round(_SETTLING * self.first.rate)
        steps = np.arange(-reach, reach + 1)
        frames = splice.centre + steps
        inside = (frames >= calibration_frames) & (frames < count)

        def blended(first: Array, second: Array) -> Array:
            leaving = _around(first[calibration_frames:], frames - calibration_frames)
            return _by_bands(leaving, _around(second, splice.entry + steps), steps, self.radius)

        def cut(first: Array, second: Array) -> Array:
            return np.concatenate([first[: splice.centre], second[splice.entry :]])

        def spliced(first: Array, window: Array, second: Array) -> Array:
            whole = cut(first, second)
            whole[frames[inside]] = window[inside]
            return np.asarray(whole)

        turn = quat.about(Z, splice.yaw)
        shift = self._shift(splice, turn)
        second_rotations, second_translations = self._second_in_place(splice, turn, shift)
        window_rotations = quat.normalized(blended(self.first_rotations, second_rotations))
        window_translations = blended(self.first_translations, second_translations)
        hips = signals.free_joints(self.first)[0]
        window_translations[:, hips] += self._easing(splice, second_translations[:, hips], steps)
        window_scales = blended(self.first.scales, self.second.scales)
        template = self.first.take(np.minimum(np.arange(count), len(self.first) - 1))
        if signals.has_body(self.first):
            window = signals.from_free(
                window_rotations, window_translations, template.take(np.clip(frames, calibration_frames, count - 1))
            )
            window_rotations, window_translations = signals.to_free(self._with_feet(window, splice, turn, shift, steps))

        rotations = spliced(self.first_rotations, window_rotations, second_rotations)
        translations = spliced(self.first_translations, window_translations, second_translations)
        scales = spliced(self.first.scales, window_scales, self.second.scales)
        result = signals.from_free(rotations, translations, replace(template.unmarked(), scales=scales))
        if not signals.has_body(self.first):
            return result
        cut_rotations = cut(self.first_rotations, second_rotations)
        plain_cut = signals.from_free(cut_rotations, cut(self.first_translations, second_translations), result)
        return self._solved(plain_cut, result, splice, reach)
