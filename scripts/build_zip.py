"""Build and validate the extension with Blender's own tool. Usage: build_zip.py FOLDER"""

import subprocess
import sys
from pathlib import Path

import bpy

checkout, folder = Path(__file__).resolve().parents[1], Path(sys.argv[1])
tool = next(Path(bpy.utils.resource_path("LOCAL")).glob("scripts/addons_core/bl_pkg/cli/blender_ext.py"))
folder.mkdir(parents=True, exist_ok=True)
subprocess.run([sys.executable, tool, "build", "--source-dir", checkout, "--output-dir", folder], check=True)
for built in folder.glob("motion_style-*.zip"):
    subprocess.run([sys.executable, tool, "validate", built], check=True)
