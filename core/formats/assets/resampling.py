"""Keying a file's clips at another rate."""

import numpy as np

from ...clip import timing
from ...clip.timing import TimeMap
from .asset import Asset, Clip, Rewrite


def clip_at_rate(clip: Clip, rate: float) -> None:
    """From end to end in whole frames, so that a loop stays closed."""
    start, end = clip.span()
    if end == start:
        return
    nodes = sorted(clip.posed_nodes())
    timing.check_length((end - start) * rate, len(nodes))
    times = (round(start * rate) + np.arange(max(round((end - start) * rate), 1) + 1)) / rate
    poses = clip.poses(nodes, np.linspace(start, end, len(times)))
    clip.rewrite(Rewrite(times, nodes, poses, TimeMap(np.array([start, end]), times[[0, -1]])))


def at_rate(asset: Asset, rate: float) -> None:
    for clip in asset.clips:
        clip_at_rate(clip, rate)
    asset.set_rate(rate)
