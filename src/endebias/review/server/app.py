"""The page's server. It answers only the browser tab that it opened, on this machine."""

import secrets
from threading import Thread
from typing import Any

from flask import Flask, Response, abort, jsonify, request
from werkzeug.serving import WSGIRequestHandler, make_server

from endebias.core.errors import EndebiasError
from endebias.review.page.evidence import jpeg
from endebias.review.server.session import Refusal, Session

LOOPBACK = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'",  # The page states the rest itself.
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _Silent(WSGIRequestHandler):
    def log(self, *_: Any) -> None:
        """A line for each request would bury the address."""


class Server:
    def __init__(self, session: Session, port: int = 0) -> None:
        self._session, self._token = session, secrets.token_urlsafe(24)
        app = Flask(__name__, static_folder=None)
        app.config["MAX_CONTENT_LENGTH"] = 100_000
        app.before_request(self._guard)
        app.after_request(_with_headers)
        app.register_error_handler(Refusal, lambda error: ({"refusal": str(error)}, 400))
        for kind in (EndebiasError, OSError):
            app.register_error_handler(kind, lambda error: ({"problem": str(error)}, 500))
        app.get("/")(self._page)
        app.get("/picture/<int:row>")(self._picture)
        for answer in (self._state, self._round, self._decision, self._cue, self._finish):
            app.post(f"/{answer.__name__[1:]}")(answer)
        self._http = make_server(LOOPBACK, port, app, threaded=True, request_handler=_Silent)

    @property
    def address(self) -> str:
        return f"http://{LOOPBACK}:{self._http.port}/?token={self._token}"

    def serve(self) -> None:
        """Until the reviewer finishes, or presses Ctrl+C."""
        self._http.serve_forever()

    def stop(self) -> None:
        Thread(target=self._http.shutdown).start()

    def _guard(self) -> None:
        """Another site can reach loopback through the browser, but not under our name or token."""
        host = request.headers.get("Host")
        if host not in [f"{name}:{self._http.port}" for name in (LOOPBACK, "localhost")]:
            abort(403, "This server answers only under the address that it printed.")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403, "This server answers only its own page.")
        if not secrets.compare_digest(request.args.get("token", "").encode(), self._token.encode()):
            abort(403, "Open the whole address that endebias review printed, with its token.")

    def _page(self) -> bytes:
        return self._session.page().encode(errors="replace")

    def _picture(self, row: int) -> Response:
        pictures = self._session.rows.pictures
        if not pictures or row >= len(pictures.paths):
            abort(404)
        headers = {"Cache-Control": "private, max-age=86400"}
        return Response(jpeg(pictures, row), headers=headers, mimetype="image/jpeg")

    def _state(self) -> dict[str, Any]:
        return self._session.state(_given("known", int))

    def _round(self) -> dict[str, Any]:
        return self._session.round()

    def _decision(self) -> dict[str, Any]:
        self._session.decide(_given("row", int), _given("checked", str), _given("ticket", str))
        return self._session.state()

    def _cue(self) -> dict[str, Any]:
        self._session.answer_cue(_given("cue", str))
        return self._session.state()

    def _finish(self) -> Response:
        response = jsonify(html=self._session.finish())
        response.call_on_close(self.stop)
        return response


def _given(name: str, kind: type) -> Any:
    body = request.get_json()
    if not isinstance(body, dict) or type(body.get(name)) is not kind:
        raise Refusal(f"The request needs {name}.")
    return body[name]


def _with_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response
