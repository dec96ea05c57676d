"""clang-tidy on every core, leaving out what it has found clean before.

A clean result is remembered under a hash of the tool, its configuration, the flags and every file that the
compiler reads. The checkout's own path is no part of that hash, so clones share results.
"""

import hashlib
import json
import os
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TypedDict

from harness import conda
from harness.cache import CACHE
from harness.programs import REPOSITORY

_BUILD = REPOSITORY / "build"
_CLEAN = CACHE / "clang-tidy"
_COMPILERS = {".cpp": "c++ -std=c++20", ".c": "cc -std=c11"}


class Entry(TypedDict):
    directory: str
    file: str
    command: str


def passes(files: Sequence[Path]) -> bool:
    """A header is checked through a source file that includes it."""
    if not files:
        return True
    wanted = {REPOSITORY / file for file in files}
    entries = _entries(wanted)
    _CLEAN.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        database = Path(scratch, "compile_commands.json")
        database.write_text(json.dumps(list(entries.values())))
        inputs = _scan_inputs(database)
        sources = wanted & entries.keys()
        if unscanned := sorted(sources - inputs.keys()):
            print(f"clang-scan-deps cannot read {', '.join(map(str, unscanned))}", flush=True)
        for header in sorted(wanted - sources):
            includers = [source for source in entries if header in inputs.get(source, ())]
            if sources.isdisjoint(includers):
                sources.update(includers[:1])

        def check(source: Path) -> bool:
            marker = _CLEAN / _key(entries[source], inputs[source]) if source in inputs else None
            if marker and marker.exists():
                return True
            command = [_tool("clang-tidy"), "--quiet", "-p", scratch, str(source)]
            result = subprocess.run(command, capture_output=True, text=True, check=False, timeout=1800)
            clean = result.returncode == 0
            print(f"clang-tidy {source.relative_to(REPOSITORY)}", flush=True)
            if not clean:
                print(result.stdout + result.stderr, flush=True)
            elif marker:
                marker.touch()
            return clean

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as workers:
            return all(list(workers.map(check, sorted(sources)))) and not unscanned


def _entries(wanted: set[Path]) -> dict[Path, Entry]:
    """The build's commands, and one for each source that is built elsewhere, such as the examples."""
    built: list[Entry] = json.loads((_BUILD / "compile_commands.json").read_text())
    entries = {Path(entry["file"]): entry for entry in built if Path(entry["file"]).exists()}
    includes = sorted({word for entry in built for word in shlex.split(entry["command"]) if word.startswith("-I")})
    for source in wanted - entries.keys():
        if compiler := _COMPILERS.get(source.suffix):
            command = f"/usr/bin/{compiler} {shlex.join([*includes, '-c', str(source)])}"
            entries[source] = Entry(directory=str(_BUILD), file=str(source), command=command)
    for entry in entries.values():
        entry["command"] += " -Wno-unknown-warning-option -Wno-error"  # the flags are meant for GCC
        entry["command"] += f" -resource-dir={shlex.quote(str(_clang() / 'lib/clang/22'))}"
    return entries


def _scan_inputs(database: Path) -> dict[Path, set[Path]]:
    """Every file that each source reads. One that cannot be scanned is absent, and clang-tidy will say why."""
    command = [_tool("clang-scan-deps"), "-format=experimental-full", f"-compilation-database={database}"]
    report = subprocess.run(command, capture_output=True, text=True, check=False, timeout=1800).stdout
    return {
        Path(step["input-file"]): set(map(_resolved, step["file-deps"]))
        for unit in json.loads(report)["translation-units"]
        for step in unit["commands"]
    }


def _key(entry: Entry, inputs: set[Path]) -> str:
    folders = {folder for file in inputs if file.is_relative_to(REPOSITORY) for folder in file.parents}
    configurations = {folder / ".clang-tidy" for folder in folders if (folder / ".clang-tidy").exists()}
    lines = [_version(), entry["command"], *(f"{file} {_digest(file)}" for file in inputs | configurations)]
    portable = sorted(line.replace(str(REPOSITORY), "") for line in lines)
    return hashlib.sha256("\n".join(portable).encode()).hexdigest()


@cache
def _clang() -> Path:
    """Before version 22, most of the time goes on checking system headers. The compiler's package has stddef.h."""
    return conda.environment("clang-tools", "22.1", "clang-22")


def _tool(name: str) -> str:
    return str(_clang() / "bin" / name)


@cache
def _resolved(name: str) -> Path:
    return Path(name).resolve()


@cache
def _digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


@cache
def _version() -> str:
    output = subprocess.run([_tool("clang-tidy"), "--version"], capture_output=True, text=True, check=True).stdout
    return next(line for line in output.splitlines() if "version" in line)
