"""What the body with mass adds to the judging of a clip."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ...clip.motion import Motion
from ...clip.posing import with_feet_attached
from ...contact.feet import find_contacts
from ..symptoms import Symptom, find_symptoms
from . import torques, tracking


def joint_effort(clip: Motion) -> Symptom:
    """Per cent of a fit body's strength, at the joint that works hardest."""
    efforts = torques.efforts(clip)
    return Symptom.worst_of(100 * np.column_stack(list(efforts.values())), list(efforts))


def as_tracked(clip: Motion, names: Iterable[str]) -> dict[str, Symptom]:
    """Those of a fit body that follows the clip."""
    result = with_feet_attached(clip, tracking.by_a_fit_body(clip))
    return find_symptoms(replace(result, contacts=find_contacts(clip)), only=names)
