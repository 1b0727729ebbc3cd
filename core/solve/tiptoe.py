"""Going up on the toes."""

from dataclasses import replace

import numpy as np

from ..contact.foot_targets import FootTargets
from ..contact.soles import HEEL, TOE
from ..maths.filters import envelope, smooth
from ..maths.vectors import Array

_HIGHEST = np.radians(42)  # of the sole
_HEEL_IS_UP = np.radians(3)
# In beats.
_RISING = 1.0
_LANDING = 0.3


def on_tiptoe(feet: FootTargets, contacts: Array, wanted: Array, beat: float) -> tuple[FootTargets, Array, Array]:
    """The feet, their contacts, (frames, 2, 2), and how much of the wanted rise, (frames,), that gives the hips.

    `beat` is in frames.
    """
    if not wanted.any():
        return feet, contacts, wanted
    wanted = envelope(wanted, _RISING, beat)
    down = np.minimum(2 * smooth(contacts.any(axis=2).astype(float), _LANDING, beat, mirrored=True), 1)
    soles, shares, contacts = [], [], np.array(contacts)
    for side, foot in enumerate(feet.soles()):
        heel, toe = np.moveaxis(foot.points, 1, 0)
        raised = np.arctan2(heel[:, 2] - toe[:, 2], np.linalg.norm((heel - toe)[:, :2], axis=1))
        room = np.clip(_HIGHEST - raised, 0, _HIGHEST)
        most = np.maximum(foot.rocked(room).ankle[:, 2] - foot.ankle[:, 2], 1e-6)
        shares.append(np.tanh(wanted / most))
        angle = room * shares[-1] * down[:, side]
        soles.append(foot.rocked(angle))
        is_up = (angle > _HEEL_IS_UP) & contacts[:, side].any(axis=1)
        contacts[is_up, side, HEEL], contacts[is_up, side, TOE] = False, True
    # A stance would lift the heels further still.
    rocked = replace(feet.with_soles(soles), stance=feet.stance and feet.stance.faded(1 - np.max(shares, axis=0)))
    rise = (rocked.ankles - feet.ankles)[..., 2].sum(axis=1) / np.maximum(down.sum(axis=1), 1)
    return rocked, contacts, rise
