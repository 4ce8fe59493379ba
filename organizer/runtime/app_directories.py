"""The application's data, cache and resource directories."""

import os
from pathlib import Path

import platformdirs

_APP_NAME = "photo-organizer"


def get_data_directory() -> Path:
    """Return the directory for user data that cannot be regenerated."""
    home = os.environ.get("ORGANIZER_HOME")
    return Path(home, "data").absolute() if home else platformdirs.user_data_path(_APP_NAME, appauthor=False)


def get_cache_directory() -> Path:
    """Return the directory for data that can be regenerated from the photos."""
    home = os.environ.get("ORGANIZER_HOME")
    return Path(home, "cache").absolute() if home else platformdirs.user_cache_path(_APP_NAME, appauthor=False)


def get_resource_path(*parts: str) -> Path:
    """Return the path of a bundled file: inside the package in a wheel, next to the package in a checkout."""
    package_directory = Path(__file__).parents[1]
    installed_directory = package_directory / "resources"
    resource_directory = installed_directory if installed_directory.is_dir() else package_directory.parent / "resources"
    return resource_directory.joinpath(*parts)
