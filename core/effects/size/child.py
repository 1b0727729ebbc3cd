"""Making a child of an adult: size and timing, proportions, and manner."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import signals
from ...anatomy import proportions, units
from ...anatomy.bone_names import is_socket
from ...anatomy.hand.props import MOST_RESIZED, props_of
from ...clip.edit import Edit
from ...clip.influence import Influence
from ...clip.motion import Motion
from ...clip.performance import Performance
from ...clip.skeleton import Build
from ...maths.vectors import Array
from ...notes import Kind, Note
from ...settings import describe, setting
from ...solve.constraints import FootLock
from .. import drafts, scope
from ..acting.applying import in_view
from ..acting.child.traits import Coefficients, Manner
from ..acting.model import Style
from ..base import Context
from ..proposal import Proposal
from .dynamic_scaling import MODES, Sizing, in_its_world, scaled

_CHILD_CHARACTER = (0.7, 1.4)  # metres: the heights at which a body of human proportions is a child already
_MANNER_BY_AGE = {2: 1.25, 5: 1.08, 9: 0.92, 13: 0.4, 18: 0}


def _part(name: str) -> float:
    return setting(1.0, limits=(0, 3), usual=(0, 2), advanced=True, tip=describe(Manner)[name].tip)


@dataclass(frozen=True)
class Child:
    """Turn an adult into a child of some age: smaller and quicker, with a child's proportions and manner"""

    age: float = setting(7.0, limits=(2, 17), unit="years", tip="Sets height, proportions and manner")
    sex: str = setting(
        "any",
        tip="Whose median height to take",
        choices={"any": "Between the two", "female": "Girls'", "male": "Boys'"},
    )
    proportions: float = setting(
        1.0, limits=(0, 1), tip="How far the body takes a child's larger head and shorter legs"
    )
    manner: float = setting(
        1.0, limits=(0, 2), usual=(0, 1), tip="How far it moves as children do, with the whole body"
    )
    mode: str = setting("character", label="Change", tip="What to change", choices=MODES)
    sway: float = _part("sway")
    bounce: float = _part("bounce")
    quickness: float = _part("quickness")
    stride: float = _part("stride")
    looseness: float = _part("looseness")
    unevenness: float = _part("unevenness")
    seed: int = setting(
        0, limits=(0, 1_000_000), usual=(0, 100), advanced=True, tip="Another number gives another unevenness"
    )
    amount: float = setting(
        1.0, limits=(0, 1.5), usual=(0, 1), neutral=0, advanced=True, tip="How far to go from the adult, in everything"
    )
    cyclic: str = setting("auto", label="Loop", advanced=True, tip=scope.CYCLIC_TIP, choices=scope.CYCLIC)
    actor_height: float | None = setting(
        None,
        limits=(0.05, 100),
        usual=(0, 2.2),
        unit="m",
        advanced=True,
        tip="Height of the person who was captured, where the rig does not tell it",
    )


def _manner(settings: Child, fitted: Coefficients) -> Manner:
    by_age = float(np.interp(settings.age, list(_MANNER_BY_AGE), list(_MANNER_BY_AGE.values())))
    strength = by_age * settings.manner * settings.amount
    return Manner(
        sway=strength * settings.sway,
        bounce=strength * settings.bounce,
        quickness=strength * settings.quickness,
        stride=strength * settings.stride,
        looseness=strength * settings.looseness,
        unevenness=strength * settings.unevenness,
        seed=settings.seed,
        fitted=fitted,
    )


def _is_child_sized(motion: Motion, settings: Child) -> bool:
    known = motion.setup.unit_name != units.ASSUMED and not settings.actor_height and motion.scaling.size == 1
    shortest, tallest = _CHILD_CHARACTER
    is_small = shortest < motion.skeleton.stature < tallest
    return known and settings.proportions > 0 and is_small


def _sizing(adult: Motion, built: Motion, height: float, settings: Child, resizes: bool) -> Sizing:
    """For the clip on a child's build, which is taller than on the adult's for the same legs."""
    actor = settings.actor_height
    if actor:
        actor = actor * built.skeleton.stature / adult.skeleton.stature
    if settings.amount != 1:
        own_height = adult.skeleton.stature / adult.scaling.size if resizes else units.ASSUMED_HEIGHT
        height *= ((actor or own_height) / height) ** (1 - settings.amount)
    return Sizing(height, factor=None, actor_height=actor, resizes=resizes)


def _has_cartoon_gear(adult: Motion) -> bool:
    """What a stylised character has in its sockets was drawn to fit it. A smaller fist could not hold that."""
    props = props_of(adult)
    return bool(props) and all(is_socket(prop.bone) for prop in props) and not proportions.is_human(adult)


