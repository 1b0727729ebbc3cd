"""Steps that carry what was measured on clips, so that they work later without them."""

from dataclasses import astuple
from pathlib import Path

from ..analysis.expressivity import measure
from ..analysis.gesture import habits
from ..clip.motion import Motion
from ..effects.style.learnt.learning import learn
from ..effects.style.learnt.model import Style
from ..notes import texts
from . import presets
from .step import Step


def profile_steps(model: Motion) -> list[Step]:
    measures = astuple(measure(model)) + astuple(habits.measure(model))
    return [Step.of("clone_expressivity", {"profile": [round(value, 5) for value in measures]})]


def _as_steps(style: Style) -> list[Step]:
    return [Step.of("apply_style", {"style": style.packed()})]


def style_steps(neutral: Motion, styled: Motion) -> list[Step]:
    style, _ = learn(neutral, styled)
    return _as_steps(style)


def save_style(name: str, neutral: Motion, styled: Motion, replace: bool) -> Path:
    """What could not be learnt is said in the preset's description."""
    style, notes = learn(neutral, styled)
    return presets.save(name, _as_steps(style), " ".join(texts(notes)), replace)
