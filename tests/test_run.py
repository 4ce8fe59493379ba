"""Tests of how run.py selects a Python and installs packages, with fake programs that record their arguments."""

import runpy
import shutil
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the fake programs are shell scripts for Linux")

SUPPORTED_PYTHON = Path(sys.executable).resolve()


@pytest.fixture
def install_qt_libraries(tmp_path, monkeypatch):
    (tmp_path / "sh").symlink_to("/bin/sh")
    (tmp_path / "apt-get").write_text(f'#!/bin/sh\necho "$@" >> "{tmp_path}/calls"\n')
    (tmp_path / "apt-get").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    script = runpy.run_path(str(Path(__file__).parents[1] / "run.py"))
    script["QT_LIBRARIES"]["libabsent.so.1"] = ("libabsent1", "absent")
    return script["install_qt_libraries"]


def test_install_qt_libraries_as_root_installs_only_missing(install_qt_libraries, tmp_path, monkeypatch):
    monkeypatch.setattr("os.geteuid", lambda: 0)
    monkeypatch.setattr(sys, "stderr", sys.__stderr__)
    with pytest.raises(SystemExit, match="missing"):  # This package manager installs nothing.
        install_qt_libraries()
    assert (tmp_path / "calls").read_text().splitlines() == ["update", "install -y libabsent1"]


def test_install_qt_libraries_as_user_prints_command(install_qt_libraries, tmp_path, monkeypatch):
    monkeypatch.setattr("os.geteuid", lambda: 1000)
    with pytest.raises(SystemExit, match="sudo sh -c 'apt-get update; apt-get install -y libabsent1'"):
        install_qt_libraries()
    assert not (tmp_path / "calls").exists()


@pytest.fixture
def script(tmp_path, monkeypatch):
    """Return the globals of run.py, for a checkout in `tmp_path` that is run by an unsupported Python."""
    for name in ("run.py", "pyproject.toml", "constraints.txt"):
        shutil.copy(Path(__file__).parents[1] / name, tmp_path)
    (tmp_path / "python3.15").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "python3.15").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    script = runpy.run_path(str(tmp_path / "run.py"))
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python3.15"))
    monkeypatch.setattr(sys, "stderr", sys.__stderr__)
    return script


def test_find_python_unsupported_version_finds_or_names_another(script, tmp_path):
    with pytest.raises(SystemExit, match=r"Python 3\.11 to 3\.14.*Install Python 3\.13"):
        script["find_python"]()
    (tmp_path / "python3.12").symlink_to(SUPPORTED_PYTHON)
    assert script["find_python"]() == ["python3.12"]


def test_install_packages_after_failure_recreates_environment(script, tmp_path):
    # This Python passes the probe, and its environments cannot install anything.
    (tmp_path / "python3.12").write_text(
        f'#!/bin/sh\n[ "$2" = venv ] || exit 0\necho "$3" >> "{tmp_path}/calls"\n'
        '/bin/mkdir -p "$4/bin"\n/bin/ln -sf /bin/false "$4/bin/python"\n'
    )
    (tmp_path / "python3.12").chmod(0o755)
    for _ in range(2):
        with pytest.raises(SystemExit, match=r"glibc 2\.28 .* This system is Linux"):
            script["install_packages"]("")
    assert (tmp_path / "calls").read_text().split() == ["--clear", "--clear"]
