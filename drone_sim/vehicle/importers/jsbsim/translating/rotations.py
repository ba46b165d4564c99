"""JSBSim's rotations, on vectors of expressions. Its axes point forward, right and down."""

from collections.abc import Callable, Sequence

from drone_sim.vehicle.importers.jsbsim.translating.expressions import negated, root, times, total

Vector = Sequence[str]
Namer = Callable[[str], str]  # It gives a name to an expression.


def turned(vector: Vector, axis: int, cosine: str, sine: str, name: Namer) -> list[str]:
    """Turned about an axis by the right-hand rule."""
    result, first, second = list(vector), (axis + 1) % 3, (axis + 2) % 3
    a, b = vector[first], vector[second]
    result[first] = name(total([times(cosine, a), negated(times(sine, b))]))
    result[second] = name(total([times(sine, a), times(cosine, b)]))
    return result


def cross(a: Vector, b: Vector) -> list[str]:
    return [total([times(a[i], b[j]), negated(times(a[j], b[i]))])
            for i, j in ((1, 2), (2, 0), (0, 1))]


def _by_degrees(name: Namer, vector: Vector, *turns: tuple[int, str]) -> Vector:
    for axis, angle in turns:
        vector = turned(vector, axis, f'cos(radians({angle}))', f'sin(radians({angle}))', name)
    return vector


def _wind_to_body(name: Namer, vector: Vector, angles: Vector) -> Vector:
    alpha, beta, gamma = angles
    return _by_degrees(name, vector, (0, negated(gamma)), (2, beta), (1, negated(alpha)))


def _body_to_wind(name: Namer, vector: Vector, angles: Vector) -> Vector:
    alpha, beta, gamma = angles
    return _by_degrees(name, vector, (1, alpha), (2, negated(beta)), (0, gamma))


def _to_local(name: Namer, vector: Vector, angles: Vector) -> Vector:
    roll, pitch, yaw = map(negated, angles)
    return _by_degrees(name, vector, (2, yaw), (1, pitch), (0, roll))


def _local_wind(name: Namer, operands: Vector) -> Vector:
    return _to_local(name, _wind_to_body(name, '100', operands[:3]), operands[3:])


def _local_alpha(name: Namer, operands: Vector) -> str:
    x, _, z = _local_wind(name, operands)
    return f'degrees(atan2({z}, {x}))'


def _local_beta(name: Namer, operands: Vector) -> str:
    x, y, z = _local_wind(name, operands)
    return f'degrees(atan2({y}, {root(name(total([times(x, x), times(z, z)])))}))'


def _local_gamma(name: Namer, operands: Vector) -> str:
    alpha, beta, gamma = operands[:3]
    side = _wind_to_body(name, '010', (alpha, beta, negated(gamma)))
    side = _to_local(name, side, operands[3:])
    x, _, z = _local_wind(name, operands)
    sine = total([times(x, side[2]), negated(times(z, side[0]))])
    return f'degrees(atan2({sine}, {side[1]}))'


def _component(rotate: Callable[[Namer, Vector, Vector], Vector]) -> Callable[..., str]:
    def operation(name: Namer, operands: Vector) -> str:
        x, y, z = rotate(name, operands[:3], operands[3:6])
        return f'where({operands[6]} < 2, {x}, where({operands[6]} < 3, {y}, {z}))'
    return operation


# The number of operands of each, and how it is written.
ROTATIONS: dict[str, tuple[int, Callable[[Namer, Vector], str]]] = {
    'rotation_alpha_local': (6, _local_alpha), 'rotation_beta_local': (6, _local_beta),
    'rotation_gamma_local': (6, _local_gamma), 'rotation_bf_to_wf': (7, _component(_body_to_wind)),
    'rotation_wf_to_bf': (7, _component(_wind_to_body))}
