"""A bounding volume hierarchy, split by the surface area heuristic over a few bins."""

import math

import numpy as np

from drone_sim.kernel.native import entry_point
from drone_sim.physics.geometry.tables import COUNT, FIRST, HIGH, LOW, SCENE_TABLES
from drone_sim.quantity import Array, Indices

_BINS = 16
_SPLIT_EVENLY_FROM = 64  # levels; so that no tree is too deep for the stack
_MOST_WAITING = 100
_PADDING_M = 1e-7  # so that rounding loses no ray along a box's face


def build_tree(boxes: Array, most_in_leaf: int) -> tuple[Array, Indices]:
    """Return the nodes, and the order of the boxes in the leaves. Each is a low and a high corner.
    """
    boxes, order = np.array(boxes, float, order='C'), np.arange(len(boxes))
    nodes = np.empty((2 * len(boxes), SCENE_TABLES['nodes']))
    arguments = (boxes, order, nodes, np.zeros((_MOST_WAITING, 2), np.intp),
                 np.empty((_BINS + 1, 8)), most_in_leaf)
    return nodes[:entry_point(_build, *arguments)(*arguments)], order


def shift_tree(nodes: Array, first_node: int, first_item: int) -> Array:
    """For a tree that follows others in a table."""
    nodes = nodes.copy()
    nodes[:, FIRST] += np.where(nodes[:, COUNT] > 0, first_item, first_node)
    return nodes


def _empty(table: Array, row: int) -> None:
    for axis in range(3):
        table[row, LOW + axis], table[row, HIGH + axis] = math.inf, -math.inf


def _include(table: Array, row: int, source: Array, item: int) -> None:
    for axis in range(3):
        table[row, LOW + axis] = min(table[row, LOW + axis], source[item, LOW + axis])
        table[row, HIGH + axis] = max(table[row, HIGH + axis], source[item, HIGH + axis])


def _middle(boxes: Array, item: int, axis: int) -> float:
    return boxes[item, LOW + axis] + boxes[item, HIGH + axis]


def _cheapest_split(bins: Array) -> tuple[float, int]:
    """The cost, and the first bin of the upper part. The last row is for sums."""
    best, split = math.inf, 0
    for side in range(2):
        _empty(bins, _BINS)
        count = 0.0
        for step in range(_BINS - 1):
            slot = _BINS - 1 - step if side == 0 else step
            _include(bins, _BINS, bins, slot)
            count, cost = count + bins[slot, COUNT], math.inf
            if count > 0:
                x, y, z = (bins[_BINS, 3] - bins[_BINS, 0], bins[_BINS, 4] - bins[_BINS, 1],
                           bins[_BINS, 5] - bins[_BINS, 2])
                cost = count * (x * y + y * z + z * x)
            if side == 0:
                bins[slot, FIRST] = cost
            elif cost + bins[slot + 1, FIRST] < best:
                best, split = cost + bins[slot + 1, FIRST], slot + 1
    return best, split


def _best_plane(boxes: Array, first: int, stop: int, bins: Array) -> tuple[int, float]:
    best, plane = math.inf, (0, math.inf)
    for axis in range(3):
        low, high = math.inf, -math.inf
        for item in range(first, stop):
            low, high = min(low, _middle(boxes, item, axis)), max(high, _middle(boxes, item, axis))
        if high - low > 1e-9:
            for slot in range(_BINS):
                _empty(bins, slot)
                bins[slot, COUNT] = 0
            per_length = _BINS / (high - low)
            for item in range(first, stop):
                slot = min(int((_middle(boxes, item, axis) - low) * per_length), _BINS - 1)
                _include(bins, slot, boxes, item)
                bins[slot, COUNT] += 1
            cost, split = _cheapest_split(bins)
            if cost < best:
                best, plane = cost, (axis, low + split / per_length)
    return plane


def _build(boxes: Array, order: Indices, nodes: Array, waiting: Indices, bins: Array,
           most: int) -> int:
    """Return the count of nodes. They are split depth first, so that a branch lies together."""
    nodes[0, FIRST], nodes[0, COUNT] = 0, len(boxes)
    depth, total = 1, 1
    while depth:
        depth -= 1
        node, level = waiting[depth, 0], waiting[depth, 1]
        first = int(nodes[node, FIRST])
        stop = first + int(nodes[node, COUNT])
        _empty(nodes, node)
        for item in range(first, stop):
            _include(nodes, node, boxes, item)
        for axis in range(3):
            nodes[node, LOW + axis] -= _PADDING_M
            nodes[node, HIGH + axis] += _PADDING_M
        if stop - first > most:
            (axis, plane), middle = _best_plane(boxes, first, stop, bins), first
            for item in range(first, stop):
                if _middle(boxes, item, axis) < plane:
                    order[item], order[middle] = order[middle], order[item]
                    for part in range(6):
                        boxes[item, part], boxes[middle, part] = (boxes[middle, part],
                                                                  boxes[item, part])
                    middle += 1
            if not first < middle < stop or level >= _SPLIT_EVENLY_FROM:
                middle = (first + stop) // 2
            nodes[total, FIRST], nodes[total, COUNT] = first, middle - first
            nodes[total + 1, FIRST], nodes[total + 1, COUNT] = middle, stop - middle
            nodes[node, FIRST], nodes[node, COUNT] = total, -axis
            for child in (total + 1, total):
                waiting[depth, 0], waiting[depth, 1] = child, level + 1
                depth += 1
            total += 2
    return total
