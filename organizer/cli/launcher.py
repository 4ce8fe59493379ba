"""The `launcher` command, which adds the program to the desktop's application menu."""

import os
import plistlib
import re
import shlex
import sys
from pathlib import Path
from typing import Annotated

import platformdirs
import typer

from organizer.cli.console import print_diagnostic
from organizer.errors import OrganizerError
from organizer.runtime.app_directories import get_resource_path

_APP_NAME = "Photo Organizer"


def install_launcher(
    remove: Annotated[bool, typer.Option("--remove", help="Take the launcher away again.")] = False,
) -> None:
    """Add Photo Organizer to the applications menu."""
    build_files = {"darwin": _build_macos_files, "win32": _build_windows_files}.get(sys.platform, _build_linux_files)
    try:
        for path, text in build_files().items():
            if remove:
                path.unlink(missing_ok=True)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(os.fsencode(text))
                path.chmod(0o755)
            print_diagnostic(f"{'Removed' if remove else 'Wrote'} {path}.")
    except OSError as error:
        raise OrganizerError(f"Cannot write {error.filename}: {error.strerror}.") from error


def _build_linux_files() -> dict[Path, str]:
    # The desktop entry specification escapes a command twice: as a quoted argument, and then as a string.
    python = re.sub(r'["`$\\]', r"\\\g<0>", sys.executable).replace("\\", "\\\\").replace("%", "%%")
    entry = {
        "Type": "Application",
        "Name": _APP_NAME,
        "Comment": "Sort a photo folder into topics",
        "Exec": f'"{python}" -P -m organizer %f',
        "Icon": get_resource_path("icons", "organizer.svg"),
        "Categories": "Graphics;Photography;",
        "Terminal": "false",
    }
    text = "[Desktop Entry]\n" + "".join(f"{key}={value}\n" for key, value in entry.items())
    return {platformdirs.user_data_path() / "applications" / "photo-organizer.desktop": text}


def _build_macos_files() -> dict[Path, str]:
    contents = Path.home() / "Applications" / f"{_APP_NAME}.app" / "Contents"
    bundle_info = {"CFBundleName": _APP_NAME, "CFBundleExecutable": "organizer", "CFBundlePackageType": "APPL"}
    return {
        contents / "Info.plist": plistlib.dumps(bundle_info).decode(),
        contents / "MacOS" / "organizer": f"#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m organizer\n",
    }


def _build_windows_files() -> dict[Path, str]:
    menu = platformdirs.user_data_path(roaming=True) / "Microsoft" / "Windows" / "Start Menu" / "Programs"
    python = str(Path(sys.executable).with_name("pythonw.exe")).replace("%", "%%")
    return {menu / f"{_APP_NAME}.cmd": f'@chcp 65001 >nul\r\n@start "" "{python}" -P -m organizer\r\n'}
