"""Packages that only benchmarks need, each installed on first use into a folder of its own in the user's cache."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import platformdirs

CACHE = platformdirs.user_cache_path("surefoot-bench")


class NotInstalled(Exception):
    """The package's installer is missing, or it failed."""


def npm_package(name: str, version: str) -> Path:
    """The package's folder. Install scripts are not run, since they may fetch from outside the registry."""

    def commands(folder: Path) -> list[list[str]]:
        quiet = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"]
        return [["npm", "install", "--prefix", str(folder), *quiet, f"{name}@{version}"]]

    return _installed(name, version, commands) / "node_modules" / name


def python_with(name: str, version: str) -> Path:
    """The interpreter of an environment that has the package."""

    def commands(folder: Path) -> list[list[str]]:
        pip = [str(folder / "bin/python"), "-m", "pip", "install", "--disable-pip-version-check"]
        return [[sys.executable, "-m", "venv", str(folder)], [*pip, f"{name}=={version}"]]

    return _installed(name, version, commands) / "bin/python"


def python_files(name: str, version: str) -> Path:
    """The folder that holds the package's own files, without its dependencies."""

    def commands(folder: Path) -> list[list[str]]:
        only_files = ["--no-deps", "--only-binary", ":all:", "--no-compile", "--disable-pip-version-check"]
        return [[sys.executable, "-m", "pip", "install", "--target", str(folder), *only_files, f"{name}=={version}"]]

    return _installed(name, version, commands)


def _installed(name: str, version: str, commands: Callable[[Path], list[list[str]]]) -> Path:
    folder = CACHE / f"{name.lstrip('@').replace('/', '-')}-{version}"
    complete = folder / ".complete"
    if not complete.exists():
        print(f"Installing {name} {version} into {folder}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for command in commands(folder):
            try:
                subprocess.run(command, check=True, stdin=subprocess.DEVNULL, capture_output=True, text=True)
            except FileNotFoundError:
                raise NotInstalled(f"{name} {version} needs {command[0]}, which is not on the PATH") from None
            except subprocess.CalledProcessError as error:
                raise NotInstalled(f"{name} {version} could not be installed: {error.stderr[-500:]}") from None
        complete.touch()
    return folder
