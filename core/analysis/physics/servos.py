"""Stepping servos through time. Their state is how far each freedom is off its target.

    mass · x″ + (passive + weight) · x + friction · x′ + demand = limited(feed − stiffness · x − damping · x′)

The step is the second-order backward difference, which is stable however stiff the servos are.
"""

from dataclasses import dataclass

import numpy as np

from ...maths.vectors import Array

BLOCK = 256  # samples whose matrices are in memory at once
_SETTLING = 30  # steps on the first sample, so that a sag is there from the start


@dataclass(frozen=True, eq=False)
class Servos:
    """All but the last two are (freedoms,). Neighbouring freedoms of one joint share a limit."""

    stiffness: Array
    damping: Array
    passive: Array  # stiffness that no limit takes away
    friction: Array  # the same of damping
    firsts: Array  # (joints,): each one's first freedom
    limits: Array  # (joints,)

    def follow(self, masses: Array, weight: Array, demand: Array, feed: Array, rate: float) -> Array:
        """`masses` is (samples, freedoms, freedoms). The other arrays and the result are (samples, freedoms)."""
        gain = 1.5 * rate  # x′ = gain · x + past
        active = self.stiffness + gain * self.damping
        sizes = np.diff(self.firsts, append=len(active))
        diagonal = np.arange(len(active))
        most = self.limits**2
        found = np.zeros(demand.shape)
        x = speed = earlier = earlier_speed = np.zeros(len(active))
        for start in range(0, len(found), BLOCK):
            block = slice(start, start + BLOCK)
            mass = masses[block].astype(float)
            loose = gain**2 * mass
            loose[:, diagonal, diagonal] += self.passive + weight[block] + gain * self.friction
            inverses = np.linalg.inv(loose + np.diag(active))
            for at in [0] * (_SETTLING if start == 0 else 0) + list(range(len(mass))):
                past = rate * (earlier / 2 - 2 * x)
                past_speed = rate * (earlier_speed / 2 - 2 * speed)
                free = -demand[start + at] - mass[at] @ (gain * past + past_speed) - self.friction * past
                pushed = feed[start + at] - self.damping * past
                new = inverses[at] @ (free + pushed)
                torque = pushed - active * new
                squares = np.add.reduceat(torque * torque, self.firsts)
                if (squares > most).any():
                    share = np.repeat(np.sqrt(most / np.maximum(squares, most)), sizes)
                    holds = share == 1
                    new = np.linalg.solve(
                        loose[at] + np.diag(active * holds), free + np.where(holds, pushed, share * torque)
                    )
                earlier, earlier_speed, x, speed = x, speed, new, gain * new + past
                found[start + at] = x
        return found
