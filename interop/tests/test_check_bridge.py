"""`s2s-bridge check` as a user runs it, and the configs that the manual shows. None of these needs a server."""

import re
import shutil

import pytest
import yaml

from harness.programs import REPOSITORY

# What completes an example that shows only a part of a config.
FILLERS = {
    "nifi": 'nifi: {url: "http://localhost:8080"}',
    "kafka": 'kafka: {brokers: "localhost:9092"}',
    "routes": "routes: {example: {from: {port: Out}, to: {topic: out}}}",
}
SOUND = "\n".join(FILLERS.values())


def examples():
    for page in [*REPOSITORY.glob("*.md"), *sorted(REPOSITORY.glob("docs/**/*.md"))]:
        text = page.read_text()
        for block in re.finditer(r"^```ya?ml\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            line = text.count("\n", 0, block.start()) + 1
            yield pytest.param(block[1], id=f"{page.relative_to(REPOSITORY)}:{line}")


@pytest.mark.parametrize("example", list(examples()))
def test_an_example_in_the_manual_has_no_fault(example, programs, certificates, tmp_path):
    client = certificates.client
    for name in set(re.findall(r"[\w.-]+\.(?:pem|key|p12)\b", example)):
        by_suffix = {"pem": client.cert, "key": client.key, "p12": client.pkcs12}
        shutil.copy(by_suffix[name.rpartition(".")[2]], tmp_path / name)
    (tmp_path / "secret").write_text(certificates.password)
    (tmp_path / "feeds").mkdir()
    env = dict.fromkeys(re.findall(r"\$\{env:(\w+)\}", example), certificates.password)
    missing = [filler for key, filler in FILLERS.items() if key not in yaml.safe_load(example)]
    example = re.sub(r"\$\{file:[^}]+\}", "${file:secret}", example)
    (tmp_path / "bridge.yaml").write_text("\n".join([example, *missing]))

    result = programs.run("s2s-bridge", "check", tmp_path / "bridge.yaml", env=env)

    assert (result.returncode, result.stderr) == (0, "")


def test_a_sound_file_is_reported_on_standard_output(programs, tmp_path):
    (tmp_path / "bridge.yaml").write_text(SOUND)
    result = programs.run("s2s-bridge", "check", "bridge.yaml", cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr) == (0, "bridge.yaml: 1 route, no faults\n", "")


@pytest.mark.parametrize("command", ["check", "run", "doctor"])
def test_each_command_refuses_a_file_in_the_same_words(command, programs, tmp_path):
    (tmp_path / "bridge.yaml").write_text(f"memroy: 1 GB\ndrain_time: 5\n{SOUND}")

    result = programs.run("s2s-bridge", command, "bridge.yaml", cwd=tmp_path)

    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.splitlines() == [
        'bridge.yaml:1:1: memroy: unknown key. Did you mean "memory"? [bad_config]',
        'bridge.yaml:2:13: drain_time: "5" is not a time. Write it with a unit, like 500ms or 30 secs. [bad_config]',
    ]


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ([], "check"),
        (["bridge.yaml"], "check"),
        (["run"], "FILE is required"),
        (["run", "absent.yaml"], "absent.yaml: cannot be read"),
    ],
)
def test_bad_arguments_end_with_status_2(arguments, says, programs, tmp_path):
    result = programs.run("s2s-bridge", *arguments, cwd=tmp_path)
    assert result.returncode == 2
    assert says in result.stderr


def test_a_key_that_does_not_match_is_reported_at_its_line(programs, certificates, tmp_path):
    tls = f"  tls:\n    cert: {certificates.client.cert}\n    key: {certificates.stranger.key}\n"
    config = f"nifi:\n  url: https://localhost:8443\n{tls}{FILLERS['kafka']}\n{FILLERS['routes']}"
    (tmp_path / "bridge.yaml").write_text(config)

    result = programs.run("s2s-bridge", "check", "bridge.yaml", cwd=tmp_path)

    assert result.returncode == 2
    assert re.match(r"bridge.yaml:[45]:\d+: tls.(cert|key): ", result.stderr)
