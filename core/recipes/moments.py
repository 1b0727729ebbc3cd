"""Keeping a step's start, end and influence keys on their moments of the action when earlier steps change."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..clip import timeline
from ..clip.influence import influence_of
from ..clip.timeline import Timeline
from ..effects.scope import Scope
from ..errors import UsageError
from ..maths.vectors import Array
from ..settings import describe

KEY = "cut_off"  # in a step of a recipe
IN_PRESET = "preset "  # before the name of a setting that is the preset's
_SAME = 1e-4  # seconds


class CutOff(NamedTuple):
    """A moment that is not in the step's input for now. Its origin is kept, so that it can come back."""

    setting: str
    clip: str
    seconds: float
    is_decisive: bool  # without it the step has nothing to work on


def parsed(given: Any) -> tuple[CutOff, ...]:
    try:
        return tuple(CutOff(str(name), str(clip), float(at), bool(decides)) for name, clip, at, decides in given)
    except (TypeError, ValueError):
        raise UsageError(f"A step's '{KEY}' is damaged. Take that key out.") from None


def still_cut_off(moments: Sequence[CutOff], set_anew: Collection[str]) -> tuple[CutOff, ...]:
    return tuple(moment for moment in moments if moment.setting not in set_anew)


class Follower:
    """From the result of one timeline to that of another."""

    def __init__(self, old: Timeline, new: Timeline, cut_off: Sequence[CutOff]) -> None:
        self.old = old
        self.new = new
        self.were_cut_off = {moment.setting: moment for moment in cut_off}
        self.cut_off: list[CutOff] = []

    def _moment(self, name: str, seconds: float, old: Timeline, new: Timeline) -> float:
        is_end = name.endswith("end")
        if known := self.were_cut_off.get(name):
            origin = np.array([known.clip], object), np.array([known.seconds])
        elif seconds and (is_end or seconds <= timeline.duration(old)):  # time maps go on past the clip
            origin = timeline.origins(old, np.array([seconds]))
        else:  # the clip's own start, or a start past its end, which is refused
            return seconds
        landed = float(timeline.landings(new, origin)[0])
        is_early = landed < -_SAME
        is_late = np.isnan(landed) or (landed > timeline.duration(new) and not is_end)
        if is_early or is_late:
            self.cut_off.append(CutOff(name, origin[0][0], float(origin[1][0]), is_early == is_end))
        return max(round(landed, 5), 0.0) if abs(landed - seconds) > _SAME else seconds

    def moved(self, settings: Any, prefix: str = "", back: int = 0) -> Any:
        """Settings or a scope, whose moments are those of the input of the step so many `back`."""
        old, new = (own[: len(own) - back] for own in (self.old, self.new))

        def keys_landed(seconds: Array) -> Array:
            found = timeline.landings(new, timeline.origins(old, seconds))
            return np.where(np.abs(found - seconds) > _SAME, found, seconds)

        moved: dict[str, Any] = {}
        for name, item in describe(type(settings)).items():
            if item.moment and (seconds := getattr(settings, name)) is not None:
                moved[name] = min(self._moment(prefix + name, seconds, old, new), item.limits[1])
        # An end that a join has cut off has nowhere to land, and its start must not overtake it.
        if moved.get("start") and moved.get("end", np.inf) <= moved["start"]:
            moved["end"] = moved["start"] + settings.end - settings.start
        if isinstance(settings, Scope):
            moved["influence"] = influence_of(settings.influence).retimed(keys_landed).text
        return replace(settings, **moved)
