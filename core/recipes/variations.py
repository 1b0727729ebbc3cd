"""One recipe as several, each done by another person."""

from collections.abc import Sequence

import numpy as np

from ..errors import UsageError
from ..settings import describe
from .step import Step

MOST = 1000

# Steps of a sequence that spreads any number of people evenly over phase and height (Roberts 2018).
_PHASE_STEP, _HEIGHT_STEP = 0.7548776662, 0.5698402910
_HEIGHT_SPREAD = 0.06  # share, either way. Adults of one sex have a standard deviation of 4%


def _as_person(step: Step, index: int, staggers: bool, resizes: bool) -> list[Step]:
    """A Vary with its seed counted up, and what else sets one of a crowd apart."""
    if not step.effect.varies:
        return [step]
    _, last_seed = describe(step.effect.settings)["seed"].limits
    seed = (step.settings.seed + index) % int(last_seed + 1)
    found = [Step.of(step.effect.name, step.values() | {"seed": seed})]
    is_partial = step.has_moments or step.scope.part != "all" or step.scope.bones
    if step.skipped or step.settings.keep_timing or not step.settings.amount or is_partial:
        return found
    if staggers and seed:
        found.append(Step.of("stagger", {"phase": round(seed * _PHASE_STEP % 1, 2), "mirror": bool(seed % 2)}))
    taller = _HEIGHT_SPREAD * step.settings.amount * (2 * ((0.5 + seed * _HEIGHT_STEP) % 1) - 1)
    if resizes and (factor := round(float(np.exp(taller)), 3)) != 1:
        found.append(Step.of("scale", {"factor": factor, "world": step.scope.world}))
    return found


def variation(steps: Sequence[Step], index: int, staggers: bool = True, resizes: bool = True) -> list[Step]:
    """The recipe for one of a crowd. One without a Vary gets it at its end. Phase and side would end a pin."""
    if not any(step.effect.varies and not step.skipped for step in steps):
        steps = [*steps, Step.of("vary", {})]
    staggers = staggers and not any(step.effect.pins for step in steps)
    return [own for step in steps for own in _as_person(step, index, staggers, resizes)]


def check_count(count: int) -> None:
    if not 1 <= count <= MOST:
        raise UsageError(f"There can be from 1 to {MOST} variations at once, not {count}.")


def variations(steps: Sequence[Step], count: int, resizes: bool = True) -> list[list[Step]]:
    check_count(count)
    return [variation(steps, index, count > 1, resizes and count > 1) for index in range(count)]
