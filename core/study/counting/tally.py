"""Counting a study's responses. The screening and the share of "child" are those of Dong et al. 2017, section 7."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import Any, TypedDict

from ...errors import MotionError
from ...formats import files
from ...formats.disk.overwriting import Guard
from ...formats.disk.writing import check_place, write_text
from ...formats.rows import write_rows
from ...notes import Note, texts
from ..questions import DONG
from . import plots
from .key import Key, read_key
from .responses import Response, read_responses
from .sheets import NoAnswersError
from .summaries import Summary, grouped, summary_of

_STUDY_TABLES = ("conditions.*", "pairs.*", "manifest.json", "replaced.json", "*/list_*", "dots/s*.csv")


class Count(TypedDict):
    condition: str
    action: str
    answers: int
    child: int
    percent_child: float
    confidence: float | None


class Tally(TypedDict):
    viewers: int
    left_out: dict[str, float]  # each viewer below chance, and their percentage of right answers
    table: list[Count]  # if a question is "child or adult"
    questions: list[Summary]
    written: list[str]
    notes: list[str]


def _results_of(output: Path, name: str) -> tuple[Path, Path, Path]:
    """A question's table, plot and confusion table."""
    stem = f"{output.stem}_{name}"
    table, plot, confusion = (f"{stem}{output.suffix}", f"{stem}.svg", f"{stem}_confusion{output.suffix}")
    return output.with_name(table), output.with_name(plot), output.with_name(confusion)


def _files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if files.kind(path) in (".csv", ".tsv") and path.name[0] != ".")


def _results_named(output: Path | None, key: Key) -> set[str]:
    results = [path for question in key.questions for path in _results_of(output, question.name)] if output else []
    return {path.name for path in [*results, output] if path}


def _read_all(
    given: Sequence[Path], key: Key, output: Path | None
) -> tuple[list[tuple[Path, list[Response]]], list[Note]]:
    """In a folder, other tables are passed over."""
    found, notes, others = [], [], []
    for place in given:
        for path in _files_in(place) if place.is_dir() else [place]:
            try:
                with files.naming(path):
                    responses, told = read_responses(path, key)
            except NoAnswersError:
                if path == place:
                    raise
                others.append(path.name)
                continue
            found.append((path, responses))
            notes += told
    if not found:
        raise MotionError(f"{given[0]} holds no CSV file with answers. Give the files that the experiment saved.")
    own_results = _results_named(output, key)
    if others := [name for name in others if name not in own_results]:
        notes.append(Note.warning(f"Passed over, since they hold no answers: {', '.join(others)}."))
    return found, list(dict.fromkeys(notes))


def _each_once(read: list[tuple[Path, list[Response]]]) -> tuple[list[Response], list[Note]]:
    """A file that is given twice, or beside its copy, counts once."""
    by_content: dict[tuple[Response, ...], Path] = {}
    notes: list[Note] = []
    for path, found in read:
        if first := by_content.get(tuple(found)):
            notes.append(Note.warning(f"{path} holds the same answers as {first}. They were counted once."))
        else:
            by_content[tuple(found)] = path
    responses = [response for found in by_content for response in found]
    return responses, notes + _note_repeats(responses)


def _note_repeats(responses: list[Response]) -> list[Note]:
    """A study may show a stimulus twice, but files that overlap look the same."""
    times = Counter((response.viewer, response.stimulus, response.question) for response in responses)
    repeated = dict.fromkeys((viewer, stimulus) for (viewer, stimulus, _), count in times.items() if count > 1)
    return [
        Note.warning(f"{viewer} answered {count} of the stimuli more than once. Every answer was counted.")
        for viewer, count in Counter(viewer for viewer, _ in repeated).items()
    ]


def _note_unanswered(responses: list[Response], key: Key) -> list[Note]:
    """Of the default questions, a study need ask only the first."""
    expected = key.questions[:1] if key.questions == DONG else key.questions
    answered = {response.question for response in responses}
    return [
        Note.warning(f"No answers to '{name}' were found. If it was asked, name its column or its screen so.")
        for name in (question.name for question in expected)
        if name not in answered
    ]


