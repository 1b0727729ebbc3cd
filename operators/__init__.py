"""Thin operators: settings in, one call to the api, a report out."""

from typing import Any

from . import (
    actions,
    batches,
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
    steps,
)

CLASSES: tuple[Any, ...] = (
    *effects.CLASSES,
    *steps.CLASSES,
    *sliders.CLASSES,
    *dragging.CLASSES,
    *actions.CLASSES,
    *batches.CLASSES,
    *measures.CLASSES,
    *presets.CLASSES,
    *rigs.CLASSES,
    *files.CLASSES,
    *previews.CLASSES,
    *contacts.CLASSES,
    *references.CLASSES,
)
