"""How much memory this process can count on."""

import ctypes
import math
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

# Where Linux says what a container may use, in the second and the first version of control groups.
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@cache
def usable_bytes() -> float:
    """The machine's memory, or what a container or `ulimit` leaves of it.

    Asked once, so that a clip which was let in is not refused later for the room that it takes itself.
    """
    return min(_installed(), _container_limit(), _room_under_ulimit())


def _installed() -> float:
    if sys.platform == "win32":
        status = (ctypes.c_uint64 * 8)(64)  # MEMORYSTATUSEX: its own size first, then the physical memory
        return status[1] if ctypes.windll.kernel32.GlobalMemoryStatusEx(status) else math.inf
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def _container_limit() -> float:
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # no limit is written as "max"
            return int(Path(path).read_bytes())
    return math.inf


def _room_under_ulimit() -> float:
    if sys.platform != "linux":  # the others do not enforce one
        return math.inf
    import resource

    caps = [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    taken = [0, 0]
    with suppress(OSError):
        pages = Path("/proc/self/statm").read_bytes().split()
        taken = [int(pages[field]) * resource.getpagesize() for field in (0, 5)]  # address space, and data
    room = [cap - used for cap, used in zip(caps, taken, strict=True) if cap != resource.RLIM_INFINITY]
    return max(min(room, default=math.inf), 0)
