"""One recipe as several, each done by another person."""

from collections.abc import Sequence

from ..errors import UsageError
from ..settings import describe
from .step import Step

MOST = 1000


def _reseeded(step: Step, by: int) -> Step:
    if not step.effect.varies:
        return step
    _, last_seed = describe(step.effect.settings)["seed"].limits
    return Step.of(step.effect.name, step.values() | {"seed": (step.settings.seed + by) % int(last_seed + 1)})


def variations(steps: Sequence[Step], count: int) -> list[list[Step]]:
    """The seed of `vary` counts up from its own. A recipe without that step gets it at its end."""
    if not 1 <= count <= MOST:
        raise UsageError(f"There can be from 1 to {MOST} variations at once, not {count}.")
    if not any(step.effect.varies and not step.skipped for step in steps):
        steps = [*steps, Step.of("vary", {})]
    return [[_reseeded(step, index) for step in steps] for index in range(count)]
