"""Rays and obstacles on one core, beside Embree and MuJoCo on the same scenes."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import mujoco
import numpy as np
import trimesh
from common import Round, best_rates, comparison, machine, use_one_core, write_section
from embreex import mesh_construction, rtcore_scene
from peers import mjcf_trunks

from drone_sim import Simulation, load_vehicle
from drone_sim.quantity import Array
from drone_sim.vehicle.loader import vehicle_from_text
from drone_sim.vehicle.pose import quaternion_from_rpy, rotation_from_quaternion
from drone_sim.world import World, forest, make_world

RANGE, TRUNK_SIDES = 30.0, 16
GROUND = trimesh.Trimesh([(-99, -99, 0), (99, -99, 0), (99, 99, 0), (-99, 99, 0)],
                         [(0, 1, 2), (0, 2, 3)])


def cameras(world: World, count: int, width: int, height: int, spread: float = 15) -> Simulation:
    """At random places and headings, between the trunks."""
    text = load_vehicle('crazyflie').urdf.replace('</robot>', (
        f'<drone_sim><camera link="base_link" rate="30" width="{width}" height="{height}" '
        f'horizontal_fov="1.2" max_range="{RANGE}"/></drone_sim></robot>'))
    sim = Simulation(vehicle_from_text(text, 'a'), count, threads=1, world=world)
    random = np.random.default_rng(0)
    sim.reset(free_places(world, count, spread, 0.05),
              quaternion_from_rpy(random.uniform((-0.2, -0.2, -3), (0.2, 0.2, 3), (count, 3))))
    return sim


def free_places(world: World, count: int, spread: float, clearance: float) -> Array:
    places = np.random.default_rng(1).uniform((-spread, -spread, 2.5), (spread, spread, 4),
                                              (2 * count + 2000, 3))
    for shape in world.collisions:
        if shape.kind == 'cylinder':
            distances = np.hypot(*(places - shape.pose.position).T[:2])
            places = places[distances > shape.size[0] / 2 + clearance]
    return places[:count]


def rays_of(sim: Simulation) -> tuple[Array, Array]:
    """Each camera's place, and its rays in the world."""
    (optic,), state = sim.vehicle.optics, sim.state
    directions = optic.directions(*np.indices((optic.rows, optic.columns)))
    rays_body = np.stack(np.broadcast_arrays(*directions), axis=-1).reshape(-1, 3)
    return state.position, np.array([rays_body @ rotation_from_quaternion(orientation).T
                                     for orientation in state.orientation])


def ours(sim: Simulation, calls: int = 1) -> Round:
    return lambda: sum(sim.image().size for _ in range(calls))


def checked(sim: Simulation, cast: Callable[[], Array], tolerance: float) -> Round:
    """A peer has to see what we see."""
    depths, theirs = sim.image().ravel(), cast()
    theirs = np.where((theirs > 0) & (theirs < RANGE), theirs, np.inf)
    if np.isclose(depths, theirs, 0, tolerance).mean() < 0.98:
        raise RuntimeError('The peer sees another scene.')
    return lambda: cast().size


def embree(sim: Simulation, world: World, tolerance: float) -> Round:
    """Its rays are made beforehand, and all are cast in one call."""
    meshes = [GROUND]
    for shape in world.collisions:
        if shape.kind == 'cylinder':
            trunk = trimesh.creation.cylinder(shape.size[0] / 2, shape.size[2], TRUNK_SIDES)
            meshes.append(trunk.apply_translation(shape.pose.position))
        else:
            meshes.append(trimesh.Trimesh(**trimesh.triangles.to_kwargs(shape.triangles())))
    scene, (places, rays) = rtcore_scene.EmbreeScene(), rays_of(sim)
    mesh_construction.TriangleMesh(scene, trimesh.util.concatenate(meshes).triangles.astype('f4'))
    origins = np.repeat(places, rays.shape[1], axis=0).astype('f4')
    directions, limits = rays.reshape(-1, 3).astype('f4'), np.full(len(origins), RANGE, 'f4')
    return checked(sim, lambda: scene.run(origins, directions, limits.copy(), query='DISTANCE'),
                   tolerance)


def multi_ray(sim: Simulation, world: World) -> Round:
    model = mujoco.MjModel.from_xml_string(
        f'<mujoco><worldbody>{mjcf_trunks(world)}</worldbody></mujoco>')
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    places, rays = rays_of(sim)
    depths, geoms = np.zeros(rays.shape[:2]), np.zeros(rays.shape[1], np.int32)

    def cast() -> Array:
        for place, fan, out in zip(places, rays, depths, strict=True):
            mujoco.mj_multiRay(model, data, place, fan.ravel(), None, 1, -1, geoms, out, None,
                               len(fan), 1.3 * RANGE)
        return depths.ravel()
    return checked(sim, cast, 1e-3)


