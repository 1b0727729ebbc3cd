"""Grading a clip: Reitsma's five metrics (2001), and what animators check."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..anatomy import measurements
from ..anatomy.hand.props import several_in_a_hand
from ..anatomy.measurements import STANDARD_LEG
from ..clip.motion import Motion
from ..errors import MotionError
from ..maths.vectors import Array
from ..notes import Kind, Note, Remark
from ..settings import setting
from .kicks import find_kicks
from .physics import grading
from .symptoms import Symptom, find_symptoms, grip_against, is_stylised, slide_against

GRADES = ("good", "mediocre", "bad")
_GOOD, _MEDIOCRE, _BAD = range(3)
TOO_SHORT = "The clip has fewer than four frames, too few to judge. Choose a longer one."
VOTERS = ("contact_force", "ankle_torque", "com_speed")
_OF_A_REAL_BODY = (*VOTERS, "braking", "flight")
_OF_PHYSICS = (*_OF_A_REAL_BODY, "jitter", "pops")


@dataclass(frozen=True)
class Metric:
    label: str
    unit: str
    limits: tuple[float, float] = (0, 0)  # the most that is good, and mediocre
    counts: bool = True  # towards the verdict


METRICS = {
    "contact_force": Metric("Contact Force", "BW", (4.5, 7)),
    "ankle_torque": Metric("Ankle Torque", "BW·leg", (2, 4)),
    "com_speed": Metric("Body Speed", "m/s", (7, 11)),
    "kick_counter": Metric("Kicks", ""),
    "knee_retraction": Metric("Retractions", ""),
    "foot_skate": Metric("Foot Skate", "cm/s", (11, 18)),
    "contact_slide": Metric("Contact Slide", "cm/s", (20, 40)),
    "floor_penetration": Metric("Below Floor", "cm", (4, 10)),
    "floating": Metric("Stands in the Air", "cm", (6, 12)),
    "self_intersection": Metric("Inside Body", "cm", (5, 8)),
    "prop_intersection": Metric("Prop in Body", "cm", (5, 10)),
    "grip": Metric("Grip Opens", "cm", (15, 25)),
    "joint_limits": Metric("Backward Bend", "°", (13, 25)),
    "pops": Metric("Pops", "cm", (4, 7)),
    "jitter": Metric("Jitter", "cm", (0.3, 0.8)),
    "flight": Metric("Flight", "cm", (4, 10)),
    "braking": Metric("Sudden Stop", "m/s²", (8, 11)),
    "joint_effort": Metric("Joint Effort", "%", (200, 400), counts=False),  # who knows how strong the character is?
    "loop_seam": Metric("Loop Seam", "steps", (1.25, 2.5)),
}
# What each looks like, for a warning in the sidebar.
_IN_PLAIN_WORDS = {
    "contact_force": "The feet push harder than a body could",
    "ankle_torque": "The body is off balance",
    "com_speed": "The body moves too fast",
    "foot_skate": "A planted foot slides",
    "contact_slide": "A part slides on what it rests on",
    "floor_penetration": "A part goes through the floor",
    "floating": "The body stands in the air",
    "self_intersection": "A limb goes into the body",
    "prop_intersection": "A prop goes into the body",
    "grip": "The hands come off their grip",
    "joint_limits": "A joint bends backwards",
    "pops": "A joint pops",
    "jitter": "The body jitters",
    "flight": "A jump does not follow gravity",
    "braking": "The body stops or starts too suddenly",
    "loop_seam": "The cycle pops at its seam",
}
_REITSMA_WEIGHT = 800  # newtons
# Times the figure of the source clips, up to which a result is good. Twice that is mediocre.
_VOTER_ALLOWANCE = 1.5  # Reitsma's
_OTHER_ALLOWANCE = 1.25
_STRICTEST_VOTER = 0.1  # share of its default limit


@dataclass(frozen=True)
class Judging:
    profile: str = setting(
        "default",
        tip="Which limits grade force, torque and speed",
        choices={
            "default": "Those of the source clips, or else limits in body weights and leg lengths",
            "reitsma": "Reitsma's, which suit standing kicks only",
        },
    )
    strictness: float = setting(1.0, limits=(0.1, 10), usual=(0.5, 2), tip="2 halves every limit")
    loop: bool = setting(False, label="Is a Loop", tip="Judge the seam, even if the ends are far from meeting")
    tracker: bool = setting(False, tip="Take force, torque and speed from a body with mass that follows the clip")


@dataclass(frozen=True, eq=False)
class Finding:
    symptom: Symptom
    limits: tuple[float, float]
    grade: int  # an index into GRADES

    @property
    def excess(self) -> float:
        return self.symptom.value / self.limits[0] if self.limits[0] else float(self.grade)

    @property
    def part(self) -> str:
        """In words."""
        return self.symptom.part.replace("_", " ")

    @property
    def frame(self) -> int:
        return int(np.argmax(self.symptom.curve))


def consensus(grades: Sequence[int]) -> int:
    """The three graded metrics vote by median."""
    return sorted(grades)[len(grades) // 2]


@dataclass(frozen=True, eq=False)
class Quality:
    findings: dict[str, Finding]  # without the metrics that abstain
    rate: float
    calibration_frames: int
    uncounted: tuple[str, ...] = ()  # metrics that say nothing against this character

    @property
    def consensus(self) -> int | None:
        if VOTERS[0] not in self.findings:
            return None
        return consensus([self.findings[name].grade for name in VOTERS])

    def counted(self, name: str) -> int:
        """A voter counts for no more than the vote."""
        if not METRICS[name].counts or name in self.uncounted:
            return _GOOD
        grade = self.findings[name].grade
        return min(grade, self.consensus or _GOOD) if name in VOTERS else grade

    @property
    def faults(self) -> list[str]:
        """The metrics that keep the verdict from being good."""
        return [name for name in self.findings if self.counted(name) > _GOOD]

    @property
    def verdict(self) -> int:
        return max(map(self.counted, self.findings))

    @property
    def worst(self) -> str:
        """Of equal grades a pop comes first: it upsets the others, and has one place."""

        def severity(name: str) -> tuple[int, bool, float]:
            grade = self.counted(name)
            return grade, name == "pops" and grade > _GOOD, self.findings[name].excess

        return max((name for name in self.findings if METRICS[name].counts), key=severity)

    def frame(self, name: str) -> int:
        """Counted from zero."""
        return self.calibration_frames + self.findings[name].frame

    def seconds(self, name: str) -> float:
        return round(self.frame(name) / self.rate, 4)

    def _entry(self, name: str) -> dict[str, Any] | None:
        if not (found := self.findings.get(name)):
            return None
        return {
            "grade": GRADES[found.grade],
            "value": round(found.symptom.value, 3),
            "unit": METRICS[name].unit,
            "limits": [round(limit, 3) for limit in found.limits] if any(found.limits) else None,
            "time": self.seconds(name),
            "frame": self.frame(name),
            "part": found.symptom.part,
        }

    def report(self) -> dict[str, Any]:
        return {
            "verdict": GRADES[self.verdict],
            "consensus": None if self.consensus is None else GRADES[self.consensus],
            "worst_metric": self.worst,
            "worst_frame": self.frame(self.worst),
            "worst_time": self.seconds(self.worst),
            "metrics": {name: self._entry(name) for name in METRICS},
        }


def _reitsma_limits(name: str, leg: float) -> tuple[float, float]:
    """His newtons, newton-metres and metres a second, in our units."""
    good, mediocre, unit = {
        "contact_force": (1800, 3600, _REITSMA_WEIGHT),
        "ankle_torque": (1600, 4800, _REITSMA_WEIGHT * leg),
        "com_speed": (0.6, 1.0, float(np.sqrt(leg / STANDARD_LEG))),
    }[name]
    return good / unit, mediocre / unit


def _count_finding(marks: Array, count: int, right: bool) -> Finding:
    """A count has no limits: it is right or wrong. `marks`, (frames,), shows where the kicks are."""
    return Finding(Symptom(marks, count, part="legs"), (0, 0), _GOOD if right else _BAD)


def _kick_findings(clip: Motion, sources: Sequence[Motion]) -> dict[str, Finding]:
    wanted = [find_kicks(source) for source in sources]
    if not any(wanted):
        return {}
    kicks = find_kicks(clip)
    all_there = len(kicks) == sum(map(len, wanted))
    marks = np.isin(range(len(clip)), [kick.frame for kick in kicks]).astype(float)
    found = {"kick_counter": _count_finding(marks, len(kicks), all_there)}
    if all(wanted) and all(len(kick.retractions) == 2 for own in wanted for kick in own):
        # Two kicks share the retraction between them unless the foot touches down, so there are three or four.
        retractions = {(kick.side, frame) for kick in kicks for frame in kick.retractions}
        whole = all_there and all(len(kick.retractions) == 2 for kick in kicks)
        found["knee_retraction"] = _count_finding(marks, len(retractions), whole)
    return found


def _uncounted(motion: Motion) -> tuple[str, ...]:
    """Nobody expects physics of a cartoon's body. Of several props in one hand, a game shows one or none."""
    has_a_choice = bool(motion.skeleton.roles and several_in_a_hand(motion))
    return _OF_A_REAL_BODY * is_stylised(motion) + ("prop_intersection",) * has_a_choice


