"""Notes on a body that was fitted to too few points, or to points that are no body's."""

import numpy as np

from ...maths.vectors import dot, length, unit
from ...notes import Note
from .cloud import Points
from .labelling import Labelled
from .marks import ARM, SIDES, Marks

_UNSTEADY = 0.4  # the spread of a bone's length, against that length
_UNEQUAL = 1.3  # the longer of two like bones, against the shorter
_BONES = {"thigh": ("Hip", "Knee"), "shin": ("Knee", "Ankle")}


def about_what_lacks(own: Labelled, marks: Marks, at: Points) -> list[Note]:
    texts = []
    if joint := marks.lacking(ARM):
        parts = "arms" if "Head" in at else "arms and no head"
        texts.append(f"No point shows the {joint}, so the body has no {parts}.{own.advice(joint)}")
    elif "Head" not in at:
        texts.append("No point shows the head, so the body has none.")
    if own.lost and not joint:
        texts.append(f"Left out, since they are hardly ever seen: {', '.join(own.lost)}.")
    if sides := [side for side in SIDES if not marks.has_knee(side)]:
        texts.append(f"No marker is on the {' or '.join(sides)} knee, so its place is an estimate.")
    return list(map(Note.assumed, texts))


def about_the_fit(at: Points, rate: float) -> list[Note]:
    texts = []
    for bone, (top, end) in _BONES.items():
        lengths = [length(at[end + side] - at[top + side]) for side in SIDES.values()]
        low, usual, high = np.percentile(lengths, [10, 50, 90], axis=1)
        if (high - low > _UNSTEADY * usual).any() or usual.max() > _UNEQUAL * usual.min():
            texts = [
                f"The {bone}s differ in length, or change it, so the body will look wrong. Check the points' names, "
                "and that they are in space and not in a picture."
            ]
    across = unit(at["HipLeft"] - at["HipRight"])
    if (flips := np.flatnonzero(dot(across[1:], across[:-1]) < 0)).size:
        texts.append(f"Left and right seem to change places at {(flips[0] + 1) / rate:.2f} s. Mend the labels there.")
    return list(map(Note.warning, texts))
