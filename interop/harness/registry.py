"""A stand-in for a Confluent-compatible schema registry, as Maven and conda-forge have no real one that runs.

with Registry() as registry:
    config = {"url": registry.url}
"""

import json
import re
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self
from urllib.parse import unquote, urlsplit

Answer = tuple[HTTPStatus, dict[str, object]]


class Registry:
    def __init__(self) -> None:
        self.down = False
        self.subjects: dict[str, list[int]] = {}
        self._schemas: list[str] = []
        self._lock = threading.Lock()
        registry = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self) -> None:
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                with registry._lock:
                    status, answer = registry._answer(unquote(urlsplit(self.path).path), body)
                encoded = json.dumps(answer).encode()
                self.send_response(status)
                self.send_header("Content-Type", "application/vnd.schemaregistry.v1+json")
                self.send_header("Content-Length", str(len(encoded)))
                self.end_headers()
                self.wfile.write(encoded)

            do_GET = do_POST = answer  # noqa: N815 (named by the base class)

            def log_message(self, *_: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def _answer(self, path: str, body: bytes) -> Answer:
        if self.down:
            return HTTPStatus.SERVICE_UNAVAILABLE, {"error_code": 50003, "message": "Down"}
        if found := re.fullmatch(r"/schemas/ids/(\d+)", path):
            if 0 < int(found[1]) <= len(self._schemas):
                return HTTPStatus.OK, {"schema": self._schemas[int(found[1]) - 1]}
            return HTTPStatus.NOT_FOUND, {"error_code": 40403, "message": "Schema not found"}
        if body and (found := re.fullmatch(r"/subjects/([^/]+)/versions", path)):
            schema = json.dumps(json.loads(json.loads(body)["schema"]))
            self._schemas += [] if schema in self._schemas else [schema]
            number, versions = self._schemas.index(schema) + 1, self.subjects.setdefault(found[1], [])
            versions += [] if number in versions else [number]
            return HTTPStatus.OK, {"id": number}
        if found := re.fullmatch(r"/subjects/([^/]+)/versions/latest", path):
            if versions := self.subjects.get(found[1], []):
                latest = {"id": versions[-1], "version": len(versions), "schema": self._schemas[versions[-1] - 1]}
                return HTTPStatus.OK, {"subject": found[1], **latest}
            return HTTPStatus.NOT_FOUND, {"error_code": 40401, "message": "Subject not found"}
        return HTTPStatus.NOT_FOUND, {"error_code": 404, "message": "HTTP 404 Not Found"}

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()
