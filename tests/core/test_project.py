"""The layout's own rules."""

import ast
import re
import tomllib

from motion_style.commands import manual
from motion_style.core import version

from support import outside
from support.terminal import printed

# Each imports only itself and those before it.
LAYERS = """
core.version core.errors core.notes core.settings core.capacity core.interruption core.side_process
core.maths core.clip core.world core.anatomy core.contact core.analysis core.solve core.formats core.display
core.effects.base core.effects.drafts core.effects.finger_poses
core.effects.proposal core.effects.scope core.effects.stride core.effects.acting
FAMILIES core.effects.catalogue core.recipes core.review core.study
bridge.data bridge.rig bridge.history bridge.convert bridge.io bridge.edit bridge.preview
api batch commands cli preferences operators panels registration
""".split()  # noqa: SIM905
FAMILIES = [
    f"core.effects.{name}"
    for name in ("time", "size", "cleanup", "style", "gesture", "cartoon", "join", "game", "staging")
]
NOT_SHIPPED = ("tests", "benchmarks", "scripts", "examples", "build")


def sources(checkout):
    """Each module's dotted name in the package, and its file."""
    folders = [path.parent for path in checkout.glob("*/__init__.py") if path.parent.name not in NOT_SHIPPED]
    for path in [*checkout.glob("[a-z]*.py"), *(path for folder in folders for path in folder.rglob("*.py"))]:
        yield ".".join(path.relative_to(checkout).with_suffix("").parts), path


def imports(module, path):
    package = module.split(".")[:-1]
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = ["motion_style", *package[: len(package) + 1 - node.level]] if node.level else []
            yield from (".".join([*base, *filter(None, [node.module]), alias.name]) for alias in node.names)


def own_imports(module, path):
    return [name.removeprefix("motion_style.") for name in imports(module, path) if name.startswith("motion_style.")]


def layer_of(module):
    (layer,) = [name for name in LAYERS + FAMILIES if f"{module}.".startswith(f"{name}.")]
    return layer


def rank(layer):
    return LAYERS.index("FAMILIES" if layer in FAMILIES else layer)


def test_imports_point_one_way_and_no_family_of_effects_uses_another(checkout):
    for module, path in sources(checkout):
        for name in own_imports(module, path):
            ours, theirs = layer_of(module), layer_of(name)
            assert theirs == ours or rank(theirs) < rank(ours), f"{module} imports {name}"


def test_effects_only_propose_and_never_import_the_solver(checkout):
    """Those that choose among solved candidates are handed it in their context."""
    plain_data_and_ik = tuple(f"core.solve.{name}" for name in ("constraints", "problem", "two_bone"))
    for module, path in sources(checkout):
        if module.startswith("core.effects.") and module != "core.effects.base":
            of_solver = [name for name in own_imports(module, path) if name.startswith("core.solve")]
            assert [name for name in of_solver if not name.startswith(plain_data_and_ik)] == [], module


def test_the_interface_changes_data_only_through_the_api_and_batches(checkout):
    only_read = """
    data.current data.selection data.stored data.tracks.track_of rig.characters rig.contact_marks rig.rigify
    data.background data.results data.paths data.scene_range rig.nla history.influence_names
    history.records history.changes history.stepped convert.reading io.inputs io.references preview.shown preview.video
    """
    allowed = tuple(f"bridge.{name}" for name in only_read.split())
    for module, path in sources(checkout):
        if module.startswith(("operators.", "panels.", "preferences")):
            assert [n for n in own_imports(module, path) if n.startswith("bridge") and not n.startswith(allowed)] == []


def test_only_what_blender_ships_is_imported_and_the_core_needs_no_blender(checkout):
    for module, path in sources(checkout):
        packages = {name.partition(".")[0] for name in imports(module, path)}
        assert packages.isdisjoint({"scipy", "sklearn", "threading"}), module
        assert "ThreadPoolExecutor" not in path.read_text(encoding="utf-8"), module
        assert not module.startswith("core.") or packages.isdisjoint({"bpy", "mathutils", "bmesh"}), module


def test_packaging_lists_every_package_and_one_version(checkout):
    project, manifest = (
        tomllib.loads((checkout / name).read_text()) for name in ("pyproject.toml", "blender_manifest.toml")
    )
    found = {".".join(["motion_style", *path.relative_to(checkout).parts[:-1]]) for _, path in sources(checkout)}
    assert set(project["tool"]["setuptools"]["packages"]) == found
    assert project["project"]["version"] == manifest["version"] == version.NUMBER


def test_the_command_line_tells_the_version_that_the_changelog_begins_with(checkout):
    newest = re.search(r"^## (.*)", (checkout / "CHANGELOG.md").read_text(), re.MULTILINE)[1]
    assert printed("--version") == f"motion-style {newest}\n"


def test_the_effect_reference_is_current(checkout):
    assert (checkout / "docs/effects.md").read_text() == manual.as_markdown(), "run make docs"


def test_links_in_the_manual_lead_somewhere(checkout):
    for page in [*checkout.glob("*.md"), *checkout.glob("docs/**/*.md")]:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_bundled_jspsych_is_the_published_one(checkout):
    published = outside.NODE / "node_modules"
    if not (published / "jspsych").is_dir():
        outside.missing("jsPsych")
    scripts = list((checkout / "core/study/page/jspsych").glob("*.js"))
    assert scripts
    for script in scripts:
        package = published / ("jspsych" if script.stem == "jspsych" else f"@jspsych/{script.stem}")
        theirs = (package / "dist/index.browser.min.js").read_text().partition("//# sourceMappingURL")[0]
        assert script.read_text().strip() == theirs.strip(), script.name
