"""A Blender window with the zip installed, on a screen of its own, worked by mouse and keys. Needs Xvfb and xdotool."""

import os
import subprocess
import tempfile
import time
from contextlib import contextmanager

from PIL import ImageGrab

DISPLAY = ":78"
_scratch = tempfile.TemporaryDirectory()
os.environ |= {"BLENDER_USER_RESOURCES": _scratch.name, "MOTION_STYLE_PRESETS": _scratch.name, "DISPLAY": DISPLAY}

# Without a window manager, a file browser in a window of its own would get no keys.
_PREFERENCES = """
import bpy
bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
bpy.ops.wm.save_userpref()
"""


def install(blender, package):
    subprocess.run([blender, "-c", "extension", "install-file", "-r", "user_default", "-e", package], check=True)
    subprocess.run([blender, "-b", "--python-expr", _PREFERENCES], check=True)


@contextmanager
def window(blender, width, height, *arguments):
    screen = subprocess.Popen(["Xvfb", DISPLAY, "-screen", "0", f"{width}x{height}x24", "-nolisten", "tcp"])
    time.sleep(2)
    program = subprocess.Popen([blender, "--window-geometry", "0", "0", str(width), str(height), *arguments])
    time.sleep(16)
    try:
        yield
    finally:
        for process in (program, screen):
            process.terminate()
            process.wait()


def _do(*words, wait=0.0):
    subprocess.run(["xdotool", *map(str, words)], check=True)
    time.sleep(wait)


def hover(x, y):
    _do("mousemove", x - 3, y, "sleep", 0.3, "mousemove", x, y, wait=0.4)


def click(x, y, wait=1.5):
    hover(x, y)
    _do("click", 1, wait=wait)


def ctrl_click(x, y, wait=1.5):
    hover(x, y)
    _do("keydown", "ctrl", "sleep", 0.2, "click", 1, "sleep", 0.2, "keyup", "ctrl", wait=wait)


def drag(start, end, wait=1.5):
    hover(*start)
    _do("mousedown", 1, wait=0.3)
    for _ in range(6):  # by relative moves, because a slider puts the pointer back as it goes
        _do("mousemove_relative", "--", *((b - a) // 6 for a, b in zip(start, end, strict=True)), wait=0.3)
    _do("mouseup", 1, wait=wait)


def press(key, wait=1.0):
    _do("key", key, wait=wait)


def write(text):
    _do("type", "--delay", 30, "--", text, wait=0.5)


def fill_in(x, y, text, wait=2.0):
    click(x, y, wait=0.8)
    press("ctrl+a", wait=0.2)
    write(text)
    press("Return", wait)


def picture(pointer=(600, 150)):
    """`pointer` is a place where it raises no tooltip, or None to leave a menu open."""
    if pointer:
        hover(*pointer)
    time.sleep(1)
    return ImageGrab.grab(xdisplay=DISPLAY)
