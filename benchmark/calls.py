"""What other calls add to the loop of one vehicle, beside that loop's own time. On one core."""

from collections.abc import Callable

from common import Round, best_rates, figure, machine, table, use_one_core, write_section

from drone_sim import Simulation, load_vehicle
from drone_sim.display import LiveView

CALLS, ROUNDS = 1000, 40
F450 = load_vehicle('f450')
HOVER = F450.hover_rpm


def loop(sim: Simulation, call: Callable[[float], object]) -> Round:
    """A step follows each call, so work that a call puts off counts too. No value repeats."""
    values = [1 + number / CALLS / 100 for number in range(CALLS)]

    def run() -> int:
        for value in values:
            call(value)
            sim.step(HOVER)
            state = sim.state
            _ = state.position, state.velocity, state.orientation, state.angular_velocity
        return CALLS

    return run


def aloft() -> Simulation:
    sim = Simulation(F450)
    sim.reset((0, 0, 10_000), rpm=HOVER)
    return sim


def writing(name: str) -> Round:
    sim = aloft()

    def write(value: float) -> None:
        sim[name] = value

    return loop(sim, write)


def main() -> None:
    use_one_core()
    resetting, restoring, watched = aloft(), aloft(), aloft()
    saved = restoring.snapshot()
    with LiveView(watched) as view:
        rates = best_rates({
            'nothing': loop(aloft(), lambda _: None),
            'Writing `wind.x`': writing('wind.x'),
            'Writing `setpoint.yaw`': writing('setpoint.yaw'),
            'Writing `mass`, from which other constants follow': writing('mass'),
            "Writing a motor's time constant, which is checked against others":
                writing('rotor.0.time_constant_up'),
            '`reset`, into the air': loop(resetting, lambda z: resetting.reset((0, 0, z))),
            '`restore`': loop(restoring, lambda _: restoring.restore(saved)),
            "A live view's `update`, with no browser open": loop(watched, lambda _: view.update()),
        }, ROUNDS)
    step_us = 1e6 / rates.pop('nothing')
    added_us = {label: 1e6 / rate - step_us for label, rate in rates.items()}
    write_section('calls', table(['Call', 'µs', 'In steps with a read'], [
        (label, f'{us:.2f}', f'{us / step_us:.1f}') for label, us in added_us.items()]),
        f'A step with a read takes {figure(step_us)} µs. {machine("viser")}')


if __name__ == '__main__':
    main()
