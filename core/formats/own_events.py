"""The user's own events, such as a hit or a cancel window, on their way from a source to its result."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..clip.names import matches
from ..clip.timing import TimeMap
from ..errors import MotionError
from ..settings import Setting
from .events import FRAME_OF, VERSION, Entry
from .files import naming
from .text import read_text

_FORM = '{"version": 1, "clips": [{"name": "Attack", "events": [{"type": "hit", "time": 0.4}]}]}'
_WINDOW_END = re.compile(r"(.+?)[ _.-]end", re.IGNORECASE)
_ROUNDING = 1e-3  # seconds


def _checked(event: Entry) -> Entry:
    if not isinstance(event["type"], str) or not ("time" in event or "frame" in event):
        raise KeyError
    keys = [key for pair in FRAME_OF.items() for key in pair if key in event]
    return event | {key: Setting(key, float, 0, False, "", limits=(0, 1e9)).parse(event[key]) for key in keys}


def _is_detected(event: Entry) -> bool:
    return event["type"] in ("footstep", "contact") and "part" in event


def read(path: Path) -> list[Entry]:
    """Each clip's name or pattern, and its events. Those that were detected in it are left out."""
    with naming(path):
        try:
            data = json.loads(read_text(path))
            if data.get("version", VERSION) > VERSION:
                raise MotionError("The events were written by a newer Motion Style. Update Motion Style.")
            clips = [(str(clip["name"]), list(map(_checked, clip["events"]))) for clip in data["clips"]]
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise MotionError(f"These are no events. Write them as {_FORM}.") from None
    own = [{"name": name, "events": [one for one in events if not _is_detected(one)]} for name, events in clips]
    return [clip for clip in own if clip["events"]]


def of_markers(markers: Iterable[tuple[str, float]]) -> list[Entry]:
    """From their names and seconds. "cancel end" closes the window that the last "cancel" opened."""
    found: list[Entry] = []
    for name, seconds in sorted(markers, key=lambda marker: marker[1]):
        closing = _WINDOW_END.fullmatch(name)
        if opened := [event for event in found if closing and event["type"] == closing[1] and "end" not in event]:
            opened[-1]["end"] = seconds
        else:
            found.append({"type": name, "time": seconds})
    return found


def is_for(clip: Entry, names: Sequence[str]) -> bool:
    return any(matches(name, clip["name"]) for name in names)


def carried(events: Iterable[Entry], rate: float, duration: float, time_map: TimeMap | None) -> list[Entry]:
    """In the result's seconds, from a source of this rate and duration. One that a trim has cut off is dropped."""
    found = []
    for event in events:
        moments: dict[str, Any] = {key: event[frame] / rate for key, frame in FRAME_OF.items() if frame in event}
        moments |= {key: event[key] for key in FRAME_OF if key in event}
        if moments["time"] > duration + 1 / rate:
            raise MotionError(
                f"The event '{event['type']}' is at {moments['time']:.2f} s, and its clip ends at {duration:.2f} s. "
                "Give 'time' in seconds, or 'frame' in frames."
            )
        if time_map:
            first, last = time_map.source[[0, -1]]
            if time_map.cuts and (max(moments.values()) < first - _ROUNDING or moments["time"] > last + _ROUNDING):
                continue
            moments = {key: float(time_map(np.array(seconds))) for key, seconds in moments.items()}
        found.append(event | moments)
    return found
