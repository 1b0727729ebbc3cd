"""Running steps in memory. Files and Blender both come through here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile

from .. import interruption
from ..clip import timing
from ..clip.anchors import Surroundings
from ..clip.collision_shape import FittedShapes
from ..clip.edit import Edit, as_written
from ..clip.motion import Motion, cached, clear_caches
from ..clip.pins import Pin
from ..clip.timeline import Timeline
from ..effects import drafts
from ..formats import files, scenery_files
from ..formats.source import Source
from . import root_adding, staged
from .memory import Memory
from .rescaling import Rescale, RescaledSurroundings, ratio
from .run import Run, Staging
from .shared_proportions import proportions_after
from .step import Step

_DRAFT_RATE = 12  # samples a second
_FEWEST_THINNED = 60  # samples


@cached
def _thinned(motion: Motion) -> Motion | None:
    """None if it has few samples already. Each draft gets the same clip, and so what is known of it."""
    samples = max(round(motion.duration * _DRAFT_RATE), _FEWEST_THINNED)
    if 1.5 * samples >= len(motion):
        return None
    thinned = timing.at_rate(motion, samples / motion.duration)
    drafts.carry_detections(motion, thinned)
    return thinned


def references_of(steps: Sequence[Step]) -> list[str]:
    """The names of the clips that `run` must be given."""
    return list(dict.fromkeys(name for step in steps if not step.skipped for name in step.references()))


def run(
    steps: Sequence[Step],
    source: Motion,
    references: Mapping[str, Motion],
    memory: Memory | None = None,
    pins: tuple[Pin, ...] = (),
    surroundings: Surroundings | None = None,
    earlier: Timeline = (),
    drafted_from: int | None = None,
    thinned: bool = False,
    earlier_steps: Sequence[Step] = (),
    so_far: Run | None = None,
) -> Run:
    """`pins` are those that the source has already, and `earlier` is the timeline of the steps that made it.

    The goals of those `earlier_steps` still hold. A step that has no scenery yet reads it from files.
    Pins find their anchors in `surroundings`, or in the references.
    From the step `drafted_from` on, a preview will do, which may be `thinned` to fewer samples.
    `so_far` is the run of the first steps, or of all, if another process has made that.
    """
    staging = staged.left_by(earlier_steps, earlier, source)
    if earlier and (staging.goals or any(step.looks_back for step in steps)):
        memory = None
    steps = [step if step.scenery else step.with_scenery(scenery_files.read) for step in steps]
    done = so_far or replace(Run.start(source, pins), staging=staging)
    if memory and so_far:
        memory.keep(so_far, references)
    while len(done.steps) < len(steps):
        index = len(done.steps)
        step = steps[index].following((*earlier, *done.timeline))
        interruption.report(interruption.Progress(step.label, index, len(steps)), done)
        settled = takewhile(lambda later: later.set_on is None, steps[index + 1 :])
        if memory and (kept := memory.longest_start([*done.steps, step, *settled], source, references, pins, index)):
            done = kept
            continue
        draft = drafted_from is not None and index >= drafted_from
        finds_cycles = step.effect.loops or step.effect.stages or done.staging.goals  # it would find others
        if thinned and draft and step.effect.needs == "pose" and not finds_cycles:
            done = replace(done, edit=replace(done.edit, motion=_thinned(done.motion) or done.motion))
        if step.skipped:
            done = done.without(step)
        else:
            done = done.then(
                step, *_run_as_made(step, done, references, surroundings, (*earlier, *done.timeline), draft)
            )
        anchor_may_move = not all(pin.in_world for pin in (*pins, *done.pins))  # before the run is next asked for
        if draft or anchor_may_move:
            memory = None
        if memory:
            memory.keep(done, references)
    return done


def _with_shapes(motion: Motion, fitted_shapes: FittedShapes | None) -> Motion:
    return replace(motion, skeleton=replace(motion.skeleton, fitted_shapes=fitted_shapes))


def _shapes_as_made(step: Step, present: FittedShapes | None) -> FittedShapes | None:
    """The shapes that the step was made with, on the joints that hold those parts now."""
    made = step.provenance.fitted_shapes
    if not (made and present):
        return present
    shapes = {shape.name: shape for shape in made.shapes}
    on_joints = (replace(shapes.get(shape.name, shape), joint=shape.joint) for shape in present.shapes)
    return replace(made, shapes=tuple(on_joints))


def _run_as_made(
    step: Step,
    done: Run,
    references: Mapping[str, Motion],
    surroundings: Surroundings | None,
    timeline: Timeline,
    draft: bool,
) -> tuple[Edit, Staging]:
    """The step sees the clips that it read, and the rate, object scale and collision shapes that it was made with."""
    made, motion = step.provenance, done.motion
    references = {**references, **{name: references[k] for name, k in step.reference_keys().items() if k in references}}
    then = Rescale(ratio(made.frame_time, motion.frame_time), ratio(made.rig_scale, done.source.setup.rig_scale))
    fitted_shapes = _shapes_as_made(step, motion.skeleton.fitted_shapes)
    if then == Rescale() and fitted_shapes == motion.skeleton.fitted_shapes:
        return staged.run_step(step, done, references, surroundings, timeline, draft)
    shown = then.edit(replace(done.edit, motion=_with_shapes(motion, fitted_shapes)))
    staging = done.staging.each(
        lambda clip: then.motion(_with_shapes(clip, fitted_shapes)), then.time_map(done.staging.time_map)
    )
    edit, staging = staged.run_step(
        then.step(step),
        replace(done, source=then.motion(done.source), edit=shown, staging=staging),
        references,
        surroundings and RescaledSurroundings(surroundings, then),
        [then.timing(timing) for timing in timeline],
        draft,
    )

    def as_now(clip: Motion) -> Motion:
        return _with_shapes(then.inverse().motion(clip), motion.skeleton.fitted_shapes)

    back = replace(then.inverse().edit(edit), motion=motion if edit.motion is shown.motion else as_now(edit.motion))
    return back, staging.each(as_now, then.inverse().time_map(staging.time_map))


def run_on_file(
    source: Source,
    steps: Sequence[Step],
    load: Callable[[str], Source] = files.read_reference,
    measured_on: Motion | None = None,
) -> Source:
    return run_on_file_timed(source, steps, load, measured_on)[0]


def run_on_file_timed(
    source: Source, steps: Sequence[Step], load: Callable[[str], Source], measured_on: Motion | None
) -> tuple[Source, timing.TimeMap | None]:
    """The result has the rate of the input, and the notes of both reading and steps. It comes with its time map.

    Its size and build are those that the steps give the character that it is put on, or else the clip `measured_on`.
    """
    references = {name: load(name) for name in references_of(steps)}
    if characters := references_of([step for step in steps if step.retargets]):
        # A result is written the way that its skeleton was.
        written_as = references[characters[-1]] = root_adding.to_source(
            replace(references[characters[-1]], notes=()), steps
        )
        measured_on = written_as.motion
    else:
        written_as = source = root_adding.to_source(source, steps)
    done = run(steps, source.motion, {name: reference.motion for name, reference in references.items()})
    body = measured_on and proportions_after(steps, measured_on)
    clear_caches(done.motion)
    result = timing.at_rate(body.fitted(done.edit) if body else done.motion, source.motion.rate)
    time_map = as_written(done.edit, result)
    done = replace(done, edit=Edit(result))  # lets go of the clip at the steps' own rate
    notes = tuple(dict.fromkeys([*source.notes, *written_as.notes, *done.notes()]))
    return replace(written_as, motion=result, notes=notes), time_map


def run_alone(step: Step, motion: Motion, references: Mapping[str, Motion]) -> Edit:
    """One step, on a clip without pins."""
    done = replace(Run.start(motion), edit=Edit(motion))
    return staged.run_step(step.with_scenery(scenery_files.read), done, references, None, (), False)[0]
