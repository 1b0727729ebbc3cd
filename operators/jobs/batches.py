"""Applying steps or a preset to many actions or files."""

import os
from contextlib import closing
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Event, OperatorFileListElement

from ...api.applying import apply_action_by_action
from ...batch import opening, planning
from ...batch.tasks import Input, Outcome, Task, with_own_events
from ...bridge.data import current
from ...bridge.history import stepped
from ...bridge.rig import characters, nla
from ...core.anatomy.recognition import Corrections
from ...core.errors import MotionError
from ...core.formats.files import check_readable
from ...core.notes import Note
from ...core.recipes import presets
from ...core.recipes import recipe as recipes
from ...core.recipes.rules import PATTERNS
from .. import presets as library
from ..base import HIDDEN, MOTION_FILES, animation_only_option, events_option, fps_option, typed
from .stepwise import Pieces, Stepwise

_DEFAULT_PROCESSES = min(os.cpu_count() or 1, 4)
_SEVERAL = "* stands for anything, and commas separate names"


class _WithPreset(Stepwise):
    name: StringProperty(
        name="Preset", description="The preset to apply", search=library.search, search_options={"SORT"}
    )
    amount: FloatProperty(name="Amount", description="How much of the preset", default=1, soft_min=0, soft_max=2)
    skip: StringProperty(name="Skip", description=f"Clips to leave as they are. {_SEVERAL}", options={"SKIP_SAVE"})
    additive: StringProperty(
        name="Additive", description=f"Clips that keep their deltas. {_SEVERAL}", options={"SKIP_SAVE"}
    )
    recipe: StringProperty(
        name="Recipe",
        description="A JSON recipe to apply in the place of the preset. Its rules can give some clips other settings",
        options={"SKIP_SAVE"},
    )


class MOTION_STYLE_OT_apply_to_actions(_WithPreset):
    """Apply this action's steps, or a preset, to many actions of this character, which is resized once"""

    bl_idname = "motion_style.apply_to_actions"
    bl_label = "Apply to Actions"
    bl_options = {"UNDO"}
    requires = nla.require_changeable

    actions: StringProperty(name="Actions", description=f"Which, by name. {_SEVERAL}", default="*")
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
        for name in (*(() if self.source == "STEPS" else ("name", "amount", "recipe")), "actions", "skip", "additive"):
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
        recipe = self.recipe if self.source == "PRESET" else ""
        name = self.name if self.source == "PRESET" and not recipe else ""
        which = {"actions": self.actions, "skip": self.skip, "additive": self.additive}
        with closing(apply_action_by_action(name, amount=typed(self.amount), recipe=recipe, **which)) as running:
            for done, total, refusal, remarks in running:
                refusals += refusal
                self.notes += [*remarks, *refusal]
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
    one_file: BoolProperty(
        name="One File", description="Put all clips into one copy of the character's file", options={"SKIP_SAVE"}
    )
    review: BoolProperty(name="Review Page", description="Write review.html, which plays each result beside its source")
    animation_only: animation_only_option()
    fps: fps_option()
    events: events_option()
    skip_existing: BoolProperty(
        name="Skip Existing", description="Keep the results that the same input and steps have given", default=True
    )
    overwrite: BoolProperty(
        name="Overwrite",
        description="Also replace files in the folder that no batch wrote, or that were changed since",
        options={"SKIP_SAVE"},
    )
    processes: IntProperty(name="Processes", description="How many work at once", default=_DEFAULT_PROCESSES, min=1)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self.name = self.name or "Child"
        return super().invoke(context, event)

    def pieces(self) -> Pieces:
        folder = Path(bpy.path.abspath(self.directory))
        out = folder / bpy.path.abspath(self.output)
        summary = out / "summary.csv"
        review = out / "review.html" if self.review else None
        tasks = self._tasks(folder, out, summary, review)
        outcomes: list[Outcome] = []
        # Always in other processes: opening a file here would close the artist's.
        with closing(planning.run(tasks, self.processes, summary, self.events, review)) as running:
            for ended in running:
                if isinstance(ended, str):
                    self.notes.append(ended)
                elif ended:
                    _, outcome = ended
                    outcomes.append(outcome)
                yield len(outcomes), len(tasks)
        errors = [outcome.error for outcome in outcomes if outcome.error]
        kept = sum(outcome.skipped for outcome in outcomes)
        written = len(tasks) - len(errors) - kept
        self.notes.insert(0, f"Wrote {written} of {len(tasks)} files, and {summary.name}, to '{out.name}'.")
        if kept:
            self.notes.append(f"{kept} were there already.")
        self.notes += map(Note.warning, errors)

    def _recipe(self, folder: Path) -> tuple[recipes.Recipe, Path]:
        if self.recipe:
            path = folder / bpy.path.abspath(self.recipe)
            return recipes.read(path, presets.steps_of), path
        preset = presets.find(self.name)
        return recipes.Recipe(preset.by_amount(typed(self.amount))), preset.path

    def _tasks(self, folder: Path, out: Path, summary: Path, review: Path | None) -> list[Task]:
        recipe, path = self._recipe(folder)
        chosen = planning.inputs_in([folder / item.name for item in self.files if item.name] or [folder], summary)
        skip, additive = (PATTERNS.parse(text) for text in (self.skip, self.additive))
        rules = (*recipe.rules, *opening.sparing(skip, additive, [Input(own, Corrections()) for own in chosen]))
        ending = None if self.format == "SAME" else self.format
        also_read = [path, *opening.reference_files(recipe.steps)]
        wishes = {"animation_only": self.animation_only, "fps": typed(self.fps) or None, "events": self.events}
        wishes |= {"recorded": True, "overwrite": self.overwrite, "rules": rules}
        if self.character:
            check_readable(hero := folder / bpy.path.abspath(self.character))
            also_read.append(hero)
            wishes["character"] = str(hero)
        if self.one_file:
            if not self.character:
                raise MotionError("One File puts the clips on a character. Fill in Character.")
            first, *gathered = [own for own in chosen if own != hero] or chosen
            chosen, out = [first], out / (hero.stem + (f".{ending.lower()}" if ending else hero.suffix))
            also_read += gathered
            wishes["gathered"] = [str(own) for own in gathered]
        targets = planning.plan(chosen, out, ending, also_read, summary, events=self.events, review=review)
        steps = tuple(recipe.steps)
        return [
            with_own_events(Task(Input(path, Corrections()), steps, target, self.skip_existing, measure=True, **wishes))
            for path, (target,) in targets.items()
        ]


CLASSES = (MOTION_STYLE_OT_apply_to_actions, MOTION_STYLE_OT_apply_to_files)
