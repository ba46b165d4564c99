"""Textured images on one core, beside moderngl and MuJoCo, which both draw with Mesa's llvmpipe.

It needs Mesa's EGL: on Debian and Ubuntu, the packages libegl1 and libgl1-mesa-dri.
"""

import math
import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace

os.environ |= {'MUJOCO_GL': 'egl', 'EGL_PLATFORM': 'surfaceless', 'LIBGL_ALWAYS_SOFTWARE': '1',
               'LP_NUM_THREADS': '0'}

import moderngl
import mujoco
import numpy as np
from common import Round, best_rates, comparison, machine, use_one_core, write_section
from worlds import RANGE, TRUNK_SIDES, cameras, hills

from drone_sim import Simulation
from drone_sim.quantity import Array, Indices
from drone_sim.vehicle.appearance.dressing import dressed
from drone_sim.vehicle.appearance.materials import Material, Pixels
from drone_sim.vehicle.geometry.shapes import Shape
from drone_sim.vehicle.pose import quaternion_from_rpy, rotation_from_quaternion
from drone_sim.world import World, forest

FIELD_OF_VIEW, NEAR = 1.2, 0.05
SPEED, TURN_RATE, FRAME_RATE, MOST_FRAMES = 3.0, 0.6, 20, 50
SUN, SKY = (0.36, 0.48, 0.8), (0.62, 0.76, 0.92)
GL_AXES = np.array([[0.0, 0, -1], [-1, 0, 0], [0, 1, 0]])  # right, up and back, as columns
VERTEX_SHADER = """#version 330
uniform mat4 projection; uniform vec3 sun;
in vec3 position; in vec3 normal; in vec2 coordinates; in vec3 color;
out vec2 at; out vec3 light;
void main() {
    gl_Position = projection * vec4(position, 1);
    at = coordinates;
    light = color * (0.68 + 0.32 * dot(normal, sun));
}"""
FRAGMENT_SHADER = """#version 330
uniform sampler2D image;
in vec2 at; in vec3 light; out vec4 pixel;
void main() { pixel = vec4(texture(image, at).rgb * light, 1); }"""

Poses = tuple[Array, Array]  # the cameras' positions and orientations
Draw = Callable[[Poses], Pixels]
Mesh = tuple[Pixels, Array, Indices]  # vertices have a position, a normal, u, v and a colour


def meshes_of(world: World) -> list[Mesh]:
    """One for each texture, with the vertices that are alike joined."""
    ground = Shape('terrain', (200, 200, 1), heights=np.zeros((2, 2)),
                   material=world.ground_material)
    by_texture: dict = {}
    for shape in (*world.visuals, ground):
        corners, skin = dressed(shape, TRUNK_SIDES)
        places, inverse = np.unique(corners.reshape(-1, 3).round(6), axis=0, return_inverse=True)
        normals = np.zeros_like(places)
        faces = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        np.add.at(normals, inverse.ravel(), np.repeat(faces, 3, axis=0))
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        (material,) = skin.materials
        vertices = np.hstack([
            shape.pose.apply(corners.reshape(-1, 3)), normals[inverse.ravel()],
            skin.coordinates.reshape(-1, 2), np.tile(material.color[:3], (3 * len(corners), 1))])
        has_area = np.linalg.norm(faces, axis=1) > 1e-12
        by_texture.setdefault(material.texture, []).append(vertices[np.repeat(has_area, 3)])
    meshes = []
    for texture, parts in by_texture.items():
        vertices, faces = np.unique(np.vstack(parts).round(5), axis=0, return_inverse=True)
        meshes.append((texture.pixels(), vertices, faces.reshape(-1, 3)))
    return meshes


