"""Thousands of clients that push to a listening bridge at once. They are written here, as each must be cheap."""

import asyncio
import json
import random
import resource
import ssl
import struct
import tempfile
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from bench import markdown, usage
from bench.setting import KIB, MIB, TRANSPORTS, Setting, announce, expect_count
from harness import Bridge, Certificates, Command
from harness.listening import Listening

_TARGET = 256 * MIB
_PER_TRANSACTION = 50
_ROUNDS = 2
_PATIENCE = 600
_PACKET = struct.pack(">iq", 0, KIB) + random.randbytes(KIB)
_CHECKSUM = b"%d" % zlib.crc32(_PACKET * _PER_TRANSACTION)


def measure(setting: Setting) -> str:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    title = f"{setting.scale.crowd:,} clients at once, each with {_ROUNDS} pushes of {_PER_TRANSACTION} times 1 KiB"
    memory = f"Peak memory (target without TLS: {_TARGET // MIB} MiB)"
    header = ("Transport", "TLS", "Records a second", "CPU for each, µs", "Pushes told to come again", memory)
    return markdown.table(title, header, _rows(setting))


def _rows(setting: Setting) -> Iterator[Sequence[str]]:
    def start_bridge(config: Mapping[str, object]) -> Bridge:
        return Bridge(setting.programs, Path(tempfile.mkdtemp(prefix="bridge-", dir=setting.folder)), config)

    for certificates in (None, Certificates(setting.folder / "crowd")):
        for transport in TRANSPORTS:
            announce(f"a crowd, {transport.upper()}{', TLS' if certificates else ''}")
            # With TLS the first clients would be closed as idle before Python has connected the last.
            patience = {"timeout": "5m"} if certificates else {}
            topic = setting.kafka.topic(4)
            server = Listening(start_bridge, setting.kafka, certificates, server=patience, topic=topic, pull=False)
            with closing(server.bridge):
                crowd = _Crowd(server, _port_id(setting, server), _RawClient if transport == "raw" else _HttpClient)
                seconds, cpu = asyncio.run(asyncio.wait_for(crowd.run(setting.scale.crowd), _PATIENCE))
                peak = usage.peak_memory(server.bridge.pid)
            count = setting.scale.crowd * _ROUNDS * _PER_TRANSACTION
            expect_count("records in Kafka", sum(setting.kafka.end_offsets(server.topic).values()), count)
            shown = markdown.size(peak) if certificates else markdown.against(markdown.size(peak), peak, _TARGET)
            figures = [markdown.figure(count / seconds), markdown.figure(cpu / count * 1e6), str(crowd.refusals), shown]
            yield [transport.upper(), "yes" if certificates else "no", *figures]


def _port_id(setting: Setting, server: Listening) -> str:
    pem = server.certificates
    tls = {"tls_ca": pem.ca, "tls_cert": pem.client.cert, "tls_key": pem.client.key} if pem else {}
    return str(json.loads(Command(setting.programs, url=server.url, **tls).run("ports", "--json").stdout)[0]["id"])


class _FullError(Exception):
    """The server has stored nothing of the push, and asks for it again."""


class _Client:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, port_id: str) -> None:
        self.reader, self.writer, self.port_id = reader, writer, port_id

    async def greet(self) -> None:
        """HTTP needs no greeting."""


def _utf(text: str) -> bytes:
    return struct.pack(">H", len(text)) + text.encode()


class _RawClient(_Client):
    _PUSH = _utf("SEND_FLOWFILES") + b"RC\x0a".join([_PACKET] * _PER_TRANSACTION) + b"RC\x0b"

    async def greet(self) -> None:
        properties = struct.pack(">i", 2) + b"".join(map(_utf, ("GZIP", "false", "PORT_IDENTIFIER", self.port_id)))
        self.writer.write(b"NiFi" + _utf("SocketFlowFileProtocol") + struct.pack(">i", 6) + _utf("") * 2 + properties)
        await self.reader.readexactly(1)
        await self._expect(b"\x01")

    async def push(self) -> None:
        self.writer.write(self._PUSH)
        await self._expect(b"\x0c")
        if await self.reader.readexactly(2 + len(_CHECKSUM)) != _utf(_CHECKSUM.decode()):
            raise RuntimeError("the checksums differ")
        self.writer.write(b"RC\x0c" + _utf(""))
        await self._expect(b"\x0d\x0e")

    async def _expect(self, codes: bytes) -> None:
        answer = await self.reader.readexactly(3)
        if answer == b"RC\xca":
            raise _FullError
        if answer[2] not in codes:
            raise RuntimeError(f"the server answers {answer + await self.reader.read(500)!r}")


class _HttpClient(_Client):
    _BODY = _PACKET * _PER_TRANSACTION

    async def push(self) -> None:
        head, _ = await self._call("POST", f"/nifi-api/data-transfer/input-ports/{self.port_id}/transactions")
        transaction = "/nifi-api" + head.partition("/nifi-api")[2].partition("\r")[0]
        _, checksum = await self._call("POST", f"{transaction}/flow-files", self._BODY)
        if checksum != _CHECKSUM:
            raise RuntimeError("the checksums differ")
        await self._call("DELETE", f"{transaction}?responseCode=12")

    async def _call(self, method: str, path: str, body: bytes = b"") -> tuple[str, bytes]:
        headers = f"Host: localhost\r\nx-nifi-site-to-site-protocol-version: 1\r\nContent-Length: {len(body)}"
        self.writer.write(f"{method} {path} HTTP/1.1\r\n{headers}\r\n\r\n".encode() + body)
        head = (await self.reader.readuntil(b"\r\n\r\n")).decode()
        answer = await self.reader.readexactly(int(head.partition("Content-Length:")[2].split()[0]))
        if b'"responseCode":202' in answer:
            raise _FullError
        if not head.startswith("HTTP/1.1 20"):
            raise RuntimeError(f"the server answers {head}{answer!r}")
        return head, answer


class _Crowd:
    def __init__(self, server: Listening, port_id: str, kind: type[_RawClient | _HttpClient]) -> None:
        self._server, self._port_id, self._kind = server, port_id, kind
        self._connecting = asyncio.Semaphore(100)
        self._tls = None
        if pem := server.certificates:
            self._tls = ssl.create_default_context(cafile=pem.ca)
            self._tls.load_cert_chain(pem.client.cert, pem.client.key)
        self.refusals = 0

    async def run(self, size: int) -> tuple[float, float]:
        """All connect, and only then send. Gives the seconds that the sending took, and the bridge's CPU in them."""
        clients = await asyncio.gather(*(self._connect() for _ in range(size)))
        start, cpu = time.perf_counter(), usage.cpu_seconds(self._server.bridge.pid)
        clients = await asyncio.gather(*map(self._send, clients))
        taken = time.perf_counter() - start, usage.cpu_seconds(self._server.bridge.pid) - cpu
        for client in clients:
            client.writer.transport.abort()
        return taken

    async def _connect(self) -> _RawClient | _HttpClient:
        port = self._server.raw_port if self._kind is _RawClient else self._server.port
        async with self._connecting:
            client = self._kind(*await asyncio.open_connection("127.0.0.1", port, ssl=self._tls), self._port_id)
            await client.greet()
        return client

    async def _send(self, first: _RawClient | _HttpClient) -> _RawClient | _HttpClient:
        client: _RawClient | _HttpClient | None = first
        left = _ROUNDS
        while left or client is None:
            try:
                client = client or await self._connect()
                await client.push()
                left -= 1
            except _FullError:
                self.refusals += 1
                if client:
                    client.writer.transport.abort()
                client = None
                await asyncio.sleep(1)
        return client