def _note_broken_off(responses: list[Response], key: Key) -> list[Note]:
    answered = Counter(viewer for viewer, _ in {(response.viewer, response.stimulus) for response in responses})
    short = [f"{viewer} ({count})" for viewer, count in sorted(answered.items()) if count < key.trials_in_a_list]
    text = (
        f"Some answered fewer than the {key.trials_in_a_list} trials of a list, and were counted: {', '.join(short)}."
    )
    return [Note.warning(text)] if short else []


def _below_chance(responses: list[Response], key: Key) -> dict[str, float]:
    found = {}
    for question in (question for question in key.questions if question.screens):
        right = key.right_answers(question)
        was_right: dict[str, list[bool]] = defaultdict(list)
        for response in responses:
            if response.question == question.name and response.stimulus in right:
                was_right[response.viewer].append(response.answer == right[response.stimulus])
        for viewer, own in was_right.items():
            if sum(own) * len(question.options) < len(own):
                found[viewer] = round(100 * mean(own), 1)
    return found


def _child_or_adult(responses: list[Response], key: Key) -> list[Count]:
    """With the confidence of the trials in which that was answered."""
    asking = [each.name for each in key.questions if set(map(str.lower, each.options)) == {"child", "adult"}]
    verdicts = [response for response in responses if response.question in asking[:1]]
    sureness = defaultdict(list)
    for response in responses:
        if response.question == "confidence" and isinstance(response.answer, float):
            sureness[response.viewer, response.stimulus].append(response.answer)
    table = []
    for condition, action, group in grouped(verdicts, key):
        child = sum(str(response.answer).lower() == "child" for response in group)
        trials = {(response.viewer, response.stimulus) for response in group}
        ratings = [rating for trial in trials for rating in sureness[trial]]
        table.append(
            Count(
                condition=condition,
                action=action,
                answers=len(group),
                child=child,
                percent_child=round(100 * child / len(group), 1),
                confidence=round(mean(ratings), 2) if ratings else None,
            )
        )
    return table


def _outputs(found: Tally, output: Path) -> dict[Path, Any]:
    """Rows, or a plot's text, for each file."""
    answered = [summary for summary in found["questions"] if summary["table"]]
    outputs: dict[Path, Any] = {output: found["table"] or (answered[0]["table"] if answered else [])}
    for summary in answered:
        table, plot, confusion = _results_of(output, summary["name"])
        outputs |= {table: summary["table"], plot: plots.as_svg(summary)}
        if counts := summary["confusion"]:
            outputs[confusion] = [{"right answer": truth, **given} for truth, given in counts.items()]
    return outputs


def _write(outputs: dict[Path, Any], guard: Guard) -> None:
    for path in outputs:
        guard.claim(path)
        check_place(path)
    for path, content in outputs.items():
        if isinstance(content, str):
            write_text(path, content)
        else:
            write_rows(path, content)


def tally(paths: Sequence[Path], study: Path, output: Path | None = None) -> Tally:
    """`paths` are files and folders. Each question's table and plot are written beside `output`."""
    own_tables = [path for pattern in _STUDY_TABLES for path in study.glob(pattern)]
    if output:
        Guard([*paths, *own_tables]).claim(output)
    key = read_key(study)
    read, told = _read_all(paths, key, output)
    responses, notes = _each_once(read)
    left_out = _below_chance(responses, key)
    kept = [response for response in responses if response.viewer not in left_out]
    found = Tally(
        viewers=len({response.viewer for response in kept}),
        left_out=left_out,
        table=_child_or_adult(kept, key),
        questions=[summary_of(question, kept, key) for question in key.questions],
        written=[],
        notes=texts([*told, *notes, *_note_unanswered(responses, key), *_note_broken_off(responses, key)]),
    )
    if output:
        outputs = _outputs(found, output)
        _write(outputs, Guard([*(path for path, _ in read), *own_tables]))
        found["written"] = list(map(str, outputs))
    return found
