import pytest

from motion_style.core.errors import UsageError
from motion_style.core.recipes import recipe
from motion_style.core.recipes.step import Step


def test_text_and_json_give_the_same_step():
    steps = recipe.from_data({"version": 1, "steps": [{"effect": "scale", "height": 1.1, "mode": "timing"}]})
    assert steps == [Step.parse("scale height=1.1 mode='Timing'")] == recipe.from_data(recipe.to_data(steps))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("scal", "Did you mean 'scale'"),
        ("scale hieght=1", "Did you mean 'height'"),
        ("scale height=-1", "from 0.05 to 100 m"),
        ("scale height=nan", "must be a number"),
        ("scale height", "name=value"),
        ("scale mode=copy", "Choose from"),
        ("scale mode='", "not closed"),
        ("", "no effect"),
    ],
)
def test_wrong_steps_are_explained(text, message):
    with pytest.raises(UsageError, match=message):
        Step.parse(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not valid JSON"),
        ("[]", "looks like"),
        ('{"steps": []}', "version"),
        ('{"version": 99, "steps": []}', "newer"),
        ('{"version": 1, "steps": [], "verison": 1}', "Did you mean"),
        ('{"version": 1, "steps": [3]}', "names no effect"),
        ('{"version": 1, "steps": [{"effect": "scale", "height": [1]}]}', "must be a number"),
    ],
)
def test_wrong_recipes_are_explained(tmp_path, text, message):
    (tmp_path / "r.json").write_text(text)
    with pytest.raises(UsageError, match=message):
        recipe.load(tmp_path / "r.json")
