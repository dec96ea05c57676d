"""One NiFi node's REST API: `Rest("http://localhost:8080/nifi-api").json("GET", "/flow/about")`."""

from typing import Any

import requests

from harness.certificates import Certificates, Credential


class RestError(OSError):
    def __init__(self, response: requests.Response) -> None:
        super().__init__(f"{response.request.method} {response.url}: {response.status_code} {response.text[:500]}")
        self.status = response.status_code


class Rest:
    """With certificates, it calls as the admin or with `credential`, or with no client certificate if `anonymous`."""

    def __init__(
        self,
        base: str,
        certificates: Certificates | None = None,
        *,
        anonymous: bool = False,
        credential: Credential | None = None,
    ) -> None:
        self.base = base
        self._tls: dict[str, Any] = {}
        if certificates:
            self._tls["verify"] = str(certificates.ca)
            if not anonymous:
                credential = credential or certificates.admin
                self._tls["cert"] = (str(credential.cert), str(credential.key))

    def request(self, method: str, path: str, **options: Any) -> requests.Response:
        """Takes the options of `requests`, and raises `RestError` for a status of 400 or more."""
        # A session for each call: no cookie is kept, threads share nothing, and a restart leaves no dead connection.
        with requests.Session() as session:
            session.trust_env = False
            response = session.request(method, self.base + path, timeout=60, **self._tls, **options)
        if not response.ok:
            raise RestError(response)
        return response

    def json(self, method: str, path: str, body: object = None) -> Any:
        return self.request(method, path, json=body).json()

    def create(self, path: str, **component: object) -> str:
        """Adds a component to the collection at `path`, and returns its id."""
        return str(self.json("POST", path, {"revision": {"version": 0}, "component": component})["id"])

    def delete(self, path: str) -> None:
        self.request("DELETE", path, params={"version": self.json("GET", path)["revision"]["version"]})

    def set_state(self, path: str, state: str) -> None:
        self.json("PUT", f"{path}/run-status", {"revision": self.json("GET", path)["revision"], "state": state})
