"""Thin operators: settings in, one call to the api, a report out."""

from typing import Any

from . import (
    actions,
    clip_steps,
    contacts,
    dragging,
    effects,
    files,
    measures,
    presets,
    previews,
    references,
    rigs,
    sliders,
    staging,
    steps,
)
from .jobs import batches, studies

CLASSES: tuple[Any, ...] = (
    *effects.CLASSES,
    *staging.CLASSES,
    *clip_steps.CLASSES,
    *steps.CLASSES,
    *sliders.CLASSES,
    *dragging.CLASSES,
    *actions.CLASSES,
    *batches.CLASSES,
    *studies.CLASSES,
    *measures.CLASSES,
    *presets.CLASSES,
    *rigs.CLASSES,
    *files.CLASSES,
    *previews.CLASSES,
    *contacts.CLASSES,
    *references.CLASSES,
)
