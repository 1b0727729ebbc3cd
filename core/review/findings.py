"""What a reviewer should look at in each result, judged against its source."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..analysis.against_source import quality_against
from ..analysis.quality import GRADES, METRICS
from ..clip.motion import Motion
from ..recipes.sets.agreement import opened
from ..recipes.sets.shared_poses import Ends

_BAD_SEAM = 0.1  # metres


@dataclass(frozen=True)
class Fault:
    grade: int  # an index into GRADES
    excess: float  # over what is good, as a factor
    frame: int
    text: str


def _of_quality(source: Motion, result: Motion) -> list[Fault]:
    if not (quality := quality_against(result, source)):
        return []
    found = []
    for name in quality.faults:
        finding, metric = quality.findings[name], METRICS[name]
        text = f"{metric.label}, {finding.part}: {finding.symptom.value:.3g} {metric.unit}".strip()
        text += f", where {finding.limits[0]:.3g} is good" if finding.limits[0] else ", not as many as in the source"
        found.append(Fault(quality.counted(name), finding.excess, quality.calibration_frames + finding.frame, text))
    return found


def find_faults(pairs: Mapping[str, tuple[Motion, Motion]]) -> tuple[dict[str, list[Fault]], str]:
    """Each clip's, the worst first, from its source and its result. And a sentence on the seams."""
    faults = {name: _of_quality(*pair) for name, pair in pairs.items()}
    before, after = ({name: Ends.of(pair[side]) for name, pair in pairs.items()} for side in range(2))
    seams = opened(before, after)
    gaps: dict[tuple[str, int], dict[str, float]] = {}
    for pair, (gap, is_open) in seams.items():
        for end, other in (pair, pair[::-1]) if is_open else ():
            gaps.setdefault(end, {})[other.clip] = gap
    for (name, frame), others in gaps.items():
        widest = max(others, key=others.__getitem__)
        text = f"Seam: {'ends' if frame else 'starts'} {100 * others[widest]:.0f} cm from {widest}"
        text += f", and off {len(others) - 1} more" * (len(others) > 1)
        grade = GRADES.index("bad" if others[widest] > _BAD_SEAM else "mediocre")
        faults[name].append(Fault(grade, others[widest] / after[name].tolerance, frame % len(pairs[name][1]), text))
    meeting = sum(not is_open for _, is_open in seams.values())
    sentence = f"Of {len(seams)} pairs of clips that met, {meeting} still do." if seams else ""
    return {
        name: sorted(own, key=lambda fault: (-fault.grade, -fault.excess)) for name, own in faults.items()
    }, sentence
