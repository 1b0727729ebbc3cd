#!/bin/sh
# Makes a virtual environment with this checkout and Blender's bpy module in it.
# Usage: setup.sh VENV [BPY_REQUIREMENT] [PYTHON]
set -eu
venv=$1 bpy=${2:-} python=${3:-}

# bpy is built for one Python version each.
case $bpy in
    "") wanted="3.11 3.13" ;;
    *4.*) wanted=3.11 ;;
    *) wanted=3.13 ;;
esac
version() { "$1" -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null; }

if [ ! -x "$venv/bin/pip" ]; then
    for minor in $wanted; do
        for candidate in "python$minor" python3 "${PYENV_ROOT:-$HOME/.pyenv}/versions/$minor".*/bin/python; do
            if [ -z "$python" ] && [ "$(version "$candidate")" = "$minor" ]; then python=$candidate; fi
        done
    done
    if [ -z "$python" ]; then
        echo "Blender's bpy module needs Python $(echo "$wanted" | sed 's/ / or /'). Install it, or pass PYTHON=/path/to/python." >&2
        exit 1
    fi
    "$python" -m venv "$venv" || {
        echo "Python cannot make a virtual environment. On Debian or Ubuntu: sudo apt install python3-venv" >&2
        exit 1
    }
fi

if [ -z "$bpy" ]; then
    if [ "$(version "$venv/bin/python")" = 3.11 ]; then bpy="bpy==4.5.*"; else bpy=bpy; fi
fi
stamp="$PWD $bpy $(cksum <pyproject.toml)"
[ "$(cat "$venv/.ready" 2>/dev/null)" != "$stamp" ] || exit 0

echo "Installing $bpy into $venv (about 1 GB)..."
"$venv/bin/pip" install --quiet --disable-pip-version-check "$bpy" -e ".[test]"
if ! problem=$("$venv/bin/python" -c "import bpy" 2>&1); then
    echo "$problem" | tail -n 1 >&2
    echo "Blender needs a system library that is missing. On Debian or Ubuntu:" >&2
    echo "  sudo apt install $(xargs <scripts/system-packages.txt)" >&2
    exit 1
fi
# pip compiles what it installs, but not a checkout that it links to.
"$venv/bin/python" -m compileall -q batch commands core
echo "$stamp" >"$venv/.ready"
