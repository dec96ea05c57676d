"""What stands between a client and a port: a remapped container port, an ingress, or a line that damages bytes.

with Relay(nifi.web_port, upstream=lambda data: data.replace(b"a", b"b")) as relay:
    url = f"http://localhost:{relay.port}/nifi"
"""

import asyncio
import socket
import ssl
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Self

from harness.certificates import Credential

Rewrite = Callable[[bytes], bytes]


class Relay:
    """With `credential` it ends TLS and begins it anew. `upstream` and `downstream` rewrite each read.

    `delay` is in seconds, for each direction. It holds bytes back, and does not limit how many are under way. What
    the target sends is then acknowledged at once, or the relay would add stalls that the client cannot prevent.
    """

    def __init__(
        self,
        target_port: int,
        *,
        credential: Credential | None = None,
        upstream: Rewrite = bytes,
        downstream: Rewrite = bytes,
        delay: float = 0,
    ) -> None:
        self._delay = delay
        self._target_port = target_port
        self._rewrites = upstream, downstream
        self._front = self._back = None
        if credential:
            self._front = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self._front.load_cert_chain(credential.cert, credential.key)
            self._back = ssl.create_default_context(cafile=credential.cert.with_name("ca.pem"))
        self.connections = 0
        self._loop = asyncio.new_event_loop()
        self._server = self._loop.run_until_complete(asyncio.start_server(self._serve, "127.0.0.1", 0, ssl=self._front))
        self.port: int = self._server.sockets[0].getsockname()[1]
        self._thread = threading.Thread(target=self._loop.run_forever)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _close(self) -> None:
        self._server.close()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.connections += 1
        with suppress(asyncio.CancelledError):
            await asyncio.sleep(2 * self._delay)  # TCP's handshake
            far_reader, far_writer = await asyncio.open_connection("localhost", self._target_port, ssl=self._back)
            upstream, downstream = self._rewrites
            copy = partial(_copy_late, self._delay) if self._delay else _copy
            if self._delay:
                downstream = partial(_acknowledged, far_writer, downstream)
            await asyncio.gather(copy(reader, far_writer, upstream), copy(far_reader, writer, downstream))


def _acknowledged(source: asyncio.StreamWriter, rewrite: Rewrite, data: bytes) -> bytes:
    source.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
    return rewrite(data)


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, rewrite: Rewrite) -> None:
    try:
        with suppress(OSError):
            while data := await reader.read(1 << 16):
                writer.write(rewrite(data))
                await writer.drain()
    finally:
        writer.close()


async def _copy_late(
    delay: float, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, rewrite: Rewrite
) -> None:
    now = asyncio.get_running_loop().time
    line: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue(1000)

    async def enter() -> None:
        with suppress(OSError):
            while data := await reader.read(1 << 20):
                await line.put((now() + delay, rewrite(data)))
        await line.put((now() + delay, b""))

    entering = asyncio.create_task(enter())
    try:
        with suppress(OSError):
            while (next_out := await line.get())[1]:
                await asyncio.sleep(next_out[0] - now())
                writer.write(next_out[1])
                await writer.drain()
    finally:
        entering.cancel()
        writer.close()
