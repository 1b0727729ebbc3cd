"""Building a perception study, and counting its answers."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import bpy
from bpy.props import CollectionProperty, EnumProperty, StringProperty
from bpy.types import Context, Event, OperatorFileListElement

from ...bridge.io import references
from ...bridge.preview import video
from ...core.errors import MotionError
from ...core.formats.source import Source
from ...core.study import building, design, experiment
from ...core.study.counting import tally
from ..base import HIDDEN, Base
from .stepwise import Pieces, Stepwise


def _folder_of(filepath: str) -> Path:
    """The file browser's folder, whether or not a file was chosen in it."""
    if not filepath:
        raise MotionError("No place was given. Choose a file or a folder.")
    path = Path(bpy.path.abspath(filepath))
    return path if path.is_dir() or filepath.endswith(("/", "\\")) else path.parent


class MOTION_STYLE_OT_build_stimuli(Stepwise):
    """Build a study's point-light videos, its experiment for a browser, and its tables"""

    bl_idname = "motion_style.build_stimuli"
    bl_label = "Build Stimuli"
    bl_options = set()

    filepath: StringProperty(subtype="FILE_PATH", options=HIDDEN)
    filter_glob: StringProperty(default="*.toml", options=HIDDEN)
    study: EnumProperty(
        name="Study",
        description="Which study to build",
        items=[
            ("FILE", "The Chosen File", "A study of your own, in a TOML file"),
            ("MOODS", "Which Mood Is This?", "Five presets on the sample character. It needs no files"),
            ("DONG", "Child or Adult?", "Dong et al. 2017, with Make Child added. It needs the Kinder-Gator takes"),
        ],
        options={"SKIP_SAVE"},
    )
    clips: StringProperty(
        name="Clips",
        description="Their folder, if it is not the one that the study names. For a shipped study, this one if empty",
        options={"SKIP_SAVE"},
    )
    output: StringProperty(
        name="Results", description="Their folder, beside the study or as a whole path", default="stimuli"
    )

    def pieces(self) -> Pieces:
        folder = _folder_of(self.filepath)
        clips = folder / bpy.path.abspath(self.clips)
        if self.study != "FILE":
            study = design.read_study(design.SHIPPED[self.study.lower()], clips)
        elif (path := Path(bpy.path.abspath(self.filepath))).is_dir():
            raise MotionError("No study was chosen. Click a TOML file, or set Study to one that is shipped.")
        else:
            study = design.read_study(path, clips if self.clips else None)
        out = folder / bpy.path.abspath(self.output)
        made = building.build(study, out, lambda name: Source(references.load(name)), video.encode, video.PROGRAMS)
        for done, notes in enumerate(made, 1):
            self.notes += notes
            yield done, len(study.stimuli)
        self.notes.insert(
            0, f"Wrote the study to '{self.output}'. To run it, open {experiment.FOLDER}/index.html there."
        )


class MOTION_STYLE_OT_tally(Base):
    """Count the selected responses, or the whole folder's, and write tables and plots beside them"""

    bl_idname = "motion_style.tally"
    bl_label = "Tally Responses"
    bl_options = set()

    filepath: StringProperty(subtype="FILE_PATH", options=HIDDEN)
    files: CollectionProperty(type=OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"})
    filter_glob: StringProperty(default="*.csv;*.tsv", options=HIDDEN)
    study: StringProperty(
        name="Study", description="Its folder, beside the responses or as a whole path", default="stimuli"
    )

    def invoke(self, context: Context, event: Event) -> set[Any]:
        return self.choose_file()

    def run(self, context: Context) -> Iterable[str]:
        folder = _folder_of(self.filepath)
        paths = [folder / item.name for item in self.files if item.name] or [Path(bpy.path.abspath(self.filepath))]
        is_one_file = len(paths) == 1 and not paths[0].is_dir()
        table = folder / (f"{paths[0].stem}_tally.csv" if is_one_file else "tally.csv")
        found = tally.tally(paths, folder / bpy.path.abspath(self.study), table)
        viewers = f"{found['viewers']} viewer(s), and {len(found['left_out'])} left out"
        return [f"Wrote {table.name}, with each question's table and plot: {viewers}.", *found["notes"]]


CLASSES = (MOTION_STYLE_OT_build_stimuli, MOTION_STYLE_OT_tally)
