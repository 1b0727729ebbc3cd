"""Judging a rig's action."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from ...core.analysis.quality import Judge, Judging, Quality, can_judge
from ...core.clip.motion import Motion
from ...core.errors import MotionError, UsageError, suggestion
from ...core.settings import build, describe
from ..convert import reading
from ..convert.reading import Take
from ..data import background
from ..history import records
from ..io import references


def _joined_from(take: Take) -> list[Motion]:
    """The clips that a joined action was made from, if they can all still be read."""
    record = records.record_of(take.track)
    names = [name for step in record.steps if step.effect.judged_against_references for name in step.references()]
    if not (names and take.track and record.original) or take.motion.skeleton.driven:
        return []
    try:
        first = reading.read_original(take.rig, take.track, as_adult=False).motion
        return [first, *(references.load(name, take.rig) for name in names)]
    except MotionError:
        return []


def quality_of(take: Take, sources: Sequence[str], settings: Mapping[str, Any]) -> Quality | None:
    """None for a clip that is too short to judge."""
    for name in settings.keys() - describe(Judging):
        raise UsageError(f"Judging has no setting '{name}'. {suggestion(name, describe(Judging))}")
    if not can_judge(take.motion):
        return None
    clips = [references.load(name, take.rig) for name in sources] or _joined_from(take)
    cyclic = {"loop": True} if take.track and take.track.action.use_frame_range and take.track.action.use_cyclic else {}
    judging = build(Judging, {**settings, **cyclic})
    return background.compute(partial(Judge(clips, judging), take.motion))
