"""The package's only use of the network."""

from __future__ import annotations

import gzip
import http.client
import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode, urlsplit

from .errors import Conflict, Error, InputError, NotFound, Unauthorized, Unavailable

FAULTS: dict[int, type[Error]] = {401: Unauthorized, 404: NotFound, 409: Conflict}


class Transport:
    """Like the command line, it uses no proxy and follows no redirection."""

    def __init__(self, url: str, token: str, timeout_s: float) -> None:
        refusal = InputError(f'"{url}" is not a URL such as http://127.0.0.1:7878')
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            self._port = parts.port or (80 if "://" in url else 7878)
        except ValueError:
            raise refusal from None
        if parts.scheme != "http" or not parts.hostname:
            raise refusal
        self._host, self._prefix = parts.hostname, parts.path.rstrip("/")
        self._timeout_s = timeout_s
        self._headers = {"Accept-Encoding": "gzip", "Content-Type": "application/json"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"

    def call(self, path: str, query: Mapping[str, Any] | None = None, body: Any = None) -> Any:
        """A POST if there is a body. Returns the JSON of a successful response."""
        given = {name: value for name, value in (query or {}).items() if value not in (None, "")}
        target = self._prefix + path + (f"?{urlencode(given)}" if given else "")
        connection = http.client.HTTPConnection(self._host, self._port, timeout=self._timeout_s)
        try:
            method, data = ("GET", None) if body is None else ("POST", json.dumps(body))
            connection.request(method, target, data, self._headers)
            response = connection.getresponse()
            content = response.read()
        except (OSError, http.client.HTTPException) as error:
            raise Unavailable(f"cannot reach the server at {self._host}: {error}") from None
        finally:
            connection.close()
        if "json" not in response.getheader("Content-Type", ""):
            raise Unavailable(f"{path} got HTTP status {response.status} from something else")
        packed = response.getheader("Content-Encoding") == "gzip"
        answer = json.loads(gzip.decompress(content) if packed else content)
        if response.status >= 300:
            usual = InputError if response.status // 100 == 4 else Unavailable
            raise FAULTS.get(response.status, usual)(answer.get("detail", response.reason))
        return answer
