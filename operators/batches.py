"""Long jobs, done a piece at a time so that progress shows and Esc can stop them between pieces."""

import os
import time
from collections.abc import Generator, Iterable
from contextlib import closing
from pathlib import Path
from typing import Any, TypeAlias

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Event, OperatorFileListElement

from ..api.applying import apply_action_by_action
from ..batch import opening, planning
from ..batch.tasks import Input, Outcome, Task
from ..bridge.data import current
from ..bridge.history import stepped
from ..bridge.io import references
from ..bridge.preview import video
from ..bridge.rig import characters, nla
from ..core.anatomy.recognition import Corrections
from ..core.errors import MotionError
from ..core.formats.files import check_readable
from ..core.formats.source import Source
from ..core.notes import Note, texts
from ..core.recipes import presets
from ..core.study import building, design, tally
from . import presets as library
from . import status
from .base import HIDDEN, MOTION_FILES, Base, animation_only_option, events_option, fps_option, typed

Pieces: TypeAlias = Generator[tuple[int, int], None, None]  # how many are done, of how many
_SCRIPT_PAUSE = 0.005  # seconds between pieces, so that waiting for other processes takes no core
_TIMER_STEP = 0.03  # seconds between pieces in a window
_DEFAULT_PROCESSES = min(os.cpu_count() or 1, 4)


class Stepwise(Base):
    """In a window it runs on a timer; from a script it runs to its end."""

    notes: Any

    def pieces(self) -> Pieces:
        raise NotImplementedError

    def run(self, context: Context) -> Iterable[str]:
        self.notes = []
        for _ in self.pieces():
            time.sleep(_SCRIPT_PAUSE)
        return list(self.notes)

    def execute(self, context: Context) -> set[Any]:
        if bpy.app.background or not getattr(self, "_clicked", False):
            return super().execute(context)
        self.notes = []
        self._pieces = self.pieces()
        self._done = 0
        self._timer = current.window_manager().event_timer_add(_TIMER_STEP, window=context.window)
        current.window_manager().modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        if hasattr(self, "_pieces"):
            self._pieces.close()
            current.window_manager().event_timer_remove(self._timer)
            status.show_progress(None)

    def modal(self, context: Context, event: Event) -> set[Any]:
        try:
            if event.type == "TIMER":
                self._done, total = next(self._pieces)
                status.show_progress((self._done, total))
            if event.type.startswith("TIMER"):
                return {"PASS_THROUGH"}
            if event.type != "ESC":  # clicks and keys would change the scene under the job
                return {"RUNNING_MODAL"}
            self.notes.append(f"Stopped after {self._done}. Those are whole, and the rest untouched.")
        except StopIteration:
            pass
        except BaseException as error:
            self.cancel(context)
            if not isinstance(error, MotionError):
                raise
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        self.cancel(context)
        return self.finish(self.notes)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self._clicked = True
        return self.choose_file()


class _WithPreset(Stepwise):
    name: StringProperty(
        name="Preset", description="The preset to apply", search=library.search, search_options={"SORT"}
    )
    amount: FloatProperty(name="Amount", description="How much of the preset", default=1, soft_min=0, soft_max=2)


class MOTION_STYLE_OT_apply_to_actions(_WithPreset):
    """Apply this action's steps, or a preset, to many actions of this character, which is resized once"""

    bl_idname = "motion_style.apply_to_actions"
    bl_label = "Apply to Actions"
    bl_options = {"UNDO"}
    requires = nla.require_changeable

    actions: StringProperty(name="Actions", description="Which, by name. * stands for anything", default="*")
    source: EnumProperty(
        name="Apply",
        description="What the actions get",
        items=[
            ("STEPS", "This Action's Steps", "In the place of any that they have of the same kinds"),
            ("PRESET", "A Preset", "After any steps that they have"),
        ],
        default="PRESET",
        options={"SKIP_SAVE"},
    )

    def draw(self, context: Context) -> None:
        self.layout.row().prop(self, "source", expand=True)
        column = self.layout.column()
        column.use_property_split = True
        column.use_property_decorate = False
        for name in ("actions",) if self.source == "STEPS" else ("name", "amount", "actions"):
            column.prop(self, name)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self._clicked = True
        asked = self.properties.is_property_set("source") or self.properties.is_property_set("name", ghost=False)
        if not asked and stepped.has_steps(nla.track_in_hand(characters.require_rig())):
            self.source = "STEPS"
        self.name = self.name or "Child"
        return set(current.window_manager().invoke_props_dialog(self, confirm_text="Apply"))

    def pieces(self) -> Pieces:
        refusals: list[Note] = []
        total = 0
        name = self.name if self.source == "PRESET" else ""
        with closing(apply_action_by_action(name, actions=self.actions, amount=typed(self.amount))) as running:
            for done, total, refusal, remarks in running:
                refusals += refusal
                self.notes += texts([*remarks, *refusal])
                yield done, total
        self.notes.insert(0, f"Applied {name or 'the steps'} to {total - len(refusals)} of {total} actions.")


