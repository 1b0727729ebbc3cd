import importlib.util

import pytest

collect_ignore_glob = [] if importlib.util.find_spec("bpy") else ["test_*.py"]


@pytest.fixture(autouse=True)
def _fresh_scene(blender):
    pass