class Judge:
    """Grades clips, against the clips that they were made from if there are any."""

    def __init__(self, sources: Sequence[Motion] = (), settings: Judging | None = None) -> None:
        self.settings = settings or Judging()
        self.sources = [_judged_part(source) for source in sources]
        self.shows_effort = settings is not None  # the checks that effects make by themselves do without it
        self.source_symptoms = [self._symptoms(source) for source in sources]

    def _symptoms(
        self, motion: Motion, loop: bool = False, only: Iterable[str] | None = None, contacts: Array | None = None
    ) -> dict[str, Symptom]:
        found = find_symptoms(motion, loop, only, contacts)
        if self.shows_effort and only is None and VOTERS[0] in found:
            found["joint_effort"] = grading.joint_effort(motion.performance())
            found |= grading.as_tracked(motion.performance(), VOTERS) if self.settings.tracker else {}
        return found

    def _limits(self, name: str, symptom: Symptom, leg: float, in_sources: list[float]) -> tuple[float, float]:
        good, mediocre = (limit * symptom.allowance for limit in METRICS[name].limits)
        if name in VOTERS and self.settings.profile == "reitsma":
            good, mediocre = _reitsma_limits(name, leg)
        elif name in VOTERS and in_sources:
            good = max(_VOTER_ALLOWANCE * max(in_sources), _STRICTEST_VOTER * good)
            mediocre = 2 * good
        elif in_sources and _OTHER_ALLOWANCE * max(in_sources) > good:
            good = _OTHER_ALLOWANCE * max(in_sources)
            mediocre = 2 * good
        return good / self.settings.strictness, mediocre / self.settings.strictness

    def findings(
        self, motion: Motion, only: Iterable[str] | None = None, contacts: Array | None = None
    ) -> dict[str, Finding]:
        """Of the metrics that have limits: all that apply, or only these."""
        leg = measurements.leg_length(motion)
        symptoms = self._symptoms(motion, self.settings.loop, only, contacts)
        of_sources = self.source_symptoms
        if only is None and len(self.sources) == 1 and (slides := slide_against(motion, self.sources[0])):
            symptoms["contact_slide"], before = slides
            of_sources = [of_sources[0] | {"contact_slide": before}]
        if only is None and len(self.sources) == 1 and (grip := grip_against(motion, self.sources[0])):
            symptoms["grip"] = grip
            of_sources = [{name: own for name, own in of_sources[0].items() if name != "grip"}]
        findings = {}
        for name, symptom in symptoms.items():
            in_sources = [theirs[name].value for theirs in of_sources if name in theirs]
            limits = self._limits(name, symptom, leg, in_sources)
            findings[name] = Finding(symptom, limits, sum(symptom.value > limit for limit in limits))
        return findings

    def __call__(self, motion: Motion, contacts: Array | None = None) -> Quality:
        """`contacts` are its foot contacts after the calibration frames, if they are known."""
        kicks = _kick_findings(_judged_part(motion), self.sources)
        findings = self.findings(motion, contacts=contacts) | kicks
        return Quality(findings, motion.rate, motion.setup.calibration_frames, _uncounted(motion))


