"""Reading the tables that the add-on writes, and comparing them with those of an earlier release."""

import csv
import json


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def read_csv(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def lost(then, now, place=""):
    """What is gone or has changed. Tables and lists may have grown."""
    if isinstance(then, dict) and isinstance(now, dict):
        gone = [f"{place}/{key} is gone" for key in then if key not in now]
        return gone + [each for key in then if key in now for each in lost(then[key], now[key], f"{place}/{key}")]
    if isinstance(then, list) and isinstance(now, list | tuple):
        return [f"{place}/{name} is gone" for name in then if name not in now]
    return [] if then == now else [f"{place} was {then!r} and is {now!r}"]
