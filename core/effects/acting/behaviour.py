"""What a body does while it stands: it breathes, shifts its weight, and has a habit. The sizes were chosen by eye.

All of it is nothing at a clip's two ends, so that the clips of a set meet. With another seed an idle starts elsewhere.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...analysis import signals
from ...analysis.carriage import hanging_arms, holding_on, on_feet, upright
from ...analysis.repeating import main_joints
from ...anatomy import measurements
from ...clip.kinematics import positions
from ...clip.looping import period_in_view
from ...clip.motion import Motion, cached
from ...clip.skeleton import ends
from ...contact.contact import on_open_floor
from ...contact.feet import find_contacts
from ...contact.hands.uses import AIM, AT_FACE, REACH, STRIKE, find_uses
from ...maths.filters import derivative, envelope, runs, smooth, widened
from ...maths.noise import wandering
from ...maths.vectors import Array, length, ramp, smoothstep
from ...notes import Note
from .controls import Behaviour
from .habits import HABITS, Habit
from .pose import Pose

_ADULT = 1.75  # metres
_PACES = (0.8, 1.3)  # times as long as an adult, which a smaller or larger body takes
# In natural speeds.
_STAYING = (0.06, 0.16)  # of the hips
_CALM = 0.3  # of any joint
_GESTURING = 0.1  # of a raised hand
_BETWEEN_STROKES = 2.5  # beats
_BREATH = {"slouch": -2.4, "shoulder_height": 2.2, "head_pitch": -0.8, "arm_spread": 0.6}  # at its fullest
_ON_THE_LEFT_LEG = {"hips_side": 0.04, "hips_tilt": -3.0, "tilt": -1.5, "twist": 2.0}
_SHIFTS = (7, 16)  # seconds there and back
_SETTLING = 1.8  # how soon the weight rests on one leg
_AT_THE_ENDS = 0.7  # seconds
_LEAST_ROOM = 0.55  # share of a habit's time, into which a smaller one is fitted
_LARGEST_HABIT = 2.0
_GOLDEN = 0.618
_STEP_HEIGHT = 0.06  # leg lengths
_SHORT_LOOP = Note.assumed(
    "So short a loop repeats the mood's habit often, or has no room for it. Repeat it with Loop first."
)


@dataclass(frozen=True, eq=False)
class Idling:
    pose: Pose
    steps: Array  # (frames, 2, 3): each foot's way in leg lengths, to the left, back and up
    lifted: Array  # (frames, 2)
    notes: tuple[Note, ...] = ()


@cached
def _stillness(clip: Motion) -> tuple[Array, Array]:
    """How far the body stays where it is, from 0 to 1, and whether it does nothing else either. Both are (frames,)."""
    beat, natural = measurements.beat(clip), measurements.natural_speed(clip)

    def speed(points: Array) -> Array:
        return length(derivative(smooth(points, 0.3 * beat, clip.rate, mirrored=True), clip.rate)) / natural

    moving = np.maximum(
        ramp(speed(signals.body_path(clip)), *_STAYING), ~find_contacts(clip).any(axis=2).all(axis=1) * on_feet(clip)
    )
    staying = (1 - envelope(moving, beat, clip.rate)) * upright(clip) * (1 - holding_on(clip))
    uses = find_uses(clip)
    is_busy = np.hstack([uses[:, own] for own in (AIM, AT_FACE, REACH, STRIKE)]).any(axis=1)
    if arms := clip.skeleton.humanoid("Behaviour").arms:
        is_gesturing = (speed(positions(clip, ends(arms))) > _GESTURING) & (hanging_arms(clip) < 0.5)
        is_busy |= widened(is_gesturing.any(axis=1), round(_BETWEEN_STROKES * beat * clip.rate))
    return staying, (staying > 0.7) & (speed(positions(clip, main_joints(clip))).max(axis=1) < _CALM) & ~is_busy


def _breath(seconds: Array, rate: float, loop: bool) -> Array:
    """From 0 to 1, (frames,). A loop that is shorter than a breath takes a shallow one."""
    count = seconds[-1] * rate / 60
    whole = max(round(count), 1) if loop else count
    phases = 2 * np.pi * whole * seconds / seconds[-1]
    return np.asarray((1 - np.cos(phases + 0.35 * (1 - np.cos(phases)))) / 2 * min(count / whole, 1))


def _moments(habit: Habit, seconds: Array, is_calm: Array, seed: int) -> Iterator[tuple[float, float, bool]]:
    """When it begins, the share of its size and time that there is room for, and whether it goes to the right."""
    random = np.random.default_rng([seed, 1])
    to_the_right = bool(random.integers(2))
    for start, stop in runs(is_calm):
        count = max(round((seconds[stop - 1] - seconds[start]) / habit.every), 1)
        edges = np.linspace(seconds[start], seconds[stop - 1], count + 1)
        if (share := min((edges[1] - edges[0]) / habit.seconds, 1)) >= _LEAST_ROOM:
            for edge in edges[:-1]:
                to_the_right = not to_the_right
                yield (
                    edge + random.uniform(0.15, 0.85) * (edges[1] - edges[0] - share * habit.seconds),
                    share,
                    to_the_right,
                )


def _keyed(habit: Habit, seconds: Array, size: float) -> Pose:
    moments, keys = list(habit.keys), list(habit.keys.values())
    place = np.interp(seconds, moments, range(len(keys)))
    place = np.floor(place) + smoothstep(place % 1)
    names = {name for key in keys for name in key}
    return Pose(
        **{name: size * np.interp(place, range(len(keys)), [key.get(name, 0) for key in keys]) for name in names}
    )


def _idling(clip: Motion, settings: Behaviour, own: slice, loop: bool) -> Idling:
    """On the clip's own frames."""
    staying, is_calm = (values[own] for values in _stillness(clip))
    seconds = np.arange(len(staying)) / clip.rate / np.clip(np.sqrt(clip.skeleton.stature / _ADULT), *_PACES)
    inside = smoothstep(np.minimum(seconds, seconds[-1] - seconds) / _AT_THE_ENDS)
    amount, stands = settings.behaviour, (on_feet(clip) * on_open_floor(clip))[own]
    breath = _breath(seconds, settings.breath_rate, loop) * (1 if loop else inside) * settings.breath_depth
    weight = np.tanh(_SETTLING * wandering(seconds, None, _SHIFTS, [settings.seed], 1)[:, 0])
    weight *= (
        settings.weight_shift * stands * smoothstep(np.minimum(seconds, seconds[-1] - seconds) / (2 * _AT_THE_ENDS))
    )
    pose = Pose(**{name: amount * staying * breath * size for name, size in _BREATH.items()})
    pose += Pose(**{name: amount * staying * weight * size for name, size in _ON_THE_LEFT_LEG.items()})
    steps, lifted = np.zeros((len(seconds), 2, 3)), np.zeros((len(seconds), 2), bool)
    if habit := HABITS.get(settings.habit):
        has_room = is_calm & (stands > 0.9) if habit.step else is_calm
        for start, share, to_the_right in _moments(habit, seconds, has_room, settings.seed):
            since, size = (seconds - start) / share, min(amount, _LARGEST_HABIT) * share
            keyed = _keyed(habit, since, size)
            pose += keyed.mirrored() if to_the_right else keyed
            if habit.step:
                *swings, way = habit.step
                out, back = (np.clip((since - first) / (last - first), 0, 1) for first, last in swings)
                side = int(to_the_right)
                steps[:, side, 0] += (1 - 2 * side) * size * way * (smoothstep(out) - smoothstep(back))
                steps[:, side, 2] += size * _STEP_HEIGHT * (np.sin(np.pi * out) ** 2 + np.sin(np.pi * back) ** 2)
                lifted[:, side] |= (out % 1 > 0) | (back % 1 > 0)
    is_cramped = habit and loop and is_calm.all() and seconds[-1] < _LEAST_ROOM * habit.every
    return Idling(pose, steps, lifted, (_SHORT_LOOP,) * bool(is_cramped))


def idling(clip: Motion, settings: Behaviour) -> Idling:
    """A loop is shown between its neighbouring cycles, which then do the same."""
    margin = clip.loop_view.margin
    found = _idling(clip, settings, slice(margin, len(clip) - margin), bool(margin))
    if not (period := period_in_view(clip)):
        return found
    # So that a crowd does not sigh as one.
    later = int(_GOLDEN * settings.seed % 1 * period) * bool(_stillness(clip)[1].all())
    frames = (np.arange(len(clip)) - margin - later) % period
    channels = {name: values[frames] for name, values in vars(found.pose).items() if np.ndim(values)}
    return Idling(Pose(**channels), found.steps[frames], found.lifted[frames], found.notes)
