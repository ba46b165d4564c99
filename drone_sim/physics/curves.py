"""Tables as sums of ramps, so that no lane has to look up a row of its own."""


from drone_sim.kernel.lanes import Real, any_lane, maximum, minimum
from drone_sim.quantity import Array


def curves_at(corners: Array, start: int, end: int, first: tuple[Real, Real], x: Real,
              second_column: int) -> tuple[Real, Real]:
    """Two curves at once. They hold their end values. The corners are those of `corners_of`."""
    one, other = first
    x = minimum(x, corners[end - 1, 0])
    for row in range(start, end - 1):
        beyond = x - corners[row, 0]
        if not any_lane(beyond > 0.0):
            break
        one += corners[row, 1] * maximum(beyond, 0.0)
        other += corners[row, second_column] * maximum(beyond, 0.0)
    return one, other


def curve_at(corners: Array, start: int, end: int, first: float, x: Real) -> Real:
    return curves_at(corners, start, end, (first, first), x, 1)[0]
