"""The command line, also in a process of its own for what cannot be tried in the tests' own."""

import contextlib
import io
import os
import subprocess
import sys
from pathlib import Path

from motion_style import cli

PACKAGE = Path(__file__).resolve().parents[2]
_START = """
import importlib.util, os, resource, sys
spec = importlib.util.spec_from_file_location("motion_style", {init!r})
sys.modules["motion_style"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["motion_style"])
from motion_style import cli
{first}
sys.exit(cli.main(sys.argv[1:]))
"""


def start(*arguments, first="", environment=None, **streams):
    """`first` is Python that runs just before the command."""
    code = _START.format(init=str(PACKAGE / "__init__.py"), first=first)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"} | (environment or {})
    return subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)], env=environment, **streams)


def run(*arguments, **options):
    """The exit status, and all that was printed."""
    process = start(*arguments, **options)
    printed = b"".join(filter(None, process.communicate(timeout=400)))
    return process.returncode, printed.decode("utf-8", "replace")


def memory_cap(gigabytes):
    """As `ulimit -v` sets it."""
    return f"resource.setrlimit(resource.RLIMIT_AS, [{int(gigabytes * 1e9)}] * 2)"


def tree(folder):
    """Everything under a folder, hidden or not, with each file's bytes."""
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def apply(source, result, *options):
    """In this process. Returns the result's path."""
    assert cli.main(["apply", str(source), "-o", str(result), *map(str, options)]) == 0
    return result


def printed(*arguments, status=0):
    """What the command line prints in this process: its output if it succeeds, and else its complaint."""
    output, errors = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(errors):
        ended = cli.main([str(argument) for argument in arguments])
    assert ended == status, errors.getvalue()
    return errors.getvalue() if status else output.getvalue()