def _with_props_at_their_size(small: Edit) -> Edit:
    scaling = small.motion.scaling
    if small.scale == 1 or not 1 / MOST_RESIZED < small.scale < MOST_RESIZED:
        return small
    return replace(
        small, motion=replace(small.motion, scaling=replace(scaling, props=(scaling.props or 1) / small.scale))
    )


def _is_frozen(motion: Motion) -> bool:
    """A held pose has no manner."""
    clip = motion.performance()
    return not (np.ptp(clip.rotations, axis=0).any() or np.ptp(clip.translations, axis=0).any())


def _in_manner(adult: Motion, small: Edit, settings: Child, fitted: Coefficients, within: scope.Scope) -> Proposal:
    motion = small.motion
    performance = Performance.of(motion, within.cyclic)
    if not settings.manner or _is_frozen(motion):
        return Proposal(performance.clip, performance=performance)
    period = None if performance.seam == "none" else len(performance.clip) - 1

    def work(clip: Motion, _: Array) -> Proposal:
        if within.draft and motion is not adult and signals.has_body(adult) and len(motion) == len(adult):
            drafts.detect_once(adult, clip, small.scale, period)
        return in_view(clip, Style(child=_manner(settings, fitted)), replace(Context.whole(clip), world=within.world))

    proposal = scope.masked(motion, within, work)
    # Their heights stay, or a capture's noise would pull the hips down.
    return replace(proposal, lock=None if within.draft else FootLock(slip_only=True))


def _scope_of_manner(motion: Motion, scaled_clip: Edit, settings: Child, context: Context) -> scope.Scope:
    """An influence fades the manner alone. A body has one size."""
    within = scope.Scope(cyclic=settings.cyclic, world=context.world, draft=context.draft)
    if context.frames.min() == 1:
        return within
    seconds = scaled_clip.time_map(motion.times) if scaled_clip.time_map else motion.times
    return scope.fitted(replace(within, influence=Influence.through(seconds, context.frames).text), scaled_clip.motion)


def child(motion: Motion, settings: Child, context: Context, fitted: Coefficients | None = None) -> Edit:
    if not settings.amount:
        return Edit(motion)
    if settings.proportions or settings.manner:
        motion.skeleton.humanoid("Make Child, unlike Scale,")
    notes = []
    height = proportions.height_at(settings.age, settings.sex)
    resizes = settings.mode != "timing"
    reshapes = resizes and settings.proportions > 0
    if resizes and _is_child_sized(motion, settings):
        own = motion.skeleton.stature
        if not motion.skeleton.has_skin:  # a bare skeleton is the actor's own, and so is its timing
            reshapes = False
            notes.append(
                Note.assumed(f"At {own:.2f} m this is a child's capture already, so it keeps its proportions.")
            )
        elif proportions.is_human(motion):
            resizes, reshapes, height = False, False, own
            notes.append(
                Note.assumed(f"At {own:.2f} m this character is a child already, so only its motion was fitted.")
            )
    if reshapes and motion.skeleton.fixed_build:
        reshapes = False
        notes.append(
            Note.warning(
                "A rig with constraints or from a library keeps its proportions. "
                "Bake to FK Copy gives one that can change."
            )
        )

    fitted = fitted or Coefficients()
    adult = built = motion
    if reshapes:
        adult = proportions.reshaped(motion, Build())
        build = proportions.build_for(adult, settings.age, settings.proportions * settings.amount)
        built = proportions.reshaped(motion, build)
    edit = scaled(built, _sizing(adult, built, height, settings, resizes))
    if context.world == "keep" or (context.world == "auto" and not _has_cartoon_gear(adult)):
        edit = _with_props_at_their_size(edit)
    notes += [note for note in edit.notes if note.kind is not Kind.RESIZED]
    if edit.scale != 1:
        made = f"Made a {settings.age:g}-year-old, {edit.motion.skeleton.stature:.2f} m tall."
        notes.insert(0, Note(Kind.RESIZED, made))
    edit = replace(edit, notes=tuple(notes), same_poses=edit.same_poses and not reshapes)
    if not (reshapes or settings.manner) or len(motion.performance()) < 4:
        return in_its_world(edit, context.world)
    within = _scope_of_manner(motion, edit, settings, context)
    proposal = _in_manner(motion, edit, settings, fitted, within)
    assert proposal.performance
    source = proposal.performance.clip
    if not context.draft:  # its hands go back on what they touched on the adult's build
        source = proportions.reshaped(source, adult.skeleton.build)
        source = replace(source, scaling=replace(source.scaling, props=motion.scaling.props))
    return replace(proposal, sizing=replace(edit, same_poses=False), source=source)
