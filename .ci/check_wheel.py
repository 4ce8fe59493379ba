"""Build the wheel, install it in a clean environment, and use it from outside the checkout."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT_DIRECTORY = Path(__file__).resolve().parents[1]
GENERATE_DEMO_SCRIPT = """
from organizer.demo import generate_demo
from organizer.jobs import Job
print(generate_demo(Job()))
"""
LIST_RESOURCES_SCRIPT = """
from organizer.runtime.app_directories import get_resource_path
root = get_resource_path()
print(*sorted(path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file()), sep="\\n")
"""


def check_wheel(work_directory):
    def run_command(*command):
        # The tests compile the kernels, which takes far longer than interpreting them for the demo.
        environment = {**os.environ, "ORGANIZER_HOME": str(work_directory / "home"), "NUMBA_DISABLE_JIT": "1"}
        return subprocess.run(
            command, cwd=work_directory, env=environment, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    bin_directory = work_directory / "venv" / ("Scripts" if os.name == "nt" else "bin")
    python = bin_directory / "python"
    pip = (python, "-m", "pip", "--quiet", "--disable-pip-version-check")
    run_command(sys.executable, "-m", "venv", "venv")
    run_command(*pip, "wheel", "--no-deps", ROOT_DIRECTORY)
    constraints = ROOT_DIRECTORY / "constraints.txt"
    run_command(*pip, "install", "--no-compile", "--constraint", constraints, *work_directory.glob("*.whl"))

    resources = ROOT_DIRECTORY / "resources"
    expected = sorted(path.relative_to(resources).as_posix() for path in resources.rglob("*") if path.is_file())
    assert run_command(python, "-c", LIST_RESOURCES_SCRIPT).splitlines() == expected, (
        f"the wheel's resources differ from {resources}"
    )
    assert run_command(python, "-m", "organizer", "--version").startswith("Photo Organizer ")
    demo_directory = run_command(python, "-c", GENERATE_DEMO_SCRIPT).strip()
    tree = json.loads(run_command(bin_directory / "organizer", "tree", demo_directory, "--json"))
    assert sum(node["kind"] == "topic" for node in tree["folders"]) >= 5, "the demo has fewer than 5 topics"
    places = json.loads(run_command(bin_directory / "organizer", "tree", demo_directory, "--by=place", "--json"))
    assert "Norway" in [node["name"] for node in places["folders"]], "the demo's places lack Norway"
    run_command(bin_directory / "organizer", "export", demo_directory, "gallery", "--as", "html")
    assert (work_directory / "gallery" / "index.html").is_file()
    print("The wheel installs and works.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        check_wheel(Path(directory))
