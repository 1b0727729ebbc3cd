"""Writing a task's result in the format that it asks for. Blender is loaded only to change the format."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.formats import asset_files, files
from ..core.formats.assets import rigs
from ..core.formats.assets.character import Character
from ..core.formats.source import Source
from ..core.notes import texts
from . import quiet
from .tasks import Task

if TYPE_CHECKING:
    from bpy.types import Object


def of_rig(rig: "Object", task: Task, every_action: bool = False) -> list[str]:
    """Returns notes, as the others do."""
    from ..bridge.io import exporting

    options = exporting.Options(every_action, task.animation_only, task.fps)
    return texts(exporting.export_file(rig, task.output.absolute(), options))


def of_source(source: Source, task: Task) -> list[str]:
    if files.kind(task.output) in files.WRITERS:
        return texts(files.write(task.output, source))
    with quiet.blender():
        from . import headless

        return of_rig(headless.open_source(source, task.given.path.stem, task.given.known), task)


def of_asset(character: Character, task: Task, rate: float) -> list[str]:
    """`rate` is that of its clips."""
    asset = character.asset
    if asset_files.family(task.output) == asset_files.family(asset.path):
        notes = asset.remove_meshes() if task.animation_only else []
        asset.save(task.output)
        return texts(notes)
    with tempfile.TemporaryDirectory() as folder, quiet.blender():
        from . import headless

        asset.save(changed := Path(folder, "changed" + asset.path.suffix))
        names = rigs.unique(clip.name for clip in asset.clips)
        return texts(headless.convert(changed, task.output.absolute(), names, rate, task.animation_only))
