"""Making a call as a long click does."""

import time

from motion_style.bridge.data import background
from motion_style.bridge.edit import running


def in_the_background(call, meanwhile=lambda: None):
    """The result of a call that has no patience, and how often it was broken off."""
    running.MEMORY.clear()
    job, breaks = background.Job(0), 0
    while True:
        try:
            with job.attempt():
                return call(), breaks
        except background.StillComputing:
            breaks += 1
            meanwhile()
            while job.is_computing:
                time.sleep(0.02)
