"""Starting viser so that only its own page, opened on this machine, can use it.

viser answers a WebSocket from any web page, and opens a public tunnel for any client that asks. It
has no setting for either, so it is made to listen with the connection below.
"""

import contextlib
import functools
import http
import io
import re
import threading
from importlib import resources
from typing import Any
from unittest import mock

import msgspec
import viser
import websockets.asyncio.server
from websockets.asyncio.server import ServerConnection
from websockets.http11 import Request, Response

from drone_sim.errors import InputError

# Any port, since ssh may forward another. No other name, since its owner can point it here.
_LOOPBACK = re.compile(r'(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d{1,5})?', re.IGNORECASE)
# The page talks to no other server, and no other page may frame it to steal clicks.
_PAGE_POLICY = "connect-src 'self' data: blob:; frame-ancestors 'none'"
_REFUSAL = ('The live view serves only its own page, at 127.0.0.1 or localhost. To watch from '
            'another machine, forward the port with ssh -L.\n')
_STARTING = threading.Lock()


def _is_from_our_page(request: Request) -> bool:
    """Browsers always send an Origin with a WebSocket. Other programs need not."""
    hosts, origins = request.headers.get_all('Host'), request.headers.get_all('Origin')
    if len(hosts) != 1 or not _LOOPBACK.fullmatch(hosts[0]):
        return False
    return origins in ([], [f'http://{hosts[0]}'])


def _is_needed(data: str | bytes) -> bool:
    """Whether it is one of the messages that the view uses. Those viser gains later are not."""
    try:
        message = msgspec.msgpack.decode(data) if isinstance(data, bytes) else None
    except (msgspec.DecodeError, ValueError, RecursionError):
        return False
    match message:
        case {'type': 'ViewerCameraMessage' | 'ScenePointerMessage'}:
            return True
        case {'type': 'GuiUpdateMessage', 'updates': dict(updates)}:
            return list(updates) == ['value']  # viser would set any attribute that is named.
    return False


def _complete_page(page: Response) -> None:
    script = (resources.files('drone_sim.display') / 'assets' / 'live.js').read_bytes()
    page.body = b'%b<script>%b</script>' % (bytes(page.body), script)
    del page.headers['Content-Length']
    page.headers['Content-Length'] = str(len(page.body))
    page.headers['Content-Security-Policy'] = _PAGE_POLICY


class _Connection(ServerConnection):
    def __init__(self, *others: Any, is_shown: threading.Event, **named: Any) -> None:
        super().__init__(*others, **named)
        self._is_shown = is_shown

    async def handshake(self, process_request: Any = None, *others: Any, **named: Any) -> None:
        def answer(_: ServerConnection, request: Request) -> Response | None:
            if not _is_from_our_page(request):
                return self.respond(http.HTTPStatus.FORBIDDEN, _REFUSAL)
            if request.path == '/shown':  # from live.js
                self._is_shown.set()
                return self.respond(http.HTTPStatus.OK, '')
            if '?' in request.path:
                # A query can name another server, whose scripts the page would run as its own.
                redirection = self.respond(http.HTTPStatus.SEE_OTHER, '')
                redirection.headers['Location'] = '/'
                return redirection
            if 'Accept-Encoding' in request.headers:  # A packed page could not be added to.
                del request.headers['Accept-Encoding']
            response: Response | None = process_request(self, request)
            if response and response.headers.get('Content-Type', '').startswith('text/html'):
                _complete_page(response)
            return response

        await super().handshake(answer, *others, **named)

    async def recv(self, decode: bool | None = None) -> Any:
        while True:
            data = await super().recv(decode)
            if _is_needed(data):
                return data


class _Server(viser.ViserServer):
    def request_share_url(self, verbose: bool = True) -> None:
        """Open no tunnel, even if a request should get this far."""


def start_server(port: int, is_shown: threading.Event) -> viser.ViserServer:
    """Serve on loopback, at this port or the next free one. A page sets the event once drawn."""
    connection: Any = functools.partial(_Connection, is_shown=is_shown)
    with _STARTING, contextlib.redirect_stdout(io.StringIO()):  # its banner
        serve = functools.partial(websockets.asyncio.server.serve, create_connection=connection)
        with mock.patch('websockets.asyncio.server.serve', wraps=serve) as listening:
            server = _Server(host='127.0.0.1', port=port, label='drone_sim', verbose=False)
        if not listening.called or 'create_connection' in listening.call_args.kwargs:
            server.stop()
            raise InputError(f'With viser {viser.__version__}, the live view cannot be kept from '
                             'other web pages; run: pip install "viser==1.1.*"')
    return server
