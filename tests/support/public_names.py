"""The names that users' scripts and files rely on, found through the public surface alone.

Each function returns nested tables, which scripts/release_fixtures.py records and the tests compare with `lost`.
"""

import contextlib
import csv
import inspect
import io
import json
import re
import tomllib
from pathlib import Path

import motion_style
from motion_style import cli

KEYED_BY_FINDINGS = {"beyond_limit", "left_out"}


def lost(then, now, place=""):
    """What is gone or has changed. Tables and lists may have grown."""
    if isinstance(then, dict) and isinstance(now, dict):
        gone = [f"{place}/{key} is gone" for key in then if key not in now]
        return gone + [each for key in then if key in now for each in lost(then[key], now[key], f"{place}/{key}")]
    if isinstance(then, list) and isinstance(now, list | tuple):
        return [f"{place}/{name} is gone" for name in then if name not in now]
    return [] if then == now else [f"{place} was {then!r} and is {now!r}"]


def printed(*arguments, status=0):
    """What the command line prints: its output if it succeeds, and else its complaint."""
    output, errors = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(errors):
        ended = cli.main([str(argument) for argument in arguments])
    assert ended == status, errors.getvalue()
    return errors.getvalue() if status else output.getvalue()


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def read_csv(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def keys_of(value, prefix=""):
    """The keys of JSON data at every depth, as dotted paths. A list's rows count as one."""
    if isinstance(value, list):
        return sorted({path for row in value for path in keys_of(row, prefix)})
    if not isinstance(value, dict):
        return []
    paths = [prefix + key for key in value]
    for key in value.keys() - KEYED_BY_FINDINGS:
        paths += keys_of(value[key], f"{prefix}{key}.")
    return sorted(paths)


def _offered(*words):
    """The words that may follow, which argparse lists when it is given a wrong one."""
    complaint = printed(*words, "no-such-word", status=2)
    return re.findall(r"[\w-]+", complaint.rpartition("choose from")[2])


def _flags(command):
    found = {}
    for declaration in re.findall(r"^  (-\S.*?)(?:  |$)", printed(command, "--help"), re.MULTILINE):
        choices = re.search(r"\{(.*?)\}", declaration)
        for flag in re.findall(r"(?:^|, )(--?[\w-]+)", declaration):
            found[flag] = choices[1].split(",") if choices else []
    return found


def _effects():
    found = {}
    for section in printed("effects").split("\n\n"):
        heading, *lines = section.splitlines()
        settings = found[heading.partition(":")[0]] = {}
        for line in lines:
            name, allowed = re.fullmatch(r"  (\w+)=.*\[(.*)\]", line).groups()
            settings[name] = allowed.split(", ") if ", " in allowed else []
    return found


def _preset_names():
    listing = printed("presets").partition("\n\n")[0]
    return [line.split()[0] for line in listing.splitlines()]


def _summary_columns(clip, scratch):
    for table in ("summary.csv", "summary.json"):
        printed("apply", clip, "-o", scratch / "result.bvh", "--summary", scratch / table)
    return {"csv": keys_of(read_csv(scratch / "summary.csv")), "json": keys_of(read_json(scratch / "summary.json"))}


def _study_names(study, scratch):
    built = scratch / "stimuli"
    # The study uses every key, and a key that is not known is refused.
    printed("stimuli", study / "study.toml", "-o", built, "--no-videos")
    tally = printed("tally", study / "responses.csv", "--study", built, "--json", "-o", scratch / "tally.csv")
    return {
        "study file": keys_of(tomllib.loads((study / "study.toml").read_text(encoding="utf-8"))),
        "manifest": keys_of(read_json(built / "manifest.json")),
        "conditions.json": keys_of(read_json(built / "conditions.json")),
        "conditions.csv": keys_of(read_csv(built / "conditions.csv")),
        "trial list": keys_of(read_csv(built / "lists" / "list_1.csv")),
        "dots": keys_of(read_csv(next((built / "dots").iterdir()))),
        "tally --json": keys_of(json.loads(tally)),
        "tally table": keys_of(read_csv(scratch / "tally.csv")),
    }


def without_blender(fixtures, scratch):
    project = tomllib.loads(Path(motion_style.__file__).with_name("pyproject.toml").read_text(encoding="utf-8"))
    clip = fixtures / "wave.bvh"
    return {
        "entry points": project["project"]["scripts"],
        "commands": {command: _flags(command) for command in _offered()},
        "presets verbs": _offered("presets"),
        "effects": _effects(),
        "shipped presets": _preset_names(),
        "inspect --json": keys_of(json.loads(printed("inspect", clip, "--json", "--loop"))),
        "summary": _summary_columns(clip, scratch),
        **_study_names(fixtures / "study", scratch),
    }


def _default(item):
    if getattr(item, "is_array", False):
        return " ".join(f"{value:.6g}" for value in item.default_array)
    return float(f"{item.default:.6g}") if item.type == "FLOAT" else item.default


def _property(item):
    found = {"type": item.type}
    if item.type == "ENUM":
        found["items"] = item.enum_items.keys()
    # The file browser's filter grows with each new format.
    if item.type != "COLLECTION" and item.identifier != "filter_glob":
        found["default"] = _default(item)
    return found


def _properties(operator):
    items = operator.get_rna_type().properties
    return {item.identifier: _property(item) for item in items if item.identifier != "rna_type"}


def _parameters(function):
    found = {}
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.kind == parameter.VAR_KEYWORD:  # a caller cannot see its name
            continue
        found[parameter.name] = {}
        if parameter.kind != parameter.KEYWORD_ONLY:
            found[parameter.name]["position"] = position
        if parameter.default is not parameter.empty:
            found[parameter.name]["default"] = repr(parameter.default)
    return found


def in_blender(fixtures):
    """Needs the add-on registered, and replaces the open scene."""
    import bpy

    from motion_style import api

    operators = bpy.ops.motion_style
    public = {name: getattr(api, name) for name in api.__all__}
    result = api.import_motion(fixtures / "wave.bvh")
    return {
        "operators": {name: _properties(getattr(operators, name)) for name in dir(operators)},
        "api": {name: {} if inspect.isclass(item) else _parameters(item) for name, item in public.items()},
        "Result": [name for name in dir(result) if not name.startswith("_")],
        "api.inspect": keys_of(api.inspect(profile="reitsma", strictness=2, loop=True)),
        "inspect --json": keys_of(json.loads(printed("inspect", fixtures / "scaled.blend", "--json"))),
    }
