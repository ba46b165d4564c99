"""Flying the parts of a sweep: in threads here, or on a Dask cluster."""

import concurrent.futures
import itertools
import threading
from collections.abc import Generator, Sequence

from drone_sim.errors import InputError, import_extra
from drone_sim.scenario.definition import Scenario
from drone_sim.scenario.sweeps.identity import Identity, differences, identity_of
from drone_sim.scenario.sweeps.part import Part, fly_part

Finished = Generator[tuple[range, Part], None, None]


def in_threads(scenario: Scenario, parts: Sequence[range], threads: int) -> Finished:
    stop, waiting = threading.Event(), iter(parts)
    pool = concurrent.futures.ThreadPoolExecutor(threads)
    flying: dict[concurrent.futures.Future[Part], range] = {}
    try:
        while True:
            for runs in itertools.islice(waiting, threads + 1 - len(flying)):
                flying[pool.submit(fly_part, scenario, runs, stop)] = runs
            if not flying:
                return
            for future in concurrent.futures.wait(flying, return_when='FIRST_COMPLETED').done:
                yield flying.pop(future), future.result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def on_cluster(
    scenario: Scenario, identity: Identity, parts: Sequence[range], address: str,
) -> Finished:
    """Dask gives the parts of a worker that is lost to the others."""
    distributed = import_extra('distributed', 'dask')
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f'No Dask scheduler answers at {address}: {error}. Check the address, or '
                         'leave it out to use this machine.') from None
    with client:
        # As a task, and not scattered, so that it can be made again when its worker dies.
        shared = client.submit(_unchanged, scenario, pure=False)
        flying = {client.submit(_fly_if_same, shared, identity, runs, pure=False): runs
                  for runs in parts}
        for future in distributed.as_completed(list(flying), loop=client.loop):
            try:
                part = future.result()
            except (distributed.KilledWorker, concurrent.futures.CancelledError,
                    ImportError) as error:
                raise InputError(f'The cluster failed: {error}. Each worker needs this release of '
                                 'drone_sim. Run the same command again to resume.') from None
            yield flying.pop(future), part
            future.release()


def _unchanged(scenario: Scenario) -> Scenario:
    return scenario


def _fly_if_same(scenario: Scenario, identity: Identity, runs: range) -> Part:
    """A worker has its own copies of drone_sim, of added models and of the meshes."""
    here = {**identity_of(scenario), 'firmware': identity['firmware']}
    if differences(identity, here):
        raise InputError('A worker of the cluster would fly another sweep; give each the same '
                         'release of drone_sim, the same added models and the same collision '
                         'meshes as this machine has.')
    return fly_part(scenario, runs)
