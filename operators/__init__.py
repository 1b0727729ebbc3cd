"""Thin operators: settings in, one call to the api, a report out."""

from typing import Any

from . import batches, contacts, effects, files, measures, presets, previews, references, rigs, steps

CLASSES: tuple[Any, ...] = (
    *effects.CLASSES,
    *steps.CLASSES,
    *batches.CLASSES,
    *measures.CLASSES,
    *presets.CLASSES,
    *rigs.CLASSES,
    *files.CLASSES,
    *previews.CLASSES,
    *contacts.CLASSES,
    *references.CLASSES,
)
