import pytest

from drone_sim import InputError
from drone_sim.vehicle.world import load_world
from support import ROOT


def world(folder, *obstacles):
    (folder / 'w.yaml').write_text('\n  - '.join(['obstacles:', *obstacles]))
    return load_world(folder / 'w.yaml')


def test_a_urdf_is_expanded_turned_moved_and_painted(tmp_path):
    (gate,) = world(tmp_path, f'{{urdf: {ROOT}/config/worlds/gate.urdf.xacro, color: [1, 0, 0], '
                    'xacro_args: {width: 2, height: 3}, position: [5, 0, 0], '
                    'attitude: [0, 0, 1.570796327]}').obstacles
    assert gate.collisions[0].pose.position == pytest.approx([4, 0, 1.5], abs=1e-8)
    assert [shape.color for shape in gate.visuals] == [(1, 0, 0, 1)] * 3


@pytest.mark.parametrize(('obstacle', 'message'), [
    ('{cube: [1, 1, 1]}', 'unknown name "cube"'),
    ('{position: [1, 1, 1]}', 'needs one of box, cylinder, sphere, urdf'),
    ('{box: [1, 0, 1]}', 'must be more than 0'),
    ('{sphere: 1}', r'write the sphere as \{radius: 0.5\}'),
    ('{cylinder: {radius: 1}}', 'length is missing'),
    ('{box: [1, 1, 1], color: [255, 0, 0]}', 'from 0 to 1'),
    ('{urdf: none.urdf}', 'no such file'),
    ('{urdf: ghost.urdf}', 'has no <collision>'),
    ('{urdf: lost.urdf}', 'gone.stl was not found'),
])
def test_a_mistake_is_named_with_its_line(tmp_path, obstacle, message):
    for name, part in (('ghost', ''), ('lost', '<collision><geometry><mesh filename="gone.stl"/>'
                                               '</geometry></collision>')):
        (tmp_path / f'{name}.urdf').write_text(
            f'<robot name="a"><link name="a">{part}</link></robot>')
    with pytest.raises(InputError, match=f'w.yaml: line 3: .*{message}'):
        world(tmp_path, '{box: [1, 1, 1]}', obstacle)
