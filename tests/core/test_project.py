"""The layout's own rules."""

import ast
import re
import tomllib

from motion_style.core import reference, version

LAYERS = [
    "core",
    "bridge",
    "api",
    "jobs",
    "workers",
    "batch",
    "commands",
    "cli",
    "preferences",
    "operators",
    "panels",
    "registration",
]


def imports(path, package):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = ["motion_style", *package[: len(package) + 1 - node.level]] if node.level else []
            yield from ([*base, *(node.module.split(".") if node.module else []), alias.name] for alias in node.names)


def sources(checkout):
    for layer in LAYERS:
        yield from ((layer, path) for path in [*checkout.glob(f"{layer}.py"), *checkout.glob(f"{layer}/**/*.py")])


def test_imports_point_one_way(checkout):
    for layer, path in sources(checkout):
        package = path.relative_to(checkout).parts[:-1]
        for name in imports(path, package):
            if name[0] == "motion_style":
                assert LAYERS.index(name[1]) <= LAYERS.index(layer), f"{path} imports {name}"
                if package == ("core", "effects") and path.name != "__init__.py":
                    assert name[1:3] != ["core", "effects"], f"{path} imports another effect"
            assert name[0] not in ("scipy", "sklearn", "threading"), path
            assert layer != "core" or name[0] not in ("bpy", "mathutils"), path


def test_packaging_lists_every_package_and_one_version(checkout):
    project, manifest = (
        tomllib.loads((checkout / name).read_text()) for name in ("pyproject.toml", "blender_manifest.toml")
    )
    found = {".".join(["motion_style", *path.relative_to(checkout).parts[:-1]]) for _, path in sources(checkout)}
    assert set(project["tool"]["setuptools"]["packages"]) == found
    assert project["project"]["version"] == manifest["version"] == version.NUMBER


def test_the_effect_reference_is_current(checkout):
    assert (checkout / "docs/effects.md").read_text() == reference.as_markdown(), "run make docs"


def test_links_in_the_manual_lead_somewhere(checkout):
    for page in [checkout / "README.md", *checkout.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