class MOTION_STYLE_OT_apply_to_files(_WithPreset):
    """Apply a preset to the selected files, or to the whole folder, and write the results with a summary"""

    bl_idname = "motion_style.apply_to_files"
    bl_label = "Apply to Files"
    bl_options = set()

    directory: StringProperty(subtype="DIR_PATH", options=HIDDEN)
    files: CollectionProperty(type=OperatorFileListElement, options=HIDDEN)
    filter_glob: StringProperty(default=MOTION_FILES, options=HIDDEN)
    output: StringProperty(
        name="Results", description="Their folder, inside this one or as a whole path", default="results"
    )
    format: EnumProperty(
        name="Format",
        description="The type of the results",
        items=[
            ("SAME", "As Input", "Each input's own type"),
            *((kind.upper(), kind.upper(), f"A .{kind} file") for kind in ("bvh", "glb", "fbx")),
        ],
    )
    character: StringProperty(
        name="Character",
        description="A file whose body and size every result gets, in this folder or as a whole path",
        options={"SKIP_SAVE"},
    )
    animation_only: animation_only_option()
    fps: fps_option()
    events: events_option()
    skip_existing: BoolProperty(name="Skip Existing", description="Leave results that are there already", default=True)
    processes: IntProperty(name="Processes", description="How many work at once", default=_DEFAULT_PROCESSES, min=1)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self.name = self.name or "Child"
        return super().invoke(context, event)

    def pieces(self) -> Pieces:
        folder = Path(bpy.path.abspath(self.directory))
        out = folder / bpy.path.abspath(self.output)
        summary = out / "summary.csv"
        tasks = self._tasks(folder, out, summary)
        outcomes: list[Outcome] = []
        # Always in other processes: opening a file here would close the artist's.
        with closing(planning.run(tasks, self.processes, summary, self.events)) as running:
            for ended in running:
                if ended:
                    _, outcome = ended
                    outcomes.append(outcome)
                yield len(outcomes), len(tasks)
        errors = [outcome.error for outcome in outcomes if outcome.error]
        kept = sum(outcome.skipped for outcome in outcomes)
        written = len(tasks) - len(errors) - kept
        self.notes.append(f"Wrote {written} of {len(tasks)} files, and {summary.name}, to '{out.name}'.")
        if kept:
            self.notes.append(f"{kept} were there already.")
        self.notes += errors

    def _tasks(self, folder: Path, out: Path, summary: Path) -> list[Task]:
        preset = presets.find(self.name)
        steps = tuple(preset.by_amount(typed(self.amount)))
        chosen = [folder / item.name for item in self.files if item.name] or [folder]
        ending = None if self.format == "SAME" else self.format
        also_read = [preset.path, *opening.reference_files(steps)]
        wishes = {"animation_only": self.animation_only, "fps": typed(self.fps) or None, "events": self.events}
        if self.character:
            check_readable(hero := folder / bpy.path.abspath(self.character))
            also_read.append(hero)
            wishes["character"] = str(hero)
        targets = planning.plan(chosen, out, ending, also_read, summary, events=self.events)
        return [
            Task(Input(path, Corrections()), steps, target, self.skip_existing, measure=True, **wishes)
            for path, (target,) in targets.items()
        ]


class MOTION_STYLE_OT_build_stimuli(Stepwise):
    """Build a study's point-light videos, tables and trial lists from its TOML file"""

    bl_idname = "motion_style.build_stimuli"
    bl_label = "Build Stimuli"
    bl_options = set()

    filepath: StringProperty(subtype="FILE_PATH", options=HIDDEN)
    filter_glob: StringProperty(default="*.toml", options=HIDDEN)
    output: StringProperty(
        name="Results", description="Their folder, beside the study or as a whole path", default="stimuli"
    )

    def pieces(self) -> Pieces:
        path = Path(bpy.path.abspath(self.filepath))
        study = design.read_study(path)
        out = path.parent / bpy.path.abspath(self.output)
        made = building.build(study, out, lambda name: Source(references.load(name)), video.encode, video.PROGRAMS)
        for done, notes in enumerate(made, 1):
            self.notes += texts(notes)
            yield done, len(study.stimuli)
        self.notes.insert(0, f"Wrote the study to '{self.output}'.")


class MOTION_STYLE_OT_tally(Base):
    """Count a study's responses, and write the table beside them"""

    bl_idname = "motion_style.tally"
    bl_label = "Tally Responses"
    bl_options = set()

    filepath: StringProperty(subtype="FILE_PATH", options=HIDDEN)
    filter_glob: StringProperty(default="*.csv;*.tsv", options=HIDDEN)
    study: StringProperty(
        name="Study", description="Its folder, beside the responses or as a whole path", default="stimuli"
    )

    def invoke(self, context: Context, event: Event) -> set[Any]:
        return self.choose_file()

    def run(self, context: Context) -> Iterable[str]:
        path = Path(bpy.path.abspath(self.filepath))
        table = path.parent / f"{path.stem}_tally.csv"
        found = tally.tally([path], path.parent / bpy.path.abspath(self.study), table)
        done = f"Wrote {table.name}: {found['viewers']} viewer(s), and {len(found['left_out'])} left out."
        return [done, *found["notes"]]


CLASSES = (
    MOTION_STYLE_OT_apply_to_actions,
    MOTION_STYLE_OT_apply_to_files,
    MOTION_STYLE_OT_build_stimuli,
    MOTION_STYLE_OT_tally,
)
