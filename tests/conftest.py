"""Loads the checkout as `motion_style`, whatever its folder is called, and provides the shared fixtures."""

import importlib.util
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("MOTION_STYLE_DATA", CHECKOUT.parent / "shared" / "data"))

# Workers already fill the cores. This must come before numpy is imported.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"

# Each worker runs this file, and so has a scratch folder and a Blender of its own.
_scratch = tempfile.TemporaryDirectory()
os.environ["BLENDER_USER_RESOURCES"] = _scratch.name
Path(_scratch.name, "packages").mkdir()
Path(_scratch.name, "packages", "motion_style").symlink_to(CHECKOUT)

_spec = importlib.util.spec_from_file_location("motion_style", CHECKOUT / "__init__.py")
sys.modules["motion_style"] = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(sys.modules["motion_style"])


@pytest.fixture(autouse=True)
def _own_presets(tmp_path, monkeypatch):
    monkeypatch.setenv("MOTION_STYLE_PRESETS", str(tmp_path / "presets"))


@pytest.fixture(scope="session")
def checkout():
    return CHECKOUT


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        stop = pytest.fail if os.environ.get("MOTION_STYLE_REQUIRE_DATA") else pytest.skip
        stop(f"No real captures at {DATA}; point MOTION_STYLE_DATA at them")
    return DATA


@pytest.fixture(scope="session")
def measure(data):
    """The BVH measuring tool that comes with the data, and shares no code with the add-on."""
    spec = importlib.util.spec_from_file_location("measure", data.parent / "tools" / "measure.py")
    module = sys.modules["measure"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture(scope="session")
def registered():
    pytest.importorskip("bpy")
    sys.modules["motion_style"].register()
    yield
    sys.modules["motion_style"].unregister()
    importlib.import_module("motion_style.batch.headless").let_bpy_shut_down()


@pytest.fixture
def blender(registered):
    """An empty scene at 30 fps."""
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.render.fps = 30


@pytest.fixture
def python(tmp_path):
    """Runs Python in a new process that can import the package."""

    def run(*arguments, **environment):
        environment = os.environ | {"PYTHONPATH": str(Path(_scratch.name, "packages"))} | environment
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env=environment, timeout=400)

    return run