def can_judge(motion: Motion) -> bool:
    return len(motion) - motion.setup.calibration_frames >= 4


def _judged_part(motion: Motion) -> Motion:
    if not can_judge(motion):
        raise MotionError(TOO_SHORT)
    return motion.performance()


def _is_worse(now: Finding, before: Finding | None) -> bool:
    return before is None or (now.grade > before.grade and now.excess > _OTHER_ALLOWANCE * before.excess)


def warning_of(result: Motion, spoilt: Collection[str]) -> list[Note]:
    """A note on those of these metrics that are not good, with the grades and times that checking the result gives."""
    return _warning(Judge()(result), spoilt) if spoilt and can_judge(result) else []


def _warning(now: Quality, spoilt: Collection[str]) -> list[Note]:
    names = tuple(name for name in now.faults if name in spoilt)
    changes = [
        f"{METRICS[name].label.lower()} is now {GRADES[now.findings[name].grade]} (at {now.seconds(name):.2f} s)"
        + f" in the {now.findings[name].part}" * (now.findings[name].part != "body")
        for name in names
    ]
    remarks = tuple(
        Remark(f"{_IN_PLAIN_WORDS[name]}.", own.part, now.seconds(name))
        for name in names
        for own in [now.findings[name]]
    )
    return [Note(Kind.WARNING, f"Quality got worse: {', '.join(changes)}.", names, remarks)] if names else []


def worsening(
    inputs: Sequence[Motion], result: Motion, contacts: Array | None = None, snaps: bool = False
) -> list[Note]:
    """A note on what an edit spoilt, if anything. `contacts` are those that its feet were solved to.

    An edit that `snaps` is not held to physics.
    """
    if not all(map(can_judge, [*inputs, result])):
        return []
    judge = Judge()
    now = judge(result, contacts)
    spoilt = [name for name in now.faults if not (snaps and name in _OF_PHYSICS)]
    for clip in inputs:
        before = judge.findings(clip, only=spoilt)
        spoilt = [name for name in spoilt if _is_worse(now.findings[name], before.get(name))]
    return _warning(now, spoilt)
