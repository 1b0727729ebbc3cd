"""Steps that carry what was measured on clips, so that they work later without them."""

from dataclasses import astuple

from ..analysis.expressivity import measure
from ..clip.motion import Motion
from ..effects.style.learnt.learning import learn
from .step import Step


def profile_steps(model: Motion) -> list[Step]:
    return [Step.of("clone_expressivity", {"profile": [round(value, 5) for value in astuple(measure(model))]})]


def style_steps(neutral: Motion, styled: Motion) -> list[Step]:
    return [Step.of("apply_style", {"style": learn(neutral, styled)[0].packed()})]
