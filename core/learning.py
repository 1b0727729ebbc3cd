"""Steps that carry what was measured on clips, so that they work later without them."""

from dataclasses import astuple

from .analysis.expressivity import measure
from .motion import Motion
from .recipe import Step


def profile_steps(model: Motion) -> list[Step]:
    return [Step.of("clone_expressivity", {"profile": [round(value, 5) for value in astuple(measure(model))]})]
