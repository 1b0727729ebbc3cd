"""The tutorial's shot, made in the open scene: a parent and a child walk hand in hand to a bench, and sit down."""

from bpy.types import Object

from .. import api

_LOOKS_UP = "1.5:0,2.3:1,4.6:1,5.4:0"  # seconds, and the influence


def make() -> tuple[list[Object], list[Object]]:
    """The two characters, and the set."""
    things = api.add_sample_set()
    parent, child = api.add_sample("sit"), api.add_sample("sit")
    parent.name, child.name = "Parent", "Child"
    child.location.x = 1
    api.apply("child", child, age=6)
    api.apply("follow", parent, path="Path", to="Mark")
    api.apply("adapt", parent, to=["Ground", "Bench"])
    api.apply("follow", child, beside="Parent")
    api.apply("adapt", child, to=["Ground", "Bench"])
    api.apply("look_at", child, target="Parent", influence=_LOOKS_UP)
    api.apply("hold_hands", parent, partner="Child")

    api.apply_preset("Sad", parent, amount=0.7)
    things["bench"].location.x += 0.5
    api.refresh(parent, fit_range=True)
    return [parent, child], [things["ground"], things["bench"]]
