"""Every setting of every effect has a test in this folder."""

import runpy
from pathlib import Path

import pytest

from motion_style.core.effects.catalogue import EFFECTS
from motion_style.core.recipes.step import settings_of

from support import covering


@pytest.fixture(scope="module")
def covered():
    """The files are read here, so that it does not matter which of them pytest has collected."""
    for path in Path(__file__).parent.glob("test_*.py"):
        runpy.run_path(str(path))
    return set(covering.TESTS)


def settings_and_choices(effect):
    names = set()
    for name, setting in settings_of(EFFECTS[effect]).items():
        if setting.choices:
            names |= {f"{name}={choice}" for choice in setting.choices}
        else:
            names.add(name)
    return names


@pytest.mark.parametrize("effect", EFFECTS)
def test_every_setting_and_choice_has_a_test(covered, effect):
    tested = {setting for name, setting in covered if name == effect}
    assert tested, "write a test of this effect, and mark it with @covers"
    assert tested == settings_and_choices(effect)


def test_no_test_covers_an_effect_that_is_gone(covered):
    assert {effect for effect, _ in covered} <= set(EFFECTS)
