"""Bodies with loose chains, and a pendulum chain as SciPy integrates it."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.integrate import solve_ivp

from motion_style.core.clip import timing
from motion_style.core.clip.kinematics import positions

from . import acts, handling

G = 9.81


def chain(name, parent, offset, step, links):
    """Bones for `handling.with_bones`: so many links, and a joint that marks their end."""
    names = [f"{name}{number}" for number in range(links)] + [f"{name}_end"]
    return dict(zip(names, zip([parent, *names], [offset] + [step] * links, strict=False), strict=True))


def with_hair(motion, links=4):
    """A ponytail of 40 cm that hangs well behind the back."""
    return handling.with_bones(motion, **chain("Hair", "Head", [0, 0.22, 0.1], [0, 0, -0.4 / links], links))


def with_cape(motion):
    """Six strands of five bones, close to the back and down to the knees."""
    strands = [
        chain(f"Cape{letter}", "Chest", [x, 0.135, 0.2], [0, 0, -0.19], 5)
        for letter, x in zip("ABCDEF", np.linspace(-0.16, 0.16, 6), strict=True)
    ]
    return handling.with_bones(motion, **{name: bone for strand in strands for name, bone in strand.items()})


def sway(seconds):
    """Metres to the left: out and back within 1.2 s, after half a second."""
    return 0.15 * np.sin(np.pi * np.clip((seconds - 0.5) / 1.2, 0, 1)) ** 4


@cache
def swaying(rate=30, seconds=4):
    """It ends a little to the side in its wrist alone, so that it is no loop."""
    still = acts.turned(acts.standing(seconds), "Hand.L", [1, 0, 0], np.linspace(0, 60, len(acts.standing(seconds))))
    still = timing.at_rate(still, rate).with_setup(frame_time=0)
    return acts.moved(still, [1, 0, 0], sway(still.times))


def joints(motion, name="Hair"):
    return positions(motion, [joint for joint, own in enumerate(motion.skeleton.names) if own.startswith(name)])


def angles(motion, name="Hair"):
    """Degrees to the left of hanging, (frames, links)."""
    bones = np.diff(joints(motion, name), axis=1)
    return np.degrees(np.arctan2(bones[..., 0], -bones[..., 2]))


def pendulum(links, length, times):
    """The same for equal masses on equal rods that hang from the sway, by Lagrange's equations."""
    below = links - np.maximum.outer(np.arange(links), np.arange(links))
    rod, h = length / links, 1e-4

    def change(time, state):
        angle, spin = state[:links], state[links:]
        pivot = (sway(time + h) - 2 * sway(time) + sway(time - h)) / h**2
        apart = angle[:, None] - angle
        forces = (
            -below.diagonal() * (G * np.sin(angle) + pivot * np.cos(angle)) / rod - (below * np.sin(apart)) @ spin**2
        )
        return np.concatenate([spin, np.linalg.solve(below * np.cos(apart), forces)])

    solved = solve_ivp(change, times[[0, -1]], np.zeros(2 * links), t_eval=times, rtol=1e-8, atol=1e-9, max_step=0.02)
    return np.degrees(solved.y[:links].T)


def teleported(motion, frame, way):
    translations = np.array(motion.translations)
    translations[frame:, 0] += way
    return replace(motion, translations=translations)
