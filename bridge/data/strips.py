"""Keeping NLA strips in step with an action whose length changes, and putting them back as they were."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields, replace
from typing import Any

import numpy as np
from bpy.types import Action

from .key_timing import set_range
from .keys import SAME_FRAME

# A strip's name, its place before any step, and its place after the last one, as JSON holds them.
Move = tuple[str, list[float], list[float]]


@dataclass(frozen=True)
class _Place:
    frame_start: float
    frame_end: float
    action_frame_start: float
    action_frame_end: float
    scale: float
    repeat: float
    blend_in: float
    blend_out: float

    @staticmethod
    def of(strip: Any) -> "_Place":
        return _Place(*(getattr(strip, item.name) for item in fields(_Place)))

    @property
    def extent(self) -> tuple[float, ...]:
        return astuple(self)[:-2]

    @property
    def length(self) -> float:
        return self.frame_end - self.frame_start

    def plays_all_of(self, action: Action) -> bool:
        return bool(
            np.allclose((self.action_frame_start, self.action_frame_end), action.frame_range[:], atol=SAME_FRAME)
        )

    def fitted_to(self, action: Action) -> "_Place":
        start, end = action.frame_range[:]
        length = (end - start) * self.scale * self.repeat
        room = min(length / max(self.blend_in + self.blend_out, 1e-9), 1)  # the blends shrink only if they must
        return replace(
            self,
            frame_end=self.frame_start + length,
            action_frame_start=start,
            action_frame_end=end,
            blend_in=self.blend_in * room,
            blend_out=self.blend_out * room,
        )


def _first_place(strip: Any, moves: list[Move]) -> _Place:
    """Where it was before the steps, with what the artist has set since."""
    now = _Place.of(strip)
    untouched = [move for move in moves if _Place(*move[2]).extent == now.extent]
    found = [move for move in untouched if move[0] == strip.name] or untouched
    found = found or [move for move in moves if move[0] == strip.name]
    if not found:
        return now
    first, left = _Place(*found[0][1]), _Place(*found[0][2])
    return replace(
        first if untouched else now,
        blend_in=first.blend_in if now.blend_in == left.blend_in else now.blend_in,
        blend_out=first.blend_out if now.blend_out == left.blend_out else now.blend_out,
    )


def _arrange(strips: list[Any], places: list[_Place]) -> None:
    if [_Place.of(strip) for strip in strips] == places:
        return
    # Setting an action's range makes Blender push the neighbours and cut the blends, so those are set afterwards.
    for strip, place in zip(strips, places, strict=True):
        if strip.action:
            set_range(strip, place.action_frame_start, place.action_frame_end, "action_frame")
    for strip, place in zip(strips, places, strict=True):
        strip.frame_start_raw, strip.frame_end_raw = place.frame_start, place.frame_end
    for strip, place in zip(strips, places, strict=True):
        if strip.type == "META":
            strip.frame_start_ui = place.frame_start  # which takes its strips along
        strip.blend_out = 0  # each blend is clamped by the other
        strip.blend_in, strip.blend_out = place.blend_in, place.blend_out


class Following:
    """Made before the actions change. `finish` then has each strip that played a whole action play all of it."""

    def __init__(self, blocks: Iterable[Any], moves: dict[Action, list[Move]]) -> None:
        """`moves` has each action that may change, with what earlier steps did to the strips around it."""
        rows = [list(nla.strips) for block in blocks if block.animation_data for nla in block.animation_data.nla_tracks]
        self._rows = [row for row in rows if any(strip.action in moves for strip in row)]
        self._first: dict[Any, _Place] = {}
        self._whole = set[Any]()
        for row in self._rows:
            known = [move for strip in row for move in moves.get(strip.action, ())]
            for strip in row:
                self._first[strip] = _first_place(strip, known)
                if strip.action in moves and _Place.of(strip).plays_all_of(strip.action):
                    self._whole.add(strip)

    def _places(self, row: list[Any]) -> list[_Place]:
        places: list[_Place] = []
        for strip in row:
            place = self._first[strip]
            if strip in self._whole and not place.plays_all_of(strip.action):
                place = place.fitted_to(strip.action)
            if places and place.frame_start < places[-1].frame_end:
                start = places[-1].frame_end
                place = replace(place, frame_start=start, frame_end=start + place.length)
            elif places and strip.type == "TRANSITION":
                place = replace(place, frame_start=places[-1].frame_end)
            places.append(place)
        return places

    def finish(self) -> list[Move]:
        moves: list[Move] = []
        for row in self._rows:
            _arrange(row, self._places(row))
            for strip in row:
                if (now := _Place.of(strip)) != self._first[strip]:
                    moves.append((strip.name, list(astuple(self._first[strip])), list(astuple(now))))
        return moves
