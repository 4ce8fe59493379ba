"""Resolve the pinned dependencies from wheels alone, at and just beyond each limit that the README states. Needs uv.

uv ignores upper limits on the Python version. pip applies them, so an earlier Qt is not available with Python 3.14.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT_DIRECTORY = Path(__file__).resolve().parents[1]
PYTHON_VERSIONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
ALL, NONE = PYTHON_VERSIONS[:-1], ()
# (uv's name of the platform, macOS version): the Python versions that are expected to resolve.
EXPECTED_VERSIONS = {
    ("x86_64-pc-windows-msvc", ""): ALL,
    ("aarch64-pc-windows-msvc", ""): ALL[1:],
    ("i686-pc-windows-msvc", ""): NONE,
    ("aarch64-apple-darwin", "14.0"): ALL,
    ("aarch64-apple-darwin", "13.0"): NONE,
    ("x86_64-apple-darwin", "15.0"): NONE,
    ("x86_64-manylinux_2_34", ""): ALL,
    ("x86_64-manylinux_2_28", ""): ALL,
    ("x86_64-manylinux_2_17", ""): NONE,
    ("aarch64-manylinux_2_39", ""): ALL,
    ("aarch64-manylinux_2_31", ""): ALL,
    ("aarch64-manylinux_2_28", ""): NONE,
    ("x86_64-unknown-linux-musl", ""): NONE,
}


def can_resolve(platform: str, macos_version: str, python_version: str) -> bool:
    command = ["uv", "pip", "compile", "pyproject.toml", "--constraint=constraints.txt", "--only-binary=:all:"]
    command += [f"--python-platform={platform}", f"--python-version={python_version}", "--quiet"]
    environment = {**os.environ, "MACOSX_DEPLOYMENT_TARGET": macos_version}
    result = subprocess.run(command, cwd=ROOT_DIRECTORY, env=environment, capture_output=True, text=True)
    if result.returncode and "No solution found" not in result.stderr:
        sys.exit(result.stderr)
    return not result.returncode


def main() -> None:
    mismatch_count = 0
    for (platform, macos_version), expected in EXPECTED_VERSIONS.items():
        actual = tuple(version for version in PYTHON_VERSIONS if can_resolve(platform, macos_version, version))
        note = "" if actual == expected else f"  (expected: {', '.join(expected) or 'none'})"
        print(f"{platform} {macos_version}".ljust(32), ", ".join(actual) or "none", note)
        mismatch_count += actual != expected
    sys.exit(1 if mismatch_count else 0)


if __name__ == "__main__":
    main()