def hills(folder: str) -> World:
    """A mesh of 100,352 triangles."""
    x, y = np.meshgrid(*[np.linspace(-20, 20, 225)] * 2)
    heights = 1.2 + 0.7 * np.sin(0.7 * x) * np.cos(0.5 * y) + 0.3 * np.sin(2.1 * x + 1.3 * y)
    grid = make_world([{'terrain': {'heights': heights, 'size': [40, 40]}}]).collisions[0]
    trimesh.Trimesh(**trimesh.triangles.to_kwargs(grid.triangles())).export(Path(folder, 'a.stl'))
    return make_world([{'mesh': str(Path(folder, 'a.stl'))}])


def flight(world: World, is_there: bool, spread: float = 18, is_safe: bool = True) -> Round:
    """A second at 3 m/s. With `is_safe`, all fly on straight lines that touch nothing."""
    vehicle, headings = load_vehicle('f450'), np.arange(8192.0)
    places = free_places(world, 8192, spread, 0.37)
    velocities = 3 * np.column_stack([np.cos(headings), np.sin(headings), 0 * headings])
    trial = Simulation(vehicle, 8192, world=world)
    trial.reset(places, velocity=velocities, rpm=vehicle.hover_rpm)
    trial.step(steps=1000 * is_safe)
    kept = np.flatnonzero(trial['collision.count'] == 0)[:4096]
    sim = Simulation(vehicle, 4096, threads=1, world=world if is_there else None)

    def fly() -> int:
        sim.reset(places[kept], velocity=velocities[kept], rpm=vehicle.hover_rpm)
        for _ in range(10):
            sim.step(steps=100)
        return 4096 * 1000
    return fly


def main() -> None:
    use_one_core()
    trees, wider = forest(), forest(trees=2000, size=126.5)
    denser, thin = forest(trees=2000, gap=0), forest(trees=2000, gap=0, radius=(0.03, 0.1))
    with tempfile.TemporaryDirectory() as folder:
        mesh = hills(folder)
        small, large = cameras(mesh, 64, 64, 48), cameras(mesh, 2, 640, 480)
        among = cameras(trees, 64, 64, 48)
        rays = best_rates({
            'forest': ours(among), 'forest, Embree': embree(among, trees, 0.05),
            'forest, MuJoCo': multi_ray(among, trees), 'one': ours(cameras(trees, 1, 64, 48), 64),
            'small': ours(small), 'small, Embree': embree(small, mesh, 1e-3),
            'large': ours(large), 'large, Embree': embree(large, mesh, 1e-3),
            'wider': ours(cameras(wider, 64, 64, 48, 45)),
            'denser': ours(cameras(denser, 64, 64, 48)),
            'thin': ours(cameras(thin, 64, 64, 48))})
    steps = best_rates({'flat': flight(trees, False), 'forest': flight(trees, True),
                        'wider': flight(wider, True, 60),
                        'crashing': flight(trees, True, 18, False)})
    cases = [(label, rates[key], beside, rates[peer]) for label, rates, key, beside, peer in (
        ('Rays: 64 images of 64×48, among 200 trunks', rays, 'forest', 'Embree', 'forest, Embree'),
        ('The same', rays, 'forest', 'MuJoCo', 'forest, MuJoCo'),
        ('The same, an image per call', rays, 'one', '64 per call', 'forest'),
        ('The same, 2,000 trunks on ten times the area', rays, 'wider', '200 trunks', 'forest'),
        ('The same, 2,000 trunks on the same area', rays, 'denser', '200 trunks', 'forest'),
        ('The same, so thin that few hide another', rays, 'thin', '200 trunks', 'forest'),
        ('Rays: 64×48, on 100,352 triangles', rays, 'small', 'Embree', 'small, Embree'),
        ('Rays: 640×480, on the same', rays, 'large', 'Embree', 'large, Embree'),
        ('Steps: 4096 `f450` flying among 200 trunks', steps, 'forest', 'Flat ground', 'flat'),
        ('The same, among 2,000 on ten times the area', steps, 'wider', '200 trunks', 'forest'),
        ('Among 200, flying blind, so that some crash', steps, 'crashing', 'Flat ground', 'flat'))]
    write_section('worlds', comparison(cases, 'Per second'), machine('embreex', 'mujoco'))


if __name__ == '__main__':
    main()
