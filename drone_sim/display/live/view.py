"""The live view's server, and when it is given the flight's time."""

import contextlib
import io
import math
import threading
import time

from drone_sim.display.live.host import MOST_VEHICLES, Host, host_of
from drone_sim.errors import DivergenceError, InputError, import_extra, warn
from drone_sim.simulation import Airspace, Simulation, inputs
from drone_sim.simulation.coupling.pacing import Pacer
from drone_sim.vehicle.geometry.drawing import radius_of

USUAL_PORT = 8080
_FRAME_S, _FULL_FRAME_S = 1 / 30, 0.2
_MOST_SHARE = 0.15  # of the time that drawing may take. It draws less often if need be.
_RUN_STEP_S = 0.01
_IDLE_S = 0.01
_LONGEST_APPEARING_S = 30.0  # A tab in the background connects, but draws nothing.
_RELOAD_S = 5.0


class LiveView(contextlib.AbstractContextManager['LiveView']):
    """Serves a page on loopback, at `url`. If the port is busy, it takes the next that is free.

    Call `update` between steps, or let `run` fly. Neither waits for a browser.
    """

    def __init__(self, source: Simulation | Airspace | Host, port: int = USUAL_PORT) -> None:
        self._source, port = source, inputs.whole_number('port', port, 1, 65_535)
        self._host = host = source if isinstance(source, Host) else host_of(source)
        import_extra('viser', 'view')
        from drone_sim.display.live.panel import Panel
        from drone_sim.display.live.scene import Scene
        from drone_sim.display.live.server import start_server
        self._is_shown = threading.Event()
        self._server = server = start_server(port, self._is_shown)
        self.url = f'http://127.0.0.1:{server.get_port()}'
        self._is_watched, self._frame_at, self._full_at = False, 0.0, 0.0
        self._has_gap = False
        try:
            server.gui.configure_theme(control_width='large', show_logo=False,
                                       show_share_button=False)
            server.gui.main_panel.dock_right()
            size = radius_of(host.handles()[0].vehicle) if host.handles() else 0.3
            server.initial_camera.position = (-5 * size, -6 * size, 3.5 * size)
            server.initial_camera.look_at = (0, 0, 0)
            server.initial_camera.near = size / 4  # Nearer, pictures would flicker on walls.
            self._panel = Panel(server.gui, Scene(server.scene), host)
            self._draw()
            self._has_gap = True  # Nothing is sampled until a browser is there.
        except BaseException:
            self.close()
            raise
        server.on_client_connect(self._note_browser)

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop serving the page. The end of a `with` block does so too."""
        self._is_watched = False
        with contextlib.redirect_stdout(io.StringIO()):
            self._server.stop()

    def update(self) -> None:
        """Apply what the browser has asked for, and draw if it is time. It waits while paused."""
        if self._is_watched:
            self._serve()
            while self._is_watched and self._host.must_wait():
                time.sleep(_IDLE_S)
                self._serve()

    def run(self, seconds: float = math.inf) -> None:
        """Fly in real time, for so long or until Ctrl-C. A click may then send any vehicle."""
        source, host, pacer, flown = self._source, self._host, Pacer(), 0.0
        if isinstance(source, Host):
            raise InputError('Its own program flies this one; call update().')
        steps, host.may_take_over = max(round(_RUN_STEP_S / source.dt), 1), True
        with contextlib.suppress(KeyboardInterrupt):
            while flown < seconds - 1e-9:
                flown += steps * source.dt
                time.sleep(max(pacer.delay(flown), 0))
                try:
                    source.step(steps=steps)
                except DivergenceError as error:
                    warn(str(error))
                    self._panel.restart()
                    self._panel.notify(f'It diverged, and was reset. {error}')
                self.update()

    def wait_for_browser(self) -> None:
        """Return once the page shows its picture, so that the start is not missed."""
        while not self._is_watched:
            time.sleep(_IDLE_S)
        self._is_shown.wait(_LONGEST_APPEARING_S)

    def show_verdict(self, text: str, passed: bool) -> None:
        """Show how the flight ended, for as long as the page is open, or until Ctrl-C."""
        self._panel.show_verdict(text, passed)
        self._frame_at = self._full_at = 0.0
        open_until = 0.0
        with contextlib.suppress(KeyboardInterrupt):
            while self._is_watched or time.monotonic() < open_until:
                if self._is_watched:
                    self._serve()
                    open_until = time.monotonic() + _RELOAD_S
                time.sleep(_IDLE_S)

    async def _note_browser(self, _: object) -> None:
        self._is_watched = True

    def _serve(self) -> None:
        if not self._panel.requests.empty():
            self._panel.serve()
            self._frame_at = self._full_at = 0.0
        if time.monotonic() >= self._frame_at:
            self._is_watched = False  # first, so that one which connects just now isn't missed
            if self._server.get_clients():
                self._is_watched = True
                self._draw()
                return
            self._has_gap = True
            if self._panel.has_paused:  # and nobody is left to go on
                self._panel.has_paused = False
                self._host.pause(False)

    def _draw(self) -> None:
        start, handles = time.monotonic(), self._host.handles()[:MOST_VEHICLES]
        is_full_frame = start >= self._full_at
        with self._server.atomic():
            self._panel.draw(handles, is_full_frame, self._has_gap)
        self._has_gap = False
        rest = (time.monotonic() - start) / _MOST_SHARE
        self._frame_at = start + max(_FRAME_S, rest)
        if is_full_frame:
            self._full_at = start + max(_FULL_FRAME_S, 2 * rest)
