"""Sparing a draft the detection that the clip before it has had. That clip stays the same while a slider is dragged."""

from dataclasses import replace

import numpy as np

from ..analysis.bends import hinges
from ..anatomy.standard_pose import t_pose
from ..clip.motion import Motion
from ..contact.contact import fixed_contacts
from ..contact.feet import find_contacts
from ..contact.touches import find_anchors


def inherit_open_floor(old: Motion, new: Motion) -> None:
    """A changed clip has no fixed contacts if it is known to have had none, and none were marked since."""
    before = old.performance()
    if before in fixed_contacts.results and not fixed_contacts(before) and new.touches is None:
        fixed_contacts.share(before, new.performance())


def inherit_touches(old: Motion, new: Motion) -> None:
    """Those that are known, and the axes of knees and elbows, for the same clip on another body."""
    if len(new) == len(old):
        for detect in (find_anchors, hinges):
            detect.share(old.performance(), new.performance())


def detect_once(old: Motion, resized: Motion, scale: float, period: int | None) -> None:
    """In a humanoid clip, for its performance at so many times the size. A loop is seen with its neighbours."""
    clip = old.performance()
    frames = (np.arange(len(resized)) - resized.loop_view.margin) % (period or len(clip))
    for detect in (find_contacts, find_anchors):
        detect.results[resized] = detect(clip)[frames]
    hinges.results[resized] = hinges(clip)
    t_pose.results[resized] = replace(t_pose(clip), positions=t_pose(clip).positions * scale)
    if not fixed_contacts(clip):
        fixed_contacts.share(clip, resized)
