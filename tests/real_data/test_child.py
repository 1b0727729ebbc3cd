import pytest

from motion_style.core import files

from support import children, clips


@pytest.mark.parametrize("name", children.WALKS)
@pytest.mark.parametrize("age", [5, 7, 9])
def test_cadence_and_stride_are_those_of_the_age(data, measure, tmp_path, name, age):
    adult = files.read(data / name).motion
    child = clips.run(adult, f"child age={age}")
    for value, (low, high) in zip(children.cadence_and_stride(child), children.norms(data, age), strict=True):
        assert low <= value <= high
    was, now = (measure.skate(measure.read(clips.bvh(tmp_path / "a.bvh", m)).cut(6)) for m in (adult, child))
    assert now <= max(was, 2)
