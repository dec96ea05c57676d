"""One FlowFile that is far larger than the memory that the library may take for it."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from bench import markdown, usage
from bench.clients import start_library
from bench.setting import MIB, TRANSPORTS, Setting, announce, expect_count

_MEMORY_TARGET = 32 * MIB


def measure(setting: Setting) -> str:
    title = f"One FlowFile of {markdown.size(setting.scale.large_size)} through the library"
    header = (
        "Transport",
        "In, MiB a second",
        "Out, MiB a second",
        f"Peak memory (target: {_MEMORY_TARGET // MIB} MiB)",
    )
    return markdown.table(title, header, _rows(setting))


def _rows(setting: Setting) -> Iterator[Sequence[str]]:
    echo, size = setting.nifi.echo(), setting.scale.large_size
    for transport in TRANSPORTS:
        announce(f"one large FlowFile, {transport.upper()}")
        with closing(start_library(setting)) as library:
            library.open(setting.nifi, transport, 1)
            push = library.move("push", echo.input.name, size, count=1)
            pull = library.move("compare", echo.output.name, size, count=1)
            peak = usage.peak_memory(library.pid)
        expect_count("bytes that came back", pull.size, size)
        expect_count("FlowFiles left in NiFi", echo.queued(), 0)
        rates = [markdown.figure(size / MIB / run.seconds) for run in (push, pull)]
        yield [transport.upper(), *rates, markdown.against(markdown.size(peak), peak, _MEMORY_TARGET)]
