"""Runs every linter on the files that git does not ignore: `.venv/bin/python tools/lint [--format] [PATH...]`."""

import argparse
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import clang_tidy

from harness import conda, jdk, maven
from harness.programs import REPOSITORY

C_FAMILY = ("*.c", "*.h", "*.cpp", "*.hpp")
RUFF = (sys.executable, "-m", "ruff")


def listed_files(paths: Sequence[Path]) -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *map(str, paths)]
    names = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split("\0")
    return sorted({Path(name) for name in names if Path(name).is_file()})


def matching(files: Sequence[Path], *patterns: str) -> list[Path]:
    return [file for file in files if any(map(file.match, patterns))]


def passes(command: Sequence[str | Path], files: Sequence[Path]) -> bool:
    return not files or subprocess.run([*command, *files], check=False).returncode == 0


def checkstyle(files: Sequence[Path]) -> bool:
    if not files:
        return True
    jars = maven.libraries("checkstyle", ["com.puppycrawl.tools:checkstyle:12.3.1"])
    java: list[str | Path] = [jdk.tool("java"), "-classpath", f"{jars}/*", "com.puppycrawl.tools.checkstyle.Main"]
    return passes([*java, "-c", Path(__file__).with_name("checkstyle.xml")], files)


def compose(files: Sequence[Path]) -> bool:
    for file in files:
        program = conda.environment("docker-compose", "5") / "bin/docker-compose"
        if subprocess.run([program, "--file", file, "config", "--quiet"], check=False).returncode != 0:
            return False
    return True


def lint(files: Sequence[Path]) -> dict[str, bool]:
    python = matching(files, "*.py")
    typed = [file for file in python if not file.name.startswith("test_")]
    return {
        "clang-format": passes(["clang-format-19", "--dry-run", "--Werror"], matching(files, *C_FAMILY)),
        "ruff format": passes([*RUFF, "format", "--quiet", "--diff"], python),
        "ruff check": passes([*RUFF, "check", "--quiet"], python),
        "mypy": passes([sys.executable, "-m", "mypy", "--no-error-summary"], typed),
        "shellcheck": passes(["shellcheck"], matching(files, "*.sh", "*.bash", ".ci/run", "debian/p*")),
        "Checkstyle": checkstyle(matching(files, "*.java")),
        "docker-compose": compose(matching(files, "compose.yaml")),
        "clang-tidy": clang_tidy.passes(matching(files, *C_FAMILY)),
    }


def reformat(files: Sequence[Path]) -> dict[str, bool]:
    python = matching(files, "*.py")
    return {
        "clang-format": passes(["clang-format-19", "-i"], matching(files, *C_FAMILY)),
        "ruff check": passes([*RUFF, "check", "--quiet", "--select=I", "--fix"], python),
        "ruff format": passes([*RUFF, "format", "--quiet"], python),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/lint", description=__doc__)
    parser.add_argument("--format", action="store_true", help="rewrite the files, and check nothing")
    parser.add_argument("paths", nargs="*", type=lambda text: Path(text).resolve(), help="files or folders")
    options = parser.parse_args()
    os.chdir(REPOSITORY)
    for path in options.paths:
        if not listed_files([path]):
            parser.error(f"no file to lint at {path}")
    files = listed_files(options.paths)
    results = reformat(files) if options.format else lint(files)
    if failed := [name for name, passed in results.items() if not passed]:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
