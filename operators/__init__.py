"""Thin operators: settings in, one call to the api, a report out."""

from . import contacts, effects, files, measures, presets, previews, references, rigs, steps

CLASSES = (
    *effects.CLASSES,
    *steps.CLASSES,
    *measures.CLASSES,
    *presets.CLASSES,
    *rigs.CLASSES,
    *files.CLASSES,
    *previews.CLASSES,
    *contacts.CLASSES,
    *references.CLASSES,
)
