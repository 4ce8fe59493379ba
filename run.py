#!/usr/bin/env python3
"""Create .venv/ if it is missing or outdated, then run Photo Organizer. Requires only Python 3.11 to 3.14.

python3 run.py [ARGS]           the same as `organizer ARGS`; try --demo or --help
python3 run.py --test [ARGS]    the tests, with any arguments for pytest
python3 run.py --lint           ruff, mypy and import-linter
"""

# Modules that only installation needs are imported lazily, to keep later starts fast.
import os
import sys
import zlib

ROOT_DIRECTORY = os.path.dirname(os.path.realpath(__file__))
VENV_DIRECTORY = os.path.join(ROOT_DIRECTORY, ".venv")
BIN_DIRECTORY = os.path.join(VENV_DIRECTORY, "Scripts" if os.name == "nt" else "bin")
VENV_PYTHON = os.path.join(BIN_DIRECTORY, "python.exe" if os.name == "nt" else "python")
# These are the limits of the dependencies' wheels, which tools/check_platforms.py verifies.
PYTHON_VERSIONS = ("3.11", "3.12", "3.13", "3.14")
SUPPORTED_SYSTEMS = "64-bit Windows, macOS 14 or newer on Apple silicon, and Linux with glibc 2.28 (2.31 on ARM)"
# Without this, the first tree waits for numba.
WARM_UP_SCRIPT = """
from organizer.jobs import Job
from organizer.library.jit_warmup import compile_kernels
compile_kernels(Job())
"""

