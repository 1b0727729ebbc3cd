"""The interface is drawn by a real Blender in a real window, because the bpy module cannot draw."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

BLENDER = os.environ.get("MOTION_STYLE_BLENDER", "blender")
NOT_SHIPPED = shutil.ignore_patterns(".*", "__pycache__", "benchmarks", "build", "demo", "dist", "docs", "tests")
# Blender goes on after a fault in drawing. It prints a traceback, or a warning and the script's line that caused it.
FAULT = re.compile(r"Traceback|\.py:\d+|rna_ui|UILayout|^PROBLEM")


def program(name, advice):
    if found := shutil.which(name):
        return os.path.abspath(found)
    stop = pytest.fail if os.environ.get("MOTION_STYLE_REQUIRE_WINDOW") else pytest.skip
    return stop(f"Drawing needs the program '{name}'; {advice}")


@pytest.fixture
def real_blender():
    return program(BLENDER, "put Blender 4.2 or newer on the PATH, or point MOTION_STYLE_BLENDER at it")


@pytest.fixture
def display():
    """A screen that nobody sees, on the first free display number."""
    xvfb = program("Xvfb", "on Debian or Ubuntu, sudo apt install xvfb")
    command = [xvfb, "-displayfd", "1", "-screen", "0", "1000x700x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            number = server.stdout.readline().strip()
            assert number, "Xvfb did not start"
            yield f":{number}"
        finally:
            server.terminate()


def test_blender_draws_every_panel_menu_and_dialog(real_blender, display, checkout, tmp_path):
    # All that Blender reads is in its working folder, so that a sandboxed one finds it too.
    shutil.copytree(checkout, tmp_path / "extensions" / "user_default" / "motion_style", ignore=NOT_SHIPPED)
    shutil.copytree(checkout / "tests" / "fixtures" / "release_1" / "presets", tmp_path / "presets")
    shutil.copy(checkout / "tests" / "fixtures" / "release_1" / "walk.bvh", tmp_path)
    shutil.copytree(Path(__file__).parent / "in_blender", tmp_path / "in_blender")
    (tmp_path / "presets" / "Broken.json").write_text("{")
    environment = os.environ | {
        "DISPLAY": display,
        "WAYLAND_DISPLAY": "",
        "BLENDER_USER_RESOURCES": str(tmp_path),
        "MOTION_STYLE_PRESETS": str(tmp_path / "presets"),
    }
    options = ["--factory-startup", "--offline-mode", "--enable-event-simulate"]
    options += ["--window-geometry", "0", "0", "1000", "700"]
    ended = subprocess.run(
        [real_blender, *options, "--python-exit-code", "1", "--python", "in_blender/tour.py"],
        cwd=tmp_path,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=400,
    )
    print(ended.stdout)  # shown if the test fails
    assert [line for line in ended.stdout.splitlines() if FAULT.search(line)][:10] == []
    assert "The tour is over" in ended.stdout
    assert ended.returncode == 0
