"""The programs that show our pages and lists: Chromium, for reviews and with the real jsPsych, and PsychoPy."""

import json
import os
import shutil
import subprocess
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from .outside import NODE, missing

PSYCHOPY = NODE.parents[2] / ".venv-psychopy" / "bin" / "python"


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        fault = self.server.faults.pop(0) if self.path.endswith(".mp4") and self.server.faults else None
        if fault == "stall":
            self.rfile.read(1)  # until the browser gives up
        elif fault:
            self.send_error(fault)
        else:
            super().do_GET()


@contextmanager
def hosted(folder, faults=()):
    """The address of a static host of that folder alone. The first videos get the `faults`: a status, or "stall"."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server:
        server.faults = list(faults)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def _chromium():
    browser = shutil.which("chromium")
    if not browser or not (NODE / "node_modules" / "playwright-core").is_dir():
        missing("Chromium or Playwright")
    return browser


def review(page):
    """What a reviewer saw who clicked on each clip."""
    done = subprocess.run(
        ["node", NODE / "reviewer.js", _chromium(), page], capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def take_part(url, answers, save_as, **more):
    """What a viewer saw who gave `answers`, by video and then by a part of the question's text."""
    request = save_as.with_suffix(".request")
    asked = {"browser": _chromium(), "url": url, "answers": answers, "saveAs": save_as, **more}
    request.write_text(json.dumps(asked, default=str))
    done = subprocess.run(["node", NODE / "viewer.js", request], capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


# Runs a loop over a list as Builder's scripts do, and saves PsychoPy's own wide file.
_PSYCHOPY = """
import json, sys
from psychopy import data, experiment
listed, saved, info, answers = sys.argv[1], sys.argv[2], *map(json.loads, sys.argv[3:])
conditions, columns = data.importConditions(listed, returnFieldNames=True)
builder = experiment.Experiment()
for name in ("trial", "trials", "thisTrial", "movie", "key_resp", "slider", "textbox", "text", "instructions"):
    builder.namespace.add(name)
run = data.ExperimentHandler(extraInfo=info, savePickle=False, saveWideText=False, autoLog=False)
run.addData("key_resp_start.keys", "space")
run.nextEntry()
loop = data.TrialHandler2(conditions, nReps=1, method="sequential", name="trials", autoLog=False)
run.addLoop(loop)
for trial in loop:
    for column, value in answers[trial["stimulus"]].items():
        loop.addData(column, value)
    run.nextEntry()
run.saveAsWideText(saved, delim=",", fileCollisionMethod="overwrite")
clashes = [name for name in columns if builder.namespace.exists(name) or builder.namespace.isPossiblyDerivable(name)]
print(json.dumps({"conditions": conditions, "clashes": clashes}, default=int))
"""


def run_in_psychopy(listed, save_as, info, answers):
    """The list's conditions as PsychoPy reads them, and the columns whose names clash there."""
    if not PSYCHOPY.exists():
        missing("PsychoPy")
    command = [PSYCHOPY, "-c", _PSYCHOPY, listed, save_as, json.dumps(info), json.dumps(answers)]
    home = {"HOME": str(save_as.parent), "XDG_CONFIG_HOME": str(save_as.parent)}  # where it keeps preferences
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | home)
    assert done.returncode == 0, done.stderr
    return json.loads(next(line for line in done.stdout.splitlines() if line.startswith("{")))