# The libraries that Qt links on Linux, with their Debian and Arch packages. RPM systems install by library name.
QT_LIBRARIES = {
    "libEGL.so.1": ("libegl1", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd"),
    "libX11-xcb.so.1": ("libx11-xcb1", "libx11"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
    "libxcb-xkb.so.1": ("libxcb-xkb1", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
}


def main(arguments: "list[str]") -> None:
    task = {"--test": "test", "--lint": "lint"}.get(arguments[0] if arguments else "", "")
    if task == "test" or arguments in ([], ["--demo"]) or (len(arguments) == 1 and os.path.isdir(arguments[0])):
        install_qt_libraries()
    install_packages("test,lint" if task else "")
    if task:
        os.chdir(ROOT_DIRECTORY)
    if task == "lint":
        sys.exit(run_linters())
    exec_command([VENV_PYTHON, "-P", "-m", *(["pytest", *arguments[1:]] if task else ["organizer", *arguments])])


def install_packages(extra: str) -> None:
    """Install the pinned packages and `extra`, unless marker files show that they are installed."""
    checksum = compute_install_checksum()
    marker_paths = [os.path.join(VENV_DIRECTORY, f"ready-{name}-{checksum}") for name in ("program", extra) if name]
    if os.path.exists(VENV_PYTHON) and all(map(os.path.exists, marker_paths)):
        return
    import platform

    # After a failed installation, new pins, a moved checkout or a removed Python, nothing in .venv/ can be trusted.
    if not (os.path.exists(VENV_PYTHON) and os.path.exists(marker_paths[0])):
        create_virtual_environment(find_python())
    print_diagnostic("Installing what Photo Organizer needs into .venv/. This happens once, and takes a minute or two.")
    options = ["--disable-pip-version-check", "--only-binary=:all:", "--no-compile", "--quiet"]
    pip_install = [VENV_PYTHON, "-m", "pip", "install", *options]
    if not run_command(
        [*pip_install, "--constraint", "constraints.txt", "--editable", f".[{extra}]" if extra else "."]
    ):
        sys.exit(
            "The packages could not be installed; pip's reason is above. They need a network connection, and exist "
            f"for {SUPPORTED_SYSTEMS}. This system is {platform.platform()}."
        )
    # pip would skip the editable package, and spend 50 MB on the dependencies' own tests.
    compile_options = ["-q", "-j", "0", "-x", r"site-packages.*[/\\](tests?|lexers|PySide6.scripts)[/\\]"]
    run_command([VENV_PYTHON, "-m", "compileall", *compile_options, "organizer", VENV_DIRECTORY], is_quiet=True)
    run_command([VENV_PYTHON, "-c", WARM_UP_SCRIPT])
    for marker_path in marker_paths:
        open(marker_path, "w").close()


def find_python() -> "list[str]":
    """Return the command of a supported Python: the running one if possible, or else the newest one installed."""
    import shutil

    probe = (
        "import sys, sysconfig\n"
        f"assert '%d.%d' % sys.version_info[:2] in {PYTHON_VERSIONS} and sys.maxsize > 2**32\n"
        "assert not sysconfig.get_config_var('Py_GIL_DISABLED')"
    )
    commands = [[sys.executable]]
    for version in reversed(PYTHON_VERSIONS):
        commands += [[f"python{version}"], ["py", f"-{version}"]]
    for command in commands:
        if shutil.which(command[0]) and run_command([*command, "-I", "-c", probe], is_quiet=True):
            return command
    sys.exit(
        f"Photo Organizer needs a standard 64-bit Python {PYTHON_VERSIONS[0]} to {PYTHON_VERSIONS[-1]}, and this is "
        f"{sys.version.split()[0]}. Install Python {PYTHON_VERSIONS[-2]} beside it, and run this again."
    )


def create_virtual_environment(python_command: "list[str]") -> None:
    if not run_command([*python_command, "-m", "venv", "--clear", VENV_DIRECTORY]):
        sys.exit(
            f"Cannot create {VENV_DIRECTORY}. On Debian and Ubuntu, run `sudo apt-get install python3-venv` first."
        )


def compute_install_checksum() -> str:
    checksum = zlib.crc32(os.fsencode(ROOT_DIRECTORY))
    for name in ("pyproject.toml", "constraints.txt"):
        with open(os.path.join(ROOT_DIRECTORY, name), "rb") as file:
            checksum = zlib.crc32(file.read(), checksum)
    return f"{checksum:08x}"


def install_qt_libraries() -> None:
    """Install missing libraries if running as root; otherwise offer to use sudo, or print the command."""
    if sys.platform != "linux" or not (missing := find_missing_libraries()):
        return
    import shutil

    command = build_install_command(missing)
    if command and os.geteuid() == 0:
        print_diagnostic(f"Installing the system libraries that the window needs: {command}")
        run_command(["sh", "-c", command])
    elif command:
        command = f"sudo sh -c '{command}'"
        if shutil.which("sudo") and sys.stdin.isatty():
            print_diagnostic(f"The window needs some system libraries. This installs them:\n\n    {command}\n")
            if input("Run it now? [y/N] ").strip().lower() in ("y", "yes"):
                run_command(["sh", "-c", command])
    if missing := find_missing_libraries():
        instructions = f"Install them with:\n\n    {command}" if command else f"Install {', '.join(missing)}."
        sys.exit(f"The window needs some system libraries that are missing. {instructions}")


def find_missing_libraries() -> "list[str]":
    import ctypes

    def can_load_library(library: str) -> bool:
        try:
            return bool(ctypes.CDLL(library))
        except OSError:
            return False

    return [library for library in QT_LIBRARIES if not can_load_library(library)]


def build_install_command(libraries: "list[str]") -> "str | None":
    import shutil

    debian, arch = (" ".join(sorted({QT_LIBRARIES[library][column] for library in libraries})) for column in (0, 1))
    rpm = " ".join(f'"{library}()(64bit)"' for library in libraries)
    commands = {
        "apt-get": f"apt-get update; apt-get install -y {debian}",
        "dnf": f"dnf install -y {rpm}",
        "zypper": f"zypper --non-interactive install {rpm}",
        "pacman": f"pacman -S --needed --noconfirm {arch}",
    }
    return next((command for manager, command in commands.items() if shutil.which(manager)), None)


def run_linters() -> int:
    checks = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports", "--no-cache"])
    results = [run_command([os.path.join(BIN_DIRECTORY, program), *arguments]) for program, *arguments in checks]
    return 0 if all(results) else 1


def run_command(command: "list[str]", *, is_quiet: bool = False) -> bool:
    """Run `command` and return whether it succeeded. Its output goes to stderr, leaving stdout to the application."""
    import subprocess

    output = subprocess.DEVNULL if is_quiet else sys.stderr
    return subprocess.run(command, cwd=ROOT_DIRECTORY, stdout=output, stderr=output).returncode == 0


def exec_command(command: "list[str]") -> None:
    if os.name == "nt":  # On Windows, exec returns to the shell immediately and loses the exit status.
        import subprocess

        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def print_diagnostic(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
