"""The package's only use of the network."""

from __future__ import annotations

import gzip
import hashlib
import http.client
import ipaddress
import json
import re
import ssl
from collections.abc import Mapping
from typing import Any, cast
from urllib.parse import urlencode, urlsplit

from .errors import Conflict, Error, Forbidden, InputError, NotFound, Unauthorized, Unavailable

FAULTS: dict[int, type[Error]] = {
    401: Unauthorized,
    403: Forbidden,
    404: NotFound,
    408: Unavailable,
    409: Conflict,
    429: Unavailable,
}


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return host == "localhost"


def _pin_of(fragment: str) -> str:
    found = re.fullmatch("sha256=([0-9a-f]{64})", fragment.lower().replace(":", ""))
    if not found:
        raise InputError("after the # of a URL must come sha256= and 64 hexadecimal digits")
    return found[1]


def _tls_context(pin: str, ca_file: str) -> ssl.SSLContext:
    if pin:
        # The pin takes the place of both checks.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    else:
        try:
            context = ssl.create_default_context(cafile=ca_file or None)
        except OSError as error:
            raise InputError(f"{ca_file}: cannot be read as certificates ({error})") from None
    context.minimum_version = max(context.minimum_version, ssl.TLSVersion.TLSv1_2)
    return context


class Transport:
    """Like the command line, it uses no proxy and follows no redirection."""

    def __init__(
        self, url: str, token: str, timeout_s: float, ca_file: str, plain_http: bool
    ) -> None:
        refusal = InputError(f'"{url}" is not a URL such as http://127.0.0.1:7878')
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            self._port = parts.port or (None if "://" in url else 7878)
        except ValueError:
            raise refusal from None
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise refusal
        self._host, self._prefix = parts.hostname, parts.path.rstrip("/")
        self._pin = _pin_of(parts.fragment) if "#" in url else ""
        self._tls = _tls_context(self._pin, ca_file) if parts.scheme == "https" else None
        if self._pin and not self._tls:
            raise InputError("a URL with a pin must begin with https://")
        if not (self._tls or plain_http or _is_loopback(self._host)):
            raise InputError(
                f"{self._host} would be reached without TLS, and is not on loopback; use its "
                "https:// URL, or plain_http=True if you trust everyone on the network"
            )
        self._timeout_s = timeout_s
        self._headers = {"Accept-Encoding": "gzip", "Content-Type": "application/json"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"

    def _connection(self) -> http.client.HTTPConnection:
        if self._tls:
            port = self._port or 443
            return http.client.HTTPSConnection(
                self._host, port, timeout=self._timeout_s, context=self._tls
            )
        return http.client.HTTPConnection(self._host, self._port or 80, timeout=self._timeout_s)

    def _connect(self, connection: http.client.HTTPConnection) -> None:
        """Nothing is sent unless this returns."""
        try:
            connection.connect()
        except ssl.SSLCertVerificationError as error:
            raise Unauthorized(
                f"the certificate of {self._host} is not trusted ({error.verify_message}); use "
                "the URL that the server announces, with its #sha256=, or give ca_file"
            ) from None
        if self._pin:
            certificate = cast(ssl.SSLSocket, connection.sock).getpeercert(binary_form=True)
            shown = hashlib.sha256(certificate or b"").hexdigest()
            if shown != self._pin:
                raise Unauthorized(
                    f"the certificate of {self._host} is not the one that the URL pins "
                    f"(it has sha256={shown})"
                )

    def call(self, path: str, query: Mapping[str, Any] | None = None, body: Any = None) -> Any:
        """A POST if there is a body. Returns the JSON of a successful response."""
        given = {name: value for name, value in (query or {}).items() if value not in (None, "")}
        target = self._prefix + path + (f"?{urlencode(given)}" if given else "")
        connection = self._connection()
        try:
            self._connect(connection)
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
