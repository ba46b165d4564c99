"""How each pattern is painted. Each has detail at every scale, for feature detectors."""

import numpy as np

from drone_sim.vehicle.appearance.materials import Pixels
from drone_sim.vehicle.appearance.painting import (
    Field,
    Noise,
    colored,
    draw,
    enlarged,
    ramp,
    relief,
)


def grass(noise: Noise) -> Pixels:
    """A meadow from above: blades in tufts, with dry and bare patches."""
    side = 2048
    bare = ramp(noise.fractal((16, 16), [0.6, 0.8, 0.8, 0.6, 0.5, 0.4]), 0.8, 1.3)
    dry = noise.fractal((8, 8), [0.08, 0.16, 0.22, 0.22, 0.2, 0.2, 0.15]) + 0.3
    light = noise.fractal((8, 8), [0.02, 0.06, 0.11, 0.15, 0.17, 0.16, 0.1]) + 1
    # What lies between the blades is in their shade, unless it is bare.
    tone = enlarged(0.7 * light + 0.25 * bare, 4, 4)
    tone += 0.2 * noise.white(side, side)
    blend = enlarged(dry + bare, 4, 4)
    along = np.arange(11, dtype=np.float32)
    tufts, blades = 1500, 7
    for top in range(0, side, 64):  # Strips stay in the processor's cache.
        rows, columns = top + noise.whole(tufts, 64), noise.whole(tufts, side)
        grows = bare[rows // 4, columns // 4] < 0.6 + 0.5 * noise.white(tufts)
        rows, columns = rows[grows], columns[grows]
        shape = len(rows), blades, 1
        roots = rows[:, None, None] // 4, columns[:, None, None] // 4
        brightness = (light[roots] + 0.12 * noise.white(len(rows), 1, 1)) * (
            1 + 0.28 * noise.white(*shape))
        is_straw = ramp(noise.white(*shape), 0.9, 0.92)
        dryness = dry[roots] + 0.2 * noise.white(*shape) + 0.5 * is_straw
        y, x = (root[:, None, None].astype(np.float32) + 7 * noise.white(*shape)
                + along * (0.9 * noise.white(*shape) + 0.4 * noise.white(len(rows), 1, 1))
                for root in (rows, columns))
        draw([(tone, brightness * (0.8 + 0.055 * along)), (blend, dryness.repeat(len(along)))],
             y, x)
    return colored(tone, blend, (0.3, 0.46, 0.2), (0.55, 0.51, 0.33))


def bark(noise: Noise) -> Pixels:
    """Upright ridges between furrows that part and join, with patches of lichen."""
    across = np.arange(512, dtype=np.float32) / 512
    heights = np.ones((2048, 512), np.float32)
    for furrows in (17, 13):  # Two sets wander across each other.
        wandering = noise.fractal((16, 16), [0.9, 0.5, 0.25, 0.14, 0.1, 0.06])
        phase = enlarged(wandering, 4, 1)
        phase += furrows * across
        heights = np.minimum(heights, ramp(abs(phase - np.floor(phase) - 0.5), 0.0, 0.26))
    splits = enlarged(noise.fractal((128, 16), [1, 0.6, 0.4, 0.3]), 2, 4)
    heights *= 0.6 + 0.4 * ramp(abs(splits), 0.0, 0.14)
    flakes = noise.fractal((16, 4), [0.08, 0.12, 0.15, 0.15, 0.15, 0.14, 0.13, 0.1])
    tone = (0.5 + 0.85 * heights + 0.6 * relief(heights)) * (1 + flakes)
    lichen = noise.fractal((16, 4), [0.6, 0.7, 0.6, 0.5, 0.4, 0.35, 0.3])
    blend = enlarged(ramp(lichen, 0.0, 1.1), 2, 2) * heights
    return colored(tone, blend, (0.42, 0.33, 0.25), (0.5, 0.53, 0.41))


def plaster(noise: Noise) -> Pixels:
    """An old wall: the edges of the trowel's coats, stains, chips and cracks."""
    coats = enlarged(noise.fractal((16, 16), [1, 1, 0.6, 0.3, 0.12, 0.05]), 2, 2)
    layers = np.floor(1.6 * coats)
    edges = np.clip(relief(layers), -1, 1)
    tone = noise.fractal((8, 8), [0.03, 0.04, 0.05, 0.055, 0.055, 0.05, 0.045, 0.03])
    tone += 1 + 0.11 * edges + 0.11 * (1.6 * coats - layers - 0.5)
    damp = noise.fractal((8, 8), [0.5, 0.7, 0.7, 0.5, 0.4, 0.3, 0.2])
    stains = enlarged(ramp(damp, 0.3, 0.5) * (1 - 0.5 * ramp(damp, 0.5, 0.8)), 2, 2)
    chips = ramp(noise.fractal((32, 32), [0.6, 0.9, 0.8, 0.5, 0.3, 0.15]), 0.95, 1.03)
    tone -= 0.07 * stains + 0.2 * chips + 0.18 * relief(chips)
    tone *= _cracks(noise, tone.shape, 24) * _pits(noise, tone.shape, 2000)
    return colored(tone, 0.45 * stains + 0.8 * chips, (0.86, 0.84, 0.79), (0.74, 0.66, 0.54))


def concrete(noise: Noise) -> Pixels:
    """Mottled and stained, with its pebbles showing."""
    tone = noise.fractal((8, 8), [0.04, 0.06, 0.07, 0.07, 0.07, 0.07, 0.07, 0.07]) + 1
    pebbles = noise.fractal((256, 256), [1, 0.6, 0])
    tone += 0.2 * ramp(pebbles, 0.65, 0.8) - 0.25 * ramp(pebbles, -0.65, -0.8)
    damp = noise.fractal((16, 16), [0.7, 0.7, 0.6, 0.5, 0.4, 0.3])
    stains = enlarged(ramp(damp, 0.45, 0.9), 2, 2)
    tone *= (1 - 0.18 * stains) * _cracks(noise, tone.shape, 16) * _pits(noise, tone.shape, 2500)
    return colored(tone, stains, (0.66, 0.66, 0.64), (0.62, 0.59, 0.53))


def wood(noise: Noise) -> Pixels:
    """Boards that run from left to right, with growth rings, knots and nails."""
    rows, columns, board_width = 2048, 2048, 32
    # Each board is cut from another part of the log, and its rings are that field's contours.
    log = enlarged(noise.fractal((64, 8), [4, 2, 0.7, 0.2, 0.08, 0.05]), 1, 8)
    tone = enlarged(noise.fractal((64, 16), [0.05, 0.06, 0.07, 0.08, 0.08, 0.07]), 1, 4)
    tone += enlarged(noise.fractal((64, 64), [0.06, 0.07, 0.06, 0.05]), 4, 4)
    blend = np.empty_like(tone)
    across = np.arange(board_width, dtype=np.float32)[:, None]
    for top in range(0, rows, board_width):
        strip = slice(top, top + board_width)
        ends = np.arange(6) * (columns // 6) + noise.whole(6, columns // 9)
        ends[0] = 0
        for left, right in zip(ends, [*ends[1:], columns], strict=True):
            board = strip, slice(left, right)
            shade, redness, slant = noise.white(3).tolist()
            rings = log[board] + 0.16 * slant * across
            rings += _knot(noise, tone[board])
            rings -= np.floor(rings)
            tone[board] += 1.08 + 0.15 * shade - 0.26 * rings * rings
            blend[board] = 0.5 + 0.4 * redness
            tone[strip, left] = 0.45
            for nail in (top + 7, top + 24):
                tone[nail:nail + 2, [left + 5, left + 6, right - 6, right - 5]] = 0.4
        tone[top] *= 0.45
        shift = noise.whole(1, columns)[0]
        tone[strip], blend[strip] = np.roll(tone[strip], shift, 1), np.roll(blend[strip], shift, 1)
    return colored(tone, blend, (0.68, 0.53, 0.35), (0.6, 0.41, 0.25))


def checker(_: Noise) -> Pixels:
    """Two by two squares."""
    is_right = np.arange(512) >= 256
    is_dark = (is_right[:, None] != is_right).astype(np.float32)
    return colored(np.ones_like(is_dark), is_dark, (0.9, 0.9, 0.9), (0.1, 0.1, 0.1))


def _knot(noise: Noise, tone: Field) -> Field:
    """Darken a knot into a board. Return how far it pushes the rings aside."""
    height, length = tone.shape
    down, along, size = noise.white(3).tolist()
    radius = 4 + 2.5 * size
    y = (np.arange(height, dtype=np.float32)[:, None] - height * (0.5 + 0.35 * down)) / radius
    x = (np.arange(length, dtype=np.float32) - length * (0.5 + 0.4 * along)) / (1.5 * radius)
    tone -= 0.45 * ramp(x * x + y * y, 1.3, 0.5)
    return 2.5 / (1 + 0.04 * x * x + 0.25 * y * y)


def _cracks(noise: Noise, shape: tuple[int, ...], count: int) -> Field:
    """Dark random walks that fade out, on a field of ones."""
    steps = 240
    y, x = (_walks(noise, count, steps, side) for side in shape)
    fading = 0.55 + (0.4 / steps) * np.arange(steps, dtype=np.float32)
    field = np.ones(shape, np.float32)
    draw([(field, np.tile(fading, count))], y, x)
    return field


def _walks(noise: Noise, count: int, steps: int, side: int) -> Field:
    """Along one axis. Each keeps a heading, bends now and then, and jitters."""
    strides = 0.5 * noise.white(count, steps)
    strides += 0.5 * noise.white(count, 1)
    strides += 0.4 * noise.white(count, steps // 12).repeat(12, axis=1)
    strides[:, 0] = noise.whole(count, side)
    return strides.cumsum(axis=1)


def _pits(noise: Noise, shape: tuple[int, ...], count: int) -> Field:
    """Small dark blots, on a field of ones."""
    spread = 0.9 + 0.7 * noise.white(count, 1)
    y, x = (noise.whole(count, side)[:, None].astype(np.float32).repeat(8, axis=1)
            for side in shape)
    y += spread * noise.white(count, 8)
    x += spread * noise.white(count, 8)
    field = np.ones(shape, np.float32)
    draw([(field, (0.72 + 0.2 * noise.white(count)).repeat(8))], y, x)
    return field
