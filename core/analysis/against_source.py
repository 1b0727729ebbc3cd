"""Grading a result so that what its source had already is no fault."""

from dataclasses import replace

import numpy as np

from ..clip import timing
from ..clip.motion import Motion
from .quality import Finding, Judge, Quality, can_judge
from .symptoms import find_symptoms

# What is detected by its speed. At another pace it may be found in the result alone, although both have it.
_BY_SPEED = ("foot_skate", "contact_slide")
_FOR_JOINS = ("kick_counter", "knee_retraction")  # a style may well make a kick a step
_SAME_MOMENT = 0.2  # seconds
_AS_MUCH = 0.7  # share of the result's skate


def _at_its_pace(source: Motion, result: Motion) -> Motion:
    clip, frames = source.performance(), len(result.performance())
    return timing.sample(clip, np.linspace(0, clip.duration, frames), result.rate)


def _skated_already(source: Motion, finding: Finding) -> bool:
    """Also where it did so fast that this is taken for a glide. The source has the result's frames."""
    reach = round(_SAME_MOMENT * source.rate)
    frames, every_foot = (
        slice(max(finding.frame - reach, 0), finding.frame + reach + 1),
        np.ones((len(source), 2, 2), bool),
    )
    skate = find_symptoms(source, only=["foot_skate"], contacts=every_foot)["foot_skate"]
    return skate.worst_in(frames) > _AS_MUCH * finding.symptom.value


def quality_against(result: Motion, source: Motion | None) -> Quality | None:
    """None if the result is too short to judge."""
    if not can_judge(result):
        return None
    if not (source and can_judge(source)):
        return Judge()(result)
    quality = Judge([source])(result)
    quality = replace(quality, findings={name: own for name, own in quality.findings.items() if name not in _FOR_JOINS})
    if not (doubted := [name for name in quality.faults if name in _BY_SPEED]):
        return quality
    paced = _at_its_pace(source, result)
    again, findings = Judge([paced])(result).findings, dict(quality.findings)
    for name in doubted:
        if name not in again or (name == "foot_skate" and paced.skeleton.roles and _skated_already(paced, again[name])):
            del findings[name]
        elif again[name].grade < findings[name].grade:
            findings[name] = again[name]
    return replace(quality, findings=findings)
