"""Properties of the import graph that import-linter cannot express."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import organizer
from organizer.indexing.cache_version import list_versioned_files
from organizer.runtime.app_directories import get_resource_path

PACKAGE_DIRECTORY = Path(organizer.__file__).parent
_IMPORT_PATTERN = re.compile(r"^ *from (organizer[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@pytest.fixture(scope="module")
def import_graph():
    """Map each source file to the files that it imports, including in functions and for type checking."""
    paths = {
        ".".join(path.relative_to(PACKAGE_DIRECTORY.parent).with_suffix("").parts).removesuffix(".__init__"): path
        for path in PACKAGE_DIRECTORY.rglob("*.py")
    }
    return {
        path: {
            paths.get(f"{module}.{name}", paths[module])
            for module, names in _IMPORT_PATTERN.findall(path.read_text("utf-8"))
            for name in re.findall(r"(\w+)(?: as \w+)?", names.partition("#")[0])
        }
        for path in paths.values()
    }


def test_import_graph_has_no_cycle(import_graph):
    # The contract on siblings misses a cycle through the `__init__.py` of their package.
    assert len(list(TopologicalSorter(import_graph).static_order())) == len(import_graph)


def test_code_version_covers_modules_and_resources_of_index_and_tree(import_graph):
    dependencies = [PACKAGE_DIRECTORY / package / "builder.py" for package in ("indexing", "hierarchy")]
    for path in dependencies:
        dependencies += import_graph[path].difference(dependencies)
    resource_names = {
        name
        for path in dependencies
        for name in re.findall(r'get_resource_path\(\s*"([^"]+)"', path.read_text("utf-8"))
    }
    assert {"words", "taxonomy"} <= resource_names
    resources = [get_resource_path(name) for name in resource_names]
    dependencies += [path for resource in resources for path in (resource, *resource.rglob("*")) if path.is_file()]
    assert set(dependencies) - set(map(Path, list_versioned_files())) == set()
