"""Serves the page on loopback, to the one browser that first brings the token."""

import re
import secrets
import sys
import threading
import time
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import msgspec

from camera_daemon.config import MOST_BYTES
from camera_daemon.ops.setup.layout import ConflictError
from camera_daemon.ops.setup.site import Site
from camera_daemon.types import InputError, one_line

PAGE = Path(__file__).with_name("page")
TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
# Any port, since a tunnel may end on another. Another name means that DNS has been rebound.
LOOPBACK_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1])(:\d{1,5})?")
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
SPENT = "This link is wrong, or was opened in another browser. Run camera-ctl setup again."


class SetupServer(ThreadingHTTPServer):
    timeout = 0.5
    request_queue_size = 32

    def __init__(self, site: Site, port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except (OSError, OverflowError) as error:
            raise InputError(f"port {port}: {error}; choose another with --port") from None
        self.site, self.last_used = site, time.monotonic()
        # Cookies ignore ports. With the token as its path, ours goes to no other local server.
        self.folder, self.cookie = f"/{secrets.token_hex(16)}/", f"setup={secrets.token_hex(32)}"
        self.token_used = threading.Lock()

    def serve_until_idle(self, idle_s: float) -> None:
        while time.monotonic() - self.last_used < idle_s:
            self.handle_request()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a closed tab or tunnel
            super().handle_error(request, client_address)


def _same(ours: str, theirs: str) -> bool:
    return secrets.compare_digest(ours.encode(), theirs.encode())


class _Handler(BaseHTTPRequestHandler):
    server: SetupServer
    protocol_version = "HTTP/1.1"
    timeout = 20
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        name = self.path[len(self.server.folder) :].partition("?")[0]
        new_cookie = {}
        if not self._is_from_the_page():
            return self._refuse(HTTPStatus.FORBIDDEN, "Open this page as http://localhost.")
        if not _same(self.server.folder, self.path[: len(self.server.folder)]):
            return self._refuse(HTTPStatus.FORBIDDEN, SPENT)
        if not self._has_cookie():
            if name or self.command != "GET" or not self.server.token_used.acquire(blocking=False):
                return self._refuse(HTTPStatus.FORBIDDEN, SPENT)
            terms = f"Path={self.server.folder}; HttpOnly; SameSite=Strict"
            new_cookie = {"Set-Cookie": f"{self.server.cookie}; {terms}"}
        if name not in ("live", "background"):  # a forgotten tab asks for these for ever
            self.server.last_used = time.monotonic()
        files = {file.name: file for file in PAGE.iterdir()}
        if self.command == "GET" and (file := files.get(name or "index.html")):
            kind = f"{TYPES[file.suffix]}; charset=utf-8"
            return self._send(HTTPStatus.OK, kind, file.read_bytes(), new_cookie)
        return self._call(name)

    do_POST = do_GET  # noqa: N815

    def _is_from_the_page(self) -> bool:
        host, origin = self.headers.get("Host", ""), self.headers.get("Origin")
        is_own = origin == f"http://{host}" or (origin is None and self.command == "GET")
        return is_own and bool(LOOPBACK_HOST.fullmatch(host))

    def _has_cookie(self) -> bool:
        cookies = self.headers.get("Cookie", "").split(";")
        return any(_same(self.server.cookie, cookie.strip()) for cookie in cookies)

    def _call(self, name: str) -> None:
        site, length = self.server.site, self.headers.get("Content-Length", "0")
        if not re.fullmatch(r"[0-9]{1,9}", length) or int(length) > MOST_BYTES:
            return self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "The drawing is too large.")
        body, answer = self.rfile.read(int(length)), None
        try:
            match self.command, name:
                case "GET", "background":
                    return self._send(HTTPStatus.OK, "image/jpeg", site.background())
                case "GET", "live":
                    answer = site.live()
                case "GET", "layout":
                    answer = site.layout()
                case "POST", "check":
                    answer = site.check(body)
                case "POST", "save":
                    answer = site.save(body)
                case "POST", "awake":
                    answer = {}
                case _:
                    return self._refuse(HTTPStatus.NOT_FOUND, "There is no such page.")
            status = HTTPStatus.OK
        except ConflictError as error:
            status, answer = HTTPStatus.CONFLICT, {"error": str(error), "theirs": error.theirs}
        except (InputError, OSError) as error:
            status, answer = HTTPStatus.UNPROCESSABLE_ENTITY, {"error": one_line(error)}
        return self._send(status, "application/json", msgspec.json.encode(answer))

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        """Closes, because the request's body has not been read."""
        self._send(status, "text/plain", reason.encode(), {"Connection": "close"})

    def _send(
        self, status: HTTPStatus, kind: str, body: bytes, more: dict[str, str] | None = None
    ) -> None:
        self.send_response(status)
        content = {"Content-Type": kind, "Content-Length": str(len(body))}
        for header, value in (HEADERS | content | (more or {})).items():
            self.send_header(header, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Silent: each line would hold the token."""
