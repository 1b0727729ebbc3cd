"""The user's presets."""

from pathlib import Path

from bpy.types import Object

from ..bridge.edit.live import adjusting
from ..bridge.io import references
from ..bridge.rig import characters
from ..core.recipes import learning, presets


def preset_names() -> list[str]:
    return [preset.name for preset in presets.library()[0]]


def save_preset(name: str, rig: Object | None = None, *, replace: bool = False) -> Path:
    """Save the steps applied to the active action, apart from its hand edits."""
    general = [step for step in adjusting.steps_now(characters.require_rig(rig)) if not step.effect.as_keyed]
    return presets.save(name, general, replace=replace)


def save_style(name: str, neutral: learning.Clips, styled: learning.Clips, *, replace: bool = False) -> Path:
    """Save the difference between two clips, lists of clips or folders, as a preset that needs none of them."""
    return learning.save_style(name, neutral, styled, references.load, replace)


def save_profile(name: str, rig: Object | None = None, *, replace: bool = False) -> Path:
    """Save how the active action gestures, as a preset that makes other clips gesture like it."""
    return presets.save(
        name, learning.profile_steps(references.played_by(characters.require_rig(rig))), replace=replace
    )
