"""The effects and reports as text, for the terminal and the manual."""

from typing import Any

from ..core.effects.catalogue import EFFECTS
from ..core.effects.scope import Scope
from ..core.recipes import membership
from ..core.recipes.step import Keying, settings_of
from ..core.settings import Setting, describe
from ..core.study.dots import Display
from ..core.study.parts import Comparison, Condition, StudyPlan, Words
from ..core.study.questions import Question


def _shown(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_shown, value)) or "none"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:g}"
    return "unset" if value is None else str(value)


def _allowed(setting: Setting) -> str:
    if setting.choices:
        return ", ".join(setting.choices)
    if setting.kind in (int, float):
        single = f"{setting.limits[0]:g} to {setting.limits[1]:g} {setting.unit}".strip()
    elif setting.kind is bool:
        single = "true, false"
    else:
        single = "clip" if setting.clip else setting.scenery or "text"
    return f"list: {single}" if setting.many else single


def _entries() -> list[tuple[str, str, dict[str, Setting]]]:
    """The name, summary and settings of all that a step can name."""
    effects = [(effect.name, effect.summary, settings_of(effect)) for effect in EFFECTS.values()]
    return [*effects, (membership.NAME, membership.UsePreset.__doc__ or "", membership.SETTINGS)]


def as_text() -> str:
    lines = []
    for effect, summary, settings in _entries():
        lines.append(f"{effect}: {summary}")
        for name, setting in settings.items():
            lines.append(f"  {f'{name}={_shown(setting.default)}':24} {setting.tip} [{_allowed(setting)}]")
        lines.append("")
    return "\n".join(lines).rstrip()


def _table(settings: dict[str, Setting]) -> list[str]:
    lines = ["", "| Setting | Default | Allowed | Meaning |", "|---|---|---|---|"]
    for name, setting in settings.items():
        choices = "".join(f" `{value}`: {tip}." for value, tip in (setting.choices or {}).items())
        lines.append(f"| `{name}` | {_shown(setting.default)} | {_allowed(setting)} | {setting.tip}.{choices} |")
    return lines


def as_markdown() -> str:
    lines = ["# Effects", "", "Generated from the settings by `make docs`. In operators, zero stands for unset."]
    shared = describe(Scope)
    for effect, summary, settings in _entries():
        lines += [
            "",
            f"## `{effect}`",
            "",
            f"{summary}.",
            *_table({name: item for name, item in settings.items() if shared.get(name) != item}),
        ]
        if taken := [f"`{name}`" for name, item in settings.items() if shared.get(name) == item]:
            lines += ["", f"It takes the [shared settings](#shared-settings) {', '.join(taken)}."]
    lines += [
        "",
        "## Shared settings",
        *_table(shared),
        "",
        "Any step also takes:",
        *_table(describe(Keying)),
        "",
        "## Study files",
    ]
    sections = {
        "At the top": StudyPlan,
        "`[[conditions]]`": Condition,
        "`[[questions]]`": Question,
        "`[[pairs]]`": Comparison,
        "`[display]`": Display,
        "`[words]`": Words,
    }
    for title, section in sections.items():
        lines += ["", f"### {title}", *_table(describe(section))]
    return "\n".join(lines) + "\n"


def _graded(metric: dict[str, Any]) -> str:
    text = f"{metric['grade']:10}{metric['value']:g} {metric['unit']}".rstrip()
    if metric["grade"] == "good":
        return text
    return text + f", at frame {metric['frame']}" + (f" ({metric['part']})" if metric["part"] else "")


def report_text(report: dict[str, Any], indent: str = "") -> str:
    lines = []
    for key, value in report.items():
        label = f"{indent}{key.replace('_', ' ')}:"
        if isinstance(value, dict) and "grade" in value:
            lines.append(f"{label:24}{_graded(value)}")
        elif value is None:
            lines.append(f"{label:24}does not apply")
        elif key == "notes" and value:
            lines += [label, *(f"{indent}  {note}" for note in value)]
        elif isinstance(value, dict) and value:
            lines += [label, report_text(value, indent + "  ")]
        else:
            unit = {"rate": " fps", "duration": " s", "height": " m", "floor": " m", "speed": " m/s"}.get(key, "")
            lines.append(f"{label:24}{_shown(value or () if isinstance(value, dict) else value)}{unit}")
    return "\n".join(lines)
