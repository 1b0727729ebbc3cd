"""Sparing a draft the detection that the clip before it has had. That clip stays the same while a slider is dragged."""

from dataclasses import replace

import numpy as np

from ..analysis.bends import hinges
from ..anatomy.standard_pose import t_pose
from ..clip.motion import Motion
from ..contact.contact import fixed_contacts
from ..contact.feet import find_contacts
from ..contact.hands.uses import find_uses
from ..contact.touches import find_anchors


def carry_detections(old: Motion, new: Motion) -> None:
    """Take a draft to touch what the clip that it was made of touches, and to have the same joints."""
    old, new = old.performance(), new.performance()
    is_detected = all(marks is None for clip in (old, new) for marks in clip.marks().values())
    if is_detected and fixed_contacts.is_known(old) and not fixed_contacts(old):
        fixed_contacts.share(old, new)
    if is_detected and len(new) == len(old):
        find_anchors.share(old, new)
        find_contacts.share(old, new)
        find_uses.share(old, new)
    hinges.share(old, new)
    if new.skeleton is old.skeleton:
        t_pose.share(old, new)


def detect_once(old: Motion, resized: Motion, scale: float, period: int | None) -> None:
    """In a humanoid clip, for its performance at so many times the size. A loop is seen with its neighbours."""
    clip = old.performance()
    frames = (np.arange(len(resized)) - resized.loop_view.margin) % (period or len(clip))
    for detect in (find_contacts, find_anchors, find_uses):
        detect.assume(resized, detect(clip)[frames])
    hinges.assume(resized, hinges(clip))
    t_pose.assume(resized, replace(t_pose(clip), positions=t_pose(clip).positions * scale))
    if not fixed_contacts(clip):
        fixed_contacts.share(clip, resized)
