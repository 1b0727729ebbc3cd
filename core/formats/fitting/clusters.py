"""Markers that sit on one part of the body, and so move as one. A cluster is (frames, markers, 3)."""

import numpy as np

from ...maths import quat
from ...maths.rigid import Rigid
from ...maths.vectors import Array

_LEAST_BREADTH = 0.12  # against its length. A thinner cluster spins about its line
_PULL_OF_THE_GUESS = 0.003  # against the clusters' agreement, on a joint's place


def placed(cluster: Array) -> Rigid | None:
    """Its centre, and the turn from its pose on the middle frame. None if it has no breadth."""
    if cluster.shape[1] < 3:
        return None
    centre = cluster.mean(axis=1)
    spread = cluster - centre[:, None]
    longest, broadest, _ = np.median(np.linalg.svd(spread[:: len(spread) // 50 + 1], compute_uv=False), axis=0)
    if broadest <= _LEAST_BREADTH * longest:
        return None
    return Rigid(centre, quat.from_matrix(quat.best_fit_matrix(spread[len(spread) // 2], spread)))


def _seen_from(part: Rigid, path: Array) -> Array:
    return quat.unrotate(part.rotation, path - part.position)


def carried(part: Rigid, path: Array) -> Array:
    """The point that is fixed to the part where this one, (frames, 3), is on average."""
    return np.asarray(part.position + quat.rotate(part.rotation, _seen_from(part, path).mean(axis=0)))


def turned_like(part: Rigid, nominal: Array, frames: Array) -> Array:
    """The part's turns, (frames, 4), in axes that agree with the nominal ones on average over the masked frames.

    No lab places markers exactly, so only their movement says anything.
    """
    return quat.multiply(part.rotation, quat.mean(quat.relative(part.rotation, nominal)[frames]))


def joint_between(upper: Rigid, lower: Rigid, guess: Array) -> Array:
    """The point that both parts carry along (Ehrig et al. 2006), (frames, 3). On a hinge's line, the guess decides."""
    rotations = np.concatenate([quat.to_matrix(upper.rotation), -quat.to_matrix(lower.rotation)], axis=2)
    guessed = np.concatenate([_seen_from(part, guess).mean(axis=0) for part in (upper, lower)])
    normal = np.einsum("fij,fik->jk", rotations, rotations) / len(guess) + _PULL_OF_THE_GUESS * np.eye(6)
    wanted = (
        np.einsum("fij,fi->j", rotations, lower.position - upper.position) / len(guess) + _PULL_OF_THE_GUESS * guessed
    )
    offsets = np.linalg.solve(normal, wanted).reshape(2, 3)
    paths = [
        part.position + quat.rotate(part.rotation, offset) for part, offset in zip((upper, lower), offsets, strict=True)
    ]
    return np.asarray(np.mean(paths, axis=0))
