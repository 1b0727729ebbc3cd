"""Thin operators: settings in, one call to the api, a report out."""

from . import contacts, effects, files, previews, references, rigs, steps

CLASSES = (
    *effects.CLASSES,
    *steps.CLASSES,
    *rigs.CLASSES,
    *files.CLASSES,
    *previews.CLASSES,
    *contacts.CLASSES,
    *references.CLASSES,
)
