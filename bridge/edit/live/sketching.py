"""Showing a draft while a slider is dragged: bare linear keys on what moves, until a replay puts all in order.

The size follows. Proportions, props and shape keys wait for that replay.
"""

from collections.abc import Callable

import numpy as np
from bpy.types import FCurve

from ....core.clip.motion import Motion, cached
from ....core.maths.vectors import Array
from ....core.recipes.run import Run
from ...convert import writing
from ...convert.reading import Take
from ...data import curves, keys
from ...data.tracks import Address
from ...history import object_scale
from ...history.history import History
from .. import commit, planning
from ..planning import Plan

_STILL = 1e-5  # metres, or components of a rotation or scale


@cached
def _moving(motion: Motion) -> Array:
    """Which locations, rotations and scales, (joints, 3)."""
    arrays = motion.translations, motion.rotations, motion.scales
    return np.column_stack([np.ptp(values, axis=0).max(axis=1) > _STILL for values in arrays])


class Sketch:
    def __init__(self, history: History, show_first_size: Callable[[History], None]) -> None:
        """`show_first_size` gives the character the size that it showed before any draft."""
        self.history = history
        self.show_first_size = show_first_size
        self.curves: dict[Address, FCurve] = history.track.by_address()
        self.linear: dict[Address, int] = {}  # how many keys a curve has that it has written
        self.shown = np.zeros((1, 3), bool)  # the channels that any draft has had to write
        self.was_retimed = bool(history.record.knots)

    def _write(self, address: Address, points: Array) -> None:
        curve = self.curves[address]
        if self.linear.get(address) == len(points):
            keys.write(curve, {"co": points})
        elif not curves.is_muted(curve):
            keys.write(curve, {"co": points, "interpolation": np.full(len(points), keys.LINEAR)})
            self.linear[address] = len(points)

    def show(self, take: Take, run: Run) -> None:
        history = self.history
        is_retimed = run.edit.time_map is not None or self.was_retimed
        self.shown = self.shown | run.rebuilt | (_moving(take.motion) & is_retimed)
        frames = planning.frames_of(take, run, run.motion)
        channels = writing.plan(take, self.curves, run.motion.resized(1 / run.edit.scale), self.shown, run.tolerances)
        if new := [channel for channel in channels if any(own not in self.curves for own in channel.addresses)]:
            commit.note_unkeyed(history, new)
            for channel in new:
                self.curves |= dict(zip(channel.addresses, channel.curves_in(history.track), strict=True))
        for channel in channels:
            for address, values in zip(channel.addresses, channel.values.T, strict=True):
                self._write(address, np.column_stack([frames, values]))
        history.written(history.track, self.linear)
        if self.shown[0, 0]:
            object_scale.scale_keys(history.rig, history.track, history.track, run.edit.scale, take.pivot)
        if commit.is_same_body(
            (run.motion.scaling.size, None, bool(history.record.props)), commit.body_of(history.record)
        ):
            self.show_first_size(history)
        else:
            commit.resize(history, run.motion.scaling.size, Plan(take, run, run.motion, channels, frames))
