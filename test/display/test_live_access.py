"""Who may use the live view. Whatever a header names, every connection here goes to loopback."""

import http.client
import types

import pytest

from drone_sim import InputError, Simulation, load_vehicle
from drone_sim.display import LiveView
from support import need
from support.live import browser_of, change, controls_of, free_port, send, update_until

viser = need('viser')

UPGRADE = [('Upgrade', 'websocket'), ('Connection', 'Upgrade'), ('Sec-WebSocket-Version', '13'),
           ('Sec-WebSocket-Key', 'AAAAAAAAAAAAAAAAAAAAAA=='),
           ('Sec-WebSocket-Protocol', f'viser-v{viser.__version__}')]


@pytest.fixture(scope='module', autouse=True)
def tunnels():
    """Takes the place of viser's tunnel. If viser moves that, no test here gets to run."""
    asked = []

    def note(*arguments):
        asked.append(arguments)
        raise AssertionError('A tunnel was asked for.')

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr('viser._tunnel.ViserTunnel.__init__', note)
        yield asked


@pytest.fixture(scope='module')
def sim():
    return Simulation(load_vehicle('f450'))


@pytest.fixture(scope='module')
def view(sim):
    with LiveView(sim, free_port()) as view:
        yield view


def get(port, headers, path='/'):
    connection = http.client.HTTPConnection('127.0.0.1', port, timeout=60)
    connection.putrequest('GET', path, skip_host=True)
    for name, value in headers:
        connection.putheader(name, value.format(port=port))
    connection.endheaders()
    with connection.getresponse() as response:
        connection.close()
        return response


def statuses(view, hosts, origins):
    """Of the page, and of the WebSocket."""
    headers = [*(('Host', host) for host in hosts), *(('Origin', origin) for origin in origins)]
    port = view._server.get_port()
    return get(port, headers).status, get(port, headers + UPGRADE).status


@pytest.mark.parametrize('host', ['127.0.0.1:{port}', 'localhost:{port}', 'localhost:9000',
                                  '[::1]:9000', '127.0.0.2:9000', 'localhost'])
def test_its_own_page_is_served_also_through_a_forwarded_port(view, host):
    assert statuses(view, [host], [f'http://{host}']) == statuses(view, [host], []) == (200, 101)


@pytest.mark.parametrize('origins', [
    ['https://site.invalid'], ['http://site.invalid:{port}'], ['null'], [''], ['file://'],
    ['http://127.0.0.1:1'], ['http://127.0.0.1'], ['https://127.0.0.1:{port}'],
    ['http://localhost:{port}'], ['http://127.0.0.1:{port}.site.invalid'],
    ['http://127.0.0.1:{port}', 'http://site.invalid']])
def test_another_page_is_refused(view, origins):
    assert statuses(view, ['127.0.0.1:{port}'], origins) == (403, 403)


@pytest.mark.parametrize('host', [
    'site.invalid:{port}', 'localhost.site.invalid', '127.0.0.1.site.invalid:{port}', '',
    'site.invalid@localhost', '0.0.0.0:{port}', '192.0.2.1:{port}'])
def test_a_name_that_was_pointed_at_this_machine_is_refused(view, host):
    assert statuses(view, [host], [f'http://{host}']) == statuses(view, [host], []) == (403, 403)


@pytest.mark.parametrize('hosts', [[], ['localhost', 'site.invalid']])
def test_a_request_needs_one_host(view, hosts):
    assert statuses(view, hosts, []) == (403, 403)


@pytest.mark.parametrize('query', ['websocket=ws://site.invalid', 'playbackPath=//site.invalid/a'])
def test_a_link_cannot_point_the_page_at_another_server(view, query):
    response = get(view._server.get_port(), [('Host', 'localhost')], f'/?{query}')
    assert (response.status, response.headers['Location']) == (303, '/')


def test_the_page_may_not_be_framed_nor_connect_elsewhere(view):
    headers = get(view._server.get_port(), [('Host', 'localhost')]).headers
    assert headers['Content-Security-Policy'].split('; ') == [
        "connect-src 'self' data: blob:", "frame-ancestors 'none'"]


def test_no_message_but_the_pages_own_reaches_viser(view, sim, tunnels, monkeypatch):
    arrived, decode = [], viser.infra.Message.deserialize.__func__

    def note(kind, data):
        arrived.append(need('msgspec').msgpack.decode(data)['type'])
        return decode(kind, data)

    monkeypatch.setattr(viser.infra.Message, 'deserialize', classmethod(note))
    kinds = {kind.__name__ for kind in viser.infra.Message.get_subclasses()}
    assert 'ShareUrlRequest' in kinds
    slider = controls_of(view)['Wind y']
    with browser_of(view.url) as browser:
        for kind in sorted(kinds - {'ViewerCameraMessage', 'ScenePointerMessage'}):
            send(browser, {'type': kind})
        send(browser, {**change(slider, 0), 'updates': {'value': 1, 'removed': True}})
        update_until(view, lambda: send(browser, change(slider, 3)) or sim['wind.y'] == 3)
    assert set(arrived) == {'ViewerCameraMessage', 'GuiUpdateMessage'}
    assert tunnels == []


def test_the_server_itself_opens_no_tunnel(view, tunnels):
    assert view._server.request_share_url() is None
    assert tunnels == []


def test_a_viser_that_listens_in_another_way_is_stopped(sim, monkeypatch):
    websockets = need('websockets')
    # As if viser had imported the function by its name.
    monkeypatch.setattr('viser.infra._infra.websockets', types.SimpleNamespace(
        asyncio=types.SimpleNamespace(server=types.SimpleNamespace(
            serve=need('websockets.asyncio.server').serve)), exceptions=websockets.exceptions))
    port = free_port()
    with pytest.raises(InputError, match='cannot be kept from other web pages'):
        LiveView(sim, port)
    with pytest.raises(ConnectionRefusedError):
        get(port, [('Host', 'localhost')])
