"""What `s2s` does before it reaches a server: help, faults in arguments, and completion."""

import json
import re
import shlex
import subprocess

import pytest

from harness import free_port
from harness.programs import REPOSITORY

COMMANDS = ["ports", "peers", "send", "receive", "doctor", "cert", "completion"]
SECRET = "hunter2"


@pytest.fixture
def nowhere():
    return {"S2S_URL": f"https://127.0.0.1:{free_port()}/nifi"}


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(programs, command):
    result = programs.run("s2s", command, "--help")
    assert result.returncode == 0
    assert re.search(rf"Examples?:\n.*s2s {command}", result.stdout)


def test_the_manual_names_the_options_that_exist(programs):
    def flags(text):
        return set(re.findall(r"--[a-z][a-z-]+", text))

    manual = flags((REPOSITORY / "docs/cli.md").read_text())
    of_transfers = flags(programs.run("s2s", "send", "--help").stdout + programs.run("s2s", "receive", "--help").stdout)
    others = flags(programs.run("s2s", "--help").stdout + programs.run("s2s", "serve", "--help").stdout)
    assert of_transfers <= manual <= of_transfers | others


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Give a command"),
        ("recieve Out", "Did you mean receive?"),
        ("send", "PORT is required"),
        ("send In missing.csv", 'Cannot read "missing.csv": No such file'),
        ("send In - -", "named twice"),
        ("send In -a colour", "Write NAME=VALUE"),
        ("send In -a ' =x'", "blank name"),
        ("send In --framing csv", "Write one of none, lines"),
        ("send In --batch-size big", "--batch-size: "),
        ("send In --compression=perhaps", "--compression"),
        ("receive Out --count 0", "--count: this must be between 1"),
        ("receive Out --exec ''", "--exec: this is empty"),
        ("receive Out --exec cat --folder out", "excludes"),
        ("receive Out --peek --follow", "excludes"),
        ("receive Out --folder /dev/null", "is not a folder"),
        ("ports --url ''", "Which NiFi?"),
        ("ports --tls-key a.key", "--tls-key (S2S_TLS_KEY): a key needs its certificate"),
        ("completion csh", "Write bash or zsh"),
        (f"ports --user admin --pasword {SECRET}", "Did you mean --password?"),
        (f"send In --user admin --pasword={SECRET}", "Did you mean --password?"),
        (f"ports --user admin -p{SECRET}", "There is no option -p."),
        (f"ports --user admin --password two {SECRET}", "too many arguments"),
        (f"ports --user admin --password-file {SECRET}", "--password-file: Cannot open"),
        (f"ports --url https://admin:{SECRET}@localhost", "--url"),
    ],
)
def test_bad_usage_names_the_fault_and_no_secret(programs, nowhere, tmp_path, arguments, message):
    result = programs.run("s2s", *shlex.split(arguments), env=nowhere, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
    assert SECRET not in result.stderr


def test_help_shows_no_secret(programs):
    result = programs.run("s2s", "--password", SECRET, "--help", env={"S2S_TOKEN": SECRET})
    assert "--password-file" in result.stdout
    assert SECRET not in result.stdout + result.stderr


@pytest.mark.parametrize("arguments", ["ports", "peers", "cert", "send In", "receive Out --follow"])
def test_an_absent_nifi_is_worth_another_try(programs, nowhere, arguments):
    result = programs.run("s2s", "--json", *arguments.split(), env=nowhere)
    assert result.returncode == 3
    lines = [json.loads(line) for line in result.stderr.splitlines()]
    (error,) = [line["error"] for line in lines if "error" in line]
    assert (error["code"], error["outcome"]) == ("unreachable", "not_committed")
    assert "Trying again" not in result.stderr


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("s2s re", ["receive"]),
        ("s2s receive Out --fo", ["--folder", "--follow"]),
        ("s2s send In --tls-se", ["--tls-server-name"]),
        ("s2s send In --framing j", ["jsonl", "json"]),
        ("s2s send In repo", []),
    ],
)
def test_completion_in_bash(programs, typed, offered):
    script = programs.run("s2s", "completion", "bash").stdout
    ask = f'COMP_WORDS=({typed}); COMP_CWORD={len(typed.split()) - 1}; _s2s; echo "${{COMPREPLY[@]}}"'
    assert subprocess.check_output(["bash", "-c", script + ask], text=True).split() == offered