def with_moderngl(world: World, count: int, width: int, height: int) -> Draw:
    """All of a batch's images go into one buffer, which is read once."""
    context = moderngl.create_standalone_context(backend='egl')
    program = context.program(vertex_shader=VERTEX_SHADER, fragment_shader=FRAGMENT_SHADER)
    program['sun'] = SUN
    context.enable(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
    context.front_face = 'cw'  # since the images are drawn with the top row first
    frame, parts = context.simple_framebuffer((width, count * height)), []
    for pixels, vertices, faces in meshes_of(world):
        texture = context.texture(pixels.shape[1::-1], 4, pixels.tobytes())
        texture.build_mipmaps()
        parts.append((texture, context.vertex_array(
            program, context.buffer(vertices.astype('f4')), 'position', 'normal', 'coordinates',
            'color', index_buffer=context.buffer(faces.astype('i4')))))
    zoom = 1 / math.tan(FIELD_OF_VIEW / 2)
    lens = np.array([[zoom, 0, 0, 0], [0, -zoom * width / height, 0, 0],
                     [0, 0, (RANGE + NEAR) / (NEAR - RANGE), 2 * RANGE * NEAR / (NEAR - RANGE)],
                     [0, 0, -1, 0]])

    def draw(poses: Poses) -> Pixels:
        with context:
            frame.use()
            frame.clear(*SKY)
            for index, (position, orientation) in enumerate(zip(*poses, strict=True)):
                view = np.eye(4)
                view[:3, :3] = (rotation_from_quaternion(orientation) @ GL_AXES).T
                view[:3, 3] = -view[:3, :3] @ position
                program['projection'].write((lens @ view).T.astype('f4', order='C'))
                frame.viewport = 0, index * height, width, height
                for texture, part in parts:
                    texture.use()
                    part.render()
            read = frame.read((0, 0, width, count * height), components=4)
        return np.frombuffer(read, np.uint8).reshape(count, height, width, 4)[..., :3]
    return draw


def with_mujoco(world: World, width: int, height: int) -> Draw:
    spec = mujoco.MjSpec()
    spec.visual.global_.offwidth, spec.visual.global_.offheight = width, height
    spec.visual.quality.offsamples, spec.stat.extent = 0, 1
    spec.visual.map.znear, spec.visual.map.zfar = NEAR, RANGE
    spec.visual.headlight.ambient, spec.visual.headlight.diffuse = [0.68] * 3, [0] * 3
    spec.visual.headlight.specular = [0] * 3
    spec.worldbody.add_light(type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL, dir=np.negative(SUN),
                             diffuse=[0.32] * 3, specular=[0] * 3, castshadow=False)
    for number, (pixels, vertices, faces) in enumerate(meshes_of(world)):
        name = f'm{number}'
        texture = spec.add_texture(name=name, type=mujoco.mjtTexture.mjTEXTURE_2D, nchannel=3,
                                   width=pixels.shape[1], height=len(pixels))
        texture.data = pixels[..., :3].tobytes()
        material = spec.add_material(name=name, rgba=[*vertices[:, 8:].mean(axis=0), 1])
        material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
        spec.add_mesh(name=name, uservert=vertices[:, :3].ravel(), userface=faces.ravel(),
                      usertexcoord=vertices[:, 6:8].ravel(), userfacetexcoord=faces.ravel(),
                      inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL)
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=name, material=name,
                                contype=0, conaffinity=0)
    spec.worldbody.add_camera(
        name='c', fovy=math.degrees(2 * math.atan(math.tan(FIELD_OF_VIEW / 2) * height / width)))
    model = spec.compile()
    data, renderer = mujoco.MjData(model), mujoco.Renderer(model, height, width)
    mujoco.mj_forward(model, data)

    def draw(poses: Poses) -> Pixels:
        images = []
        for position, orientation in zip(*poses, strict=True):
            data.cam_xpos[0] = position
            data.cam_xmat[0] = (rotation_from_quaternion(orientation) @ GL_AXES).ravel()
            renderer.update_scene(data, 'c')
            images.append(renderer.render())
        return np.array(images)
    return draw


def with_ours(sim: Simulation) -> Draw:
    def draw(poses: Poses) -> Pixels:
        sim.reset(*poses)
        return sim.image(kind='color')
    return draw


def flight(sim: Simulation) -> Iterator[Poses]:
    """Each camera circles from where it stands, and waits at a trunk. No image is drawn twice."""
    trunks = np.array([(*shape.pose.position[:2], shape.size[0] / 2) for shape in
                       sim.world.collisions if shape.kind == 'cylinder']).reshape(-1, 3)
    attitudes = np.random.default_rng(2).uniform((-0.2, -0.2, -3), (0.2, 0.2, 3), (sim.count, 3))
    position, poses = sim.state.position.copy(), []
    for _ in range(MOST_FRAMES):
        poses.append((position, quaternion_from_rpy(attitudes)))
        yaws = attitudes[:, 2] = attitudes[:, 2] + TURN_RATE / FRAME_RATE
        ahead = position + SPEED / FRAME_RATE * np.column_stack(
            [np.cos(yaws), np.sin(yaws), 0 * yaws])
        gaps = np.linalg.norm(ahead[:, None, :2] - trunks[:, :2], axis=2) - trunks[:, 2]
        position = np.where((gaps > 0.2).all(axis=1)[:, None], ahead, position)
    return iter(poses)


def rounds(world: World, count: int, width: int, height: int, frames: int) -> dict[str, Round]:
    lit, shaded = (cameras(world, count, width, height, 10) for _ in range(2))
    lit['sun.shadows'] = 0
    draws = {'ours': with_ours(lit), 'shadows': with_ours(shaded),
             'moderngl': with_moderngl(world, count, width, height),
             'MuJoCo': with_mujoco(world, width, height)}
    first = next(flight(lit))
    ours, is_near = draws['ours'](first).astype(int), np.isfinite(lit.image())
    for peer in ('moderngl', 'MuJoCo'):
        if np.median(abs(draws[peer](first) - ours)[is_near]) > 10:
            raise RuntimeError(f'{peer} sees another scene.')

    def round_of(draw: Draw, poses: Iterator[Poses]) -> Round:
        return lambda: sum(len(draw(next(poses))) for _ in range(frames))
    return {name: round_of(draw, flight(lit)) for name, draw in draws.items()}


def grassy(world: World) -> World:
    """With the ground's texture laid over its one mesh from above."""
    (hill,), grass = world.obstacles, world.ground_material
    material = Material(grass.color, grass.texture, grass.size)
    return replace(world, obstacles=(replace(hill, visuals=(
        replace(hill.visuals[0], material=material),)),))


def main() -> None:
    use_one_core()
    cases = []
    with tempfile.TemporaryDirectory() as folder:
        worlds = {'200 trunks': forest(), '100,352 triangles': grassy(hills(folder))}
        for scene, world in worlds.items():
            for label, *sizes in (('64 images of 64×48', 64, 64, 48, 2),
                                  ('4 images of 640×480', 4, 640, 480, 5)):
                rates = best_rates(rounds(world, *sizes))
                peer = max(('moderngl', 'MuJoCo'), key=rates.__getitem__)
                cases += [(f'{label}, {scene}', rates['ours'], peer, rates[peer]),
                          ('The same, with shadows in ours alone', rates['shadows'], peer,
                           rates[peer])]
    write_section('cameras', comparison(cases, 'Images per second'),
                  machine('moderngl', 'mujoco'))


if __name__ == '__main__':
    main()
