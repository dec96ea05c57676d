"""Folders that are filled once and shared by every checkout: `cached("kafka", recipe, fill)`."""

import hashlib
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "s2s"


def cached(name: str, recipe: object, fill: Callable[[Path], object]) -> Path:
    """The folder that `fill` makes. It is made again when the `repr` of `recipe` changes."""
    folder = CACHE / f"{name}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:12]}"
    complete = folder / ".complete"
    with FileLock(f"{folder}.lock", timeout=1200):
        if not complete.exists():
            print(f"Preparing {folder}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            fill(folder)
            complete.touch()
    return folder
