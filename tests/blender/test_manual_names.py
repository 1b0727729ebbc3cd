"""The names that the manual shows exist. A name that it does not show is free to change."""

import inspect
import json
import re
import shlex

import bpy
import pytest

from motion_style import api
from motion_style.core.analysis.quality import Judging
from motion_style.core.effects.catalogue import EFFECTS
from motion_style.core.errors import MotionError
from motion_style.core.recipes import presets
from motion_style.core.recipes.step import words_of
from motion_style.core.settings import describe

from support import clips
from support.manual_pages import CHECKOUT, PAGES, all_spans, blocks, shell_lines, spans, table
from support.stored import read_csv, read_json
from support.terminal import printed

ops = bpy.ops.motion_style
FLAG = re.compile(r"(?<![\w-])--?[a-z][a-z-]*")
OTHERS_FLAGS = {"--python-exit-code", "--command"}  # Blender's
# Of other programs and their files, or made up for an example.
OTHERS_WORDS = {
    "ik_foot_l",
    "ik_hand_l",
    "at_face",
    "ik_hand_gun",
    "global_orient",
    "body_pose",
    "left_hip",
    "timeline_variables",
    "mood_resp",
}
STUDY = """
[display]
fps = 5
[[conditions]]
name = "adult"
clips = "sample:wave"
[[conditions]]
name = "fast"
clips = "sample:wave"
steps = ["retime speed=2"]
"""
PAIRS = """
[[questions]]
name = "name"
text = "Which is the faster?"
kind = "interval"
[[pairs]]
conditions = ["adult", "fast"]
"""


def read_text(path):
    return path.read_text(encoding="utf-8")


def keys_of(data):
    """At every depth."""
    if isinstance(data, dict):
        return set(data).union(*map(keys_of, data.values()))
    return set().union(*map(keys_of, data)) if isinstance(data, list) else set()


def arguments_of(operator):
    return {item.identifier: item for item in getattr(ops, operator).get_rna_type().properties}


def parameters_of(function):
    return inspect.signature(getattr(api, function)).parameters


def flags_of(*command):
    return set(FLAG.findall(printed(*command, "--help").partition("\n\n")[0]))


def commands():
    return re.findall(r"^    (\w+)", printed("--help"), re.MULTILINE)


@pytest.fixture(scope="module")
def written(tmp_path_factory, registered):
    """The keys and columns of all that the commands write, by what they are in."""
    folder = tmp_path_factory.mktemp("written")
    wave, walk = (clips.bvh(folder / f"{name}.bvh", clips.clip(name)) for name in ("wave", "walk"))
    printed("apply", walk, "-o", folder / "walk.glb", "--events", "--summary", folder / "summary.csv")
    reports = [json.loads(printed("inspect", path, "--json", "--loop")) for path in (wave, folder / "walk.glb")]
    for name, text in (("single", STUDY), ("paired", STUDY + PAIRS)):
        (folder / f"{name}.toml").write_text(text)
        printed("stimuli", folder / f"{name}.toml", "-o", folder / name, "--no-videos")
    stimulus = read_csv(folder / "single" / "conditions.csv")[0]["stimulus"]
    (folder / "responses.csv").write_text(f"participant,stimulus,answer\n1,{stimulus},adult\n")
    tally = printed("tally", folder / "responses.csv", "--study", folder / "single", "--json")
    return {
        "inspect": keys_of(reports),
        "summary": keys_of(read_csv(folder / "summary.csv")),
        "events": keys_of(read_json(folder / "walk.events.json")),
        "tally": keys_of(json.loads(tally)),
        "dots": keys_of(read_csv(next(folder.glob("single/dots/*.csv")))),
        "lists": keys_of([read_json(path) for path in folder.glob("paired/experiment/*.json")]),
        "psychopy": keys_of([read_csv(path) for path in folder.glob("paired/psychopy/*.csv")]),
        "experiment": set(re.findall(r"\w+", "".join(map(read_text, folder.glob("paired/experiment/*.js"))))),
        "study folder": {path.name + "/" * path.is_dir() for path in (folder / "paired").iterdir()},
    }


def test_operators_and_their_arguments():
    for operators, arguments in table("scripting.md", "Other operators"):
        assert set(operators) <= set(dir(ops))
        offered = {name: item for operator in operators for name, item in arguments_of(operator).items()}
        for name, _, value in (argument.partition("=") for argument in arguments if argument[0] != '"'):
            assert name in offered, f"{operators}: {name}"
            assert not value or value.strip('"') in offered[name].enum_items, f"{operators}: {name}={value}"


def test_each_effect_is_an_operator():
    assert set(EFFECTS) <= set(dir(ops))


