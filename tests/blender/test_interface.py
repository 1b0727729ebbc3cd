import bpy
import pytest

from motion_style import operators
from motion_style.panels import add_step, menus

PUBLIC = [item for item in operators.CLASSES if issubclass(item, bpy.types.Operator)]


@pytest.mark.parametrize("operator", PUBLIC, ids=lambda operator: operator.bl_idname)
def test_every_operator_and_control_has_a_tooltip(operator):
    described = getattr(bpy.ops.motion_style, operator.bl_idname.split(".")[1]).get_rna_type()
    shown = [item for item in described.properties if not item.is_hidden and item.identifier != "rna_type"]
    assert described.description and [item.identifier for item in shown if not item.description] == []


def test_search_finds_every_operator_because_a_menu_holds_it():
    elsewhere = {"import_motion", "export_motion", "add_sample", "paint_contacts", "remove_step", "mute_step"}
    elsewhere |= {"move_step", "duplicate_step", "add_sample_set"}
    names = {item.bl_idname.split(".")[1] for item in PUBLIC if "INTERNAL" not in item.bl_options}
    assert names - elsewhere == {
        *menus.TOOLS.split(),
        *(own.effect for _, group in add_step.GROUPS.values() for own in group),
    }
