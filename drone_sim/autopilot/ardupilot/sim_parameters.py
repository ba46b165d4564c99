"""ArduPilot's SIM_ parameters that only its own simulator heeds."""

from drone_sim.autopilot.link import Link

# By the start of their names. With each go our properties.
_REPLACED = {'SIM_GPS': 'gnss.*', 'SIM_WIND_': 'wind.*', 'SIM_SHOVE_': 'external.force.*',
             'SIM_TWIST_': 'external.torque.*'}


class SimParameters:
    def __init__(self, link: Link) -> None:
        self._link = link

    def note(self, name: str, value: float) -> None:
        for start, properties in _REPLACED.items():
            if name.startswith(start):
                self._link.warn_once(name, f"{name} belongs to ArduPilot's own simulator, and has "
                                     f'no effect here; set the properties {properties} instead.')

    def service(self) -> None:
        pass