def test_api_functions_and_their_parameters():
    calls = [found.groups() for _, span in all_spans() if (found := re.fullmatch(r"(?:api\.)?(\w+)\((.*)\)", span))]
    for function, arguments in calls:
        assert function in api.__all__
        parameters = parameters_of(function)
        shown = [argument.strip() for argument in arguments.split(",") if argument]
        in_order = [argument for argument in shown if argument.isidentifier()]
        assert in_order == list(parameters)[: len(in_order)], function
        by_name = set(parameters) | (set(describe(Judging)) if "judging" in parameters else set())
        assert {argument[:-1] for argument in shown if argument.endswith("=")} <= by_name, function
        if any(argument.startswith("**") for argument in shown):
            assert any(item.kind is item.VAR_KEYWORD for item in parameters.values()), function
    attributes = {name for text in PAGES.values() for name in re.findall(r"\bapi\.(\w+)", text)}
    assert attributes <= set(api.__all__)
    assert {function for function, _ in calls} >= {name for name in api.__all__ if name.islower()}


def test_each_command_has_the_flags_that_it_is_shown_with():
    (usage,) = [code for page, code in blocks("") if code.startswith("motion-style ")]
    lines = [*re.split(r"\n(?=motion-style )", usage), *(line for _, line in shell_lines("motion-style"))]
    for line in lines:
        command = line.split()[1]
        if command.startswith("-"):
            assert command in flags_of()
            continue
        assert command in commands(), line
        verbs = re.findall(r"(?:presets |[\[|] ?)([a-z][a-z-]+)", line) if command == "presets" else []
        offered = flags_of(command).union(*(flags_of(command, verb) for verb in verbs))
        assert set(FLAG.findall(line)) <= offered | {"--help"}, line


def test_flags_in_the_text():
    helps = "".join(printed(*words, "--help") for words in [(), *([command] for command in commands())])
    offered = set(FLAG.findall(helps)) | OTHERS_FLAGS
    shown = [(page, flag) for page, span in all_spans() for flag in re.findall(r"(?<!\S)--[a-z-]+", span)]
    assert shown and [(page, flag) for page, flag in shown if flag not in offered] == []


def test_steps_in_the_text_can_be_read():
    steps = [span for _, span in all_spans() if re.fullmatch(r"[a-z_]+( \w+=\S+)+", span)]
    for words in (shlex.split(span) for _, span in all_spans() if span.startswith("--step ")):
        steps.append(words[1])
    assert steps
    for step in steps:
        try:
            presets.steps_of(*words_of(step))
        except MotionError as error:
            pytest.fail(f"{step}: {error}")


def test_the_keys_of_inspect_and_the_columns_of_the_summary(written):
    values = {"m", "cm", "mm", "inch", "CMU", "custom", "assumed", "good", "mediocre", "bad"}
    keys = {span for row in table("scripting.md", "Key") for cell in row for span in cell}
    assert keys - values - written["inspect"] == set()
    assert {span for columns, _ in table("batches.md", "Column") for span in columns} == written["summary"]


def test_the_keys_of_events(written):
    (shown,) = [json.loads(code) for _, code in blocks("json") if '"footstep"' in code]
    assert keys_of(shown) == written["events"]


def test_the_files_and_columns_of_a_study(written):
    rows = table("studies.md", "In the folder")
    assert {name for names, _ in rows for name in names} - {"videos/"} <= written["study folder"]
    (columns,) = [columns for names, columns in rows if names == ["dots/"]]
    assert set(columns) - {"height"} == written["dots"]  # which is PsychoPy's unit
    page = spans(PAGES["studies.md"])
    assert {span[1:].lower() for span in page if span.startswith("$")} <= written["psychopy"]
    (sentence,) = [line for line in PAGES["studies.md"].splitlines() if line.startswith("`--json` prints")]
    assert set(spans(sentence)[1:]) <= written["tally"]


def test_every_other_word_that_looks_like_a_name_is_one(written):
    """Those with an underscore or an equals sign, wherever they stand."""
    known = OTHERS_WORDS | set(api.__all__) | set(dir(ops)) | set().union(*written.values())
    known |= {name for operator in dir(ops) for name in arguments_of(operator)}
    known |= {name for function in api.__all__ if function.islower() for name in parameters_of(function)}
    known |= {role.removeprefix("left_") for role in arguments_of("correct_rig")}
    known |= set(re.findall(r"\w+", PAGES["effects.md"]))  # which is generated from the settings
    name = re.compile(r"[a-z]+(?:_[a-zNAME]+)+$|[a-z_]+(?= ?=)")
    shown = [(page, found[0].lower()) for page, span in all_spans() if (found := name.match(span))]
    assert shown and [(page, word) for page, word in shown if word not in known] == []


def test_the_scripts_and_targets_that_are_to_be_run():
    targets = re.findall(r"^(\w+):", read_text(CHECKOUT / "Makefile"), re.MULTILINE)
    shown = [line for _, line in shell_lines("make")] + [span for _, span in all_spans() if span.startswith("make ")]
    assert shown and {line.split()[1] for line in shown} <= set(targets)
    scripts = {name for text in PAGES.values() for name in re.findall(r"\b(?:examples|benchmarks)/\w+\.py", text)}
    assert scripts and [name for name in scripts if not (CHECKOUT / name).is_file()] == []
