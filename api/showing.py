"""Showing a character in other ways."""

from contextlib import nullcontext

from bpy.types import Object

from ..bridge.preview import previews, rendering, shown
from ..bridge.rig import characters, flattening, nla
from ..core.display.figures import LOOKS
from .common import FilePath, choice, full_path


def preview(look: str = "manikin", rig: Object | None = None) -> None:
    """Show the character as a "manikin", as "points", or as itself again ("none")."""
    rig, look = characters.require_rig(rig), choice("look", look, [*LOOKS, "none"])
    with flattening.mix_as_action(rig):
        previews.show(rig, look)


def compare(show: bool = True, rig: Object | None = None) -> Object | None:
    """Stand the original beside the result and return its rig, or take it away."""
    rig = characters.require_rig(rig)
    with nla.strip_as_action(rig):
        original = previews.compare(rig, show)
    previews.update(rig)
    return original


def trails(show: bool = True, rig: Object | None = None) -> None:
    """Draw the paths of hands, feet and head, coloured by speed, or take them away."""
    rig = characters.require_rig(rig)
    with flattening.mix_as_action(rig) if show else nullcontext():
        previews.show_trails(rig, show)


def forces(show: bool = True, rig: Object | None = None) -> None:
    """Draw the centre of mass and the ground force, or take them away."""
    rig = characters.require_rig(rig)
    with flattening.mix_as_action(rig) if show else nullcontext():
        previews.show_forces(rig, show)


def render(
    filepath: FilePath,
    rig: Object | None = None,
    *,
    look: str = "manikin",
    size: tuple[int, int] = (960, 540),
    time: float | None = None,
    trails: bool = False,
) -> None:
    """Render the character, with its original if Compare is on, to a video, a picture or numbered frames."""
    rig = characters.require_rig(rig)
    rigs = [found for found in (rig, shown.original_beside(rig)) if found]
    with flattening.mix_as_action(rig):
        rendering.render(rigs, full_path(filepath), choice("look", look, [*LOOKS, "skin"]), size, time, trails)
