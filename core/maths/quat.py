"""Unit quaternions (w, x, y, z), (..., 4), over any leading axes. Vectors are (..., 3) and matrices (..., 3, 3)."""

import numpy as np

from .vectors import TINY, Array, cross, dot, gathered, length, perpendicular, reject, unit

IDENTITY = np.array([1.0, 0.0, 0.0, 0.0])


def identity(*shape: int) -> Array:
    return np.tile(IDENTITY, (*shape, 1))


def normalized(q: Array) -> Array:
    """Unit quaternions. A zero quaternion becomes the identity."""
    size = length(q)[..., None]
    result: Array = q / np.maximum(size, TINY)
    result[size[..., 0] <= TINY] = IDENTITY
    return result


def inverse(q: Array) -> Array:
    return np.asarray(q * np.array([1.0, -1.0, -1.0, -1.0]))


def multiply(a: Array, b: Array) -> Array:
    """The rotation b followed by a."""
    aw, ax, ay, az = a[..., 0], a[..., 1], a[..., 2], a[..., 3]
    bw, bx, by, bz = b[..., 0], b[..., 1], b[..., 2], b[..., 3]
    return gathered(
        aw * bw - ax * bx - ay * by - az * bz,
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
    )


def relative(a: Array, b: Array) -> Array:
    """b as seen from a, so that multiply(a, relative(a, b)) is b."""
    return multiply(inverse(a), b)


def difference(a: Array, b: Array) -> Array:
    """The turn from b to a in their parent's frame, so that multiply(difference(a, b), b) is a."""
    return multiply(a, inverse(b))


def rotate(q: Array, v: Array) -> Array:
    w, x, y, z = q[..., 0], q[..., 1], q[..., 2], q[..., 3]
    vx, vy, vz = v[..., 0], v[..., 1], v[..., 2]
    # v + w·t + q × t, where t = 2 q × v. Written out, it makes a third of the copies.
    tx, ty, tz = 2 * (y * vz - z * vy), 2 * (z * vx - x * vz), 2 * (x * vy - y * vx)
    return gathered(vx + w * tx + y * tz - z * ty, vy + w * ty + z * tx - x * tz, vz + w * tz + x * ty - y * tx)


def unrotate(q: Array, v: Array) -> Array:
    return rotate(inverse(q), v)


def from_vector(v: Array) -> Array:
    """From rotation vectors: axis times angle in radians."""
    turn = np.maximum(length(v), TINY)
    factor = np.sin(turn / 2) / turn
    return gathered(np.cos(turn / 2), v[..., 0] * factor, v[..., 1] * factor, v[..., 2] * factor)


def to_vector(q: Array) -> Array:
    """Rotation vectors, the short way round."""
    sine = length(q[..., 1:])
    turn = 2 * np.arctan2(sine, np.abs(q[..., 0]))
    return np.asarray(q[..., 1:] * (np.copysign(turn, q[..., 0]) / np.maximum(sine, TINY))[..., None])


def swing(q: Array, usual: Array) -> Array:
    """A rotation vector from `usual` to `q` as long as the angle's sine, so that it does not flip at a half turn."""
    change = difference(q, usual)
    return np.asarray(2 * change[..., :1] * change[..., 1:])


def turned_by(vectors: Array, q: Array) -> Array:
    """q, turned further by rotation vectors in its parent's frame."""
    return multiply(from_vector(vectors), q)


def about(axis: Array, radians: Array | float) -> Array:
    return from_vector(axis * np.asarray(radians)[..., None])


def angle(a: Array, b: Array) -> Array:
    """Radians between two rotations."""
    chord = np.minimum(length(a - b), length(a + b))
    return np.asarray(4 * np.arcsin(np.minimum(chord / 2, 1)))


def slerp(a: Array, b: Array, t: Array | float) -> Array:
    """From a at t = 0 to b at t = 1, and on beyond either."""
    return multiply(a, from_vector(to_vector(relative(a, b)) * np.asarray(t)[..., None]))


def nearest_sign(q: Array, to: Array) -> Array:
    return np.where(dot(q, to)[..., None] < 0, -q, q)


def sign_flips(q: Array) -> Array:
    """The ±1 for each sample that makes q continuous along its first axis, keeping the first."""
    signs = np.ones(q.shape[:-1])
    if (flips := dot(q[1:], q[:-1]) < 0).any():
        signs[1:] = np.cumprod(np.where(flips, -1.0, 1.0), axis=0)
    return signs


def continuous(q: Array) -> Array:
    return np.asarray(q * sign_flips(q)[..., None])


def mean(q: Array) -> Array:
    """The average rotation along the first axis, whatever the signs."""
    _, eigenvectors = np.linalg.eigh(np.einsum("f...i,f...j->...ij", q, q))
    return np.asarray(eigenvectors[..., -1])


def between(a: Array, b: Array) -> Array:
    """The shortest swing from direction a to direction b."""
    a, b = np.broadcast_arrays(unit(a), unit(b))
    cosine = dot(a, b)[..., None]
    axis = cross(a, b)
    if (opposite := cosine < -1 + TINY).any():
        axis = np.where(opposite, perpendicular(a), axis)
    return normalized(np.concatenate([1 + cosine, axis], axis=-1))


def from_axes(primary: Array, secondary: Array) -> Array:
    """The rotation that points X along primary, and Y as near secondary as it can."""
    x, secondary = np.broadcast_arrays(unit(primary), secondary)
    y = reject(secondary, x)
    y = unit(np.where(length(y)[..., None] > 1e-9, y, perpendicular(x)))
    return from_matrix(np.stack([x, y, cross(x, y)], axis=-1))


def aligning(primary: Array, secondary: Array, to_primary: Array, to_secondary: Array) -> Array:
    """The rotation that takes one pair of directions to another, the first of each exactly."""
    return multiply(from_axes(to_primary, to_secondary), inverse(from_axes(primary, secondary)))


def best_fit_matrix(points: Array, to_points: Array) -> Array:
    """The turn, (..., 3, 3), that takes centred points, (..., points, 3), closest to others (Kabsch 1976)."""
    left, _, right = np.linalg.svd(np.swapaxes(to_points, -1, -2) @ points)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]  # never a mirror
    return np.asarray(left @ right)


def to_matrix(q: Array) -> Array:
    w, x, y, z = np.moveaxis(q, -1, 0)
    entries = [
        *(1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)),
        *(2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)),
        *(2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)),
    ]
    return np.asarray(np.stack(entries, axis=-1).reshape(*q.shape[:-1], 3, 3))


def from_matrix(m: Array) -> Array:
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(m, (-2, -1), (0, 1))
    # Each row is the quaternion times one of its components; the largest is the best conditioned.
    rows = np.array(
        [
            [1 + xx + yy + zz, zy - yz, xz - zx, yx - xy],
            [zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx],
            [xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy],
            [yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz],
        ]
    )
    best = np.argmax(np.einsum("ii...->i...", rows), axis=0)
    return normalized(np.moveaxis(np.take_along_axis(rows, best[None, None], axis=0)[0], 0, -1))


def decompose(m: Array) -> tuple[Array, Array]:
    """Rotation and scale of 3×3 matrices. A mirror goes into the X scale; shear is dropped."""
    scale = np.linalg.norm(m, axis=-2)
    scale[..., 0] *= np.where(np.linalg.det(m) < 0, -1, 1)
    return from_matrix(m / np.where(scale == 0, 1, scale)[..., None, :]), scale
