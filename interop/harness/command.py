"""The `s2s` command as a way to drive the library, with settings by their own names.

s2s = Command(programs, url=nifi.url, transport="raw", tls_ca=certificates.ca)
s2s.send(echo.input.name, [FlowFile(b"a")])
assert s2s.changed(compression=True).receive(echo.output.name)[0].content == b"a"
"""

import base64
import json
import subprocess
from collections.abc import Iterable
from typing import Any

from harness.programs import Programs
from harness.site_to_site import FlowFile


class Command:
    def __init__(self, programs: Programs, **settings: object) -> None:
        self._programs = programs
        self._settings = settings

    @property
    def env(self) -> dict[str, str]:
        return {f"S2S_{name.upper()}": str(value) for name, value in self._settings.items() if value is not None}

    def changed(self, **settings: object) -> "Command":
        """A copy with other settings. `None` takes one away."""
        return Command(self._programs, **(self._settings | settings))

    def run(self, *arguments: object, status: int = 0, stdin: str = "") -> subprocess.CompletedProcess[str]:
        """Fails on another exit status, and if any secret among the settings shows in the output."""
        result = self._programs.run("s2s", "--verbose", *arguments, env=self.env, input=stdin)
        if result.returncode != status:
            raise AssertionError(f"exit status {result.returncode}, not {status}:\n{result.stdout}{result.stderr}")
        for name, value in self.env.items():
            if name.endswith(("PASSWORD", "TOKEN")) and value in result.stdout + result.stderr:
                raise AssertionError(f"{name} shows in the output")
        return result

    def send(self, port: str, flow_files: Iterable[FlowFile], *options: object) -> dict[str, Any]:
        """Gives the command's report."""
        lines = "".join(map(as_json_line, flow_files))
        return dict(json.loads(self.run("send", port, "--framing=jsonl", "--json", *options, stdin=lines).stdout))

    def receive(self, port: str, *options: object) -> list[FlowFile]:
        lines = self.run("receive", port, "--framing=jsonl", *options).stdout.split("\n")[:-1]
        return [_from_json(json.loads(line)) for line in lines]

    def doctor(self, *ports: str, status: int = 0) -> list[dict[str, str]]:
        return list(json.loads(self.run("doctor", *ports, "--json", status=status).stdout))


def as_json_line(flow_file: FlowFile) -> str:
    return json.dumps({"attributes": flow_file.attributes, "data": base64.b64encode(flow_file.content).decode()}) + "\n"


def _from_json(item: dict[str, Any]) -> FlowFile:
    return FlowFile(
        item["content"].encode() if "content" in item else base64.b64decode(item["data"]), item["attributes"]
    )
