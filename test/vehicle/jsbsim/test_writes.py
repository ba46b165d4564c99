"""What a file's writes do to the properties that JSBSim itself has."""

import pytest

from drone_sim import load_vehicle
from support.jsbsim_files import LEVEL, Held, aircraft_file, hold, in_jsbsim

PUSH = ('<external_reactions><force name="push" frame="BODY"><function><v>2</v></function>'
        '<location><x>3</x></location><direction><z>1</z></direction></force>'
        '</external_reactions>')


def writing(path):
    return (f'<system><channel name="c"><summer name="s"><bias>20</bias><output>{path}</output>'
            '</summer></channel></system>')


def overriding(path):
    return f'<system file="empty"><property value="20">{path}</property></system>'


@pytest.mark.parametrize(('sections', 'read'), [
    (writing('velocities/mach'), 'velocities/mach'),
    (writing('metrics/bw-ft'), 'metrics/bw-ft'),
    (writing('metrics/Sw-sqft'), 'aero/qbar-area'),
    (overriding('metrics/Sw-sqft'), 'aero/qbar-area'),
    (overriding('metrics/bw-ft'), 'metrics/bw-ft'),
    (PUSH + overriding('external_reactions/push/location-x-in'), 'moments/m-external-lbsft'),
    (PUSH + overriding('external_reactions/push/x'), 'forces/fbx-external-lbs'),
    (PUSH.replace('<force', '<property>test/copy</property><force').replace(
        '<function>', '<function copyto="test/copy">'), 'test/copy'),
    ('<system><channel name="c" execrate="4"><summer name="test/step"><input>simulation/channel-dt'
     '</input></summer></channel></system>', 'test/step')],
    ids=['read-only', 'fixed size', 'area', 'overridden area', 'overridden size',
         'overridden location', 'overridden direction', 'copyto', "channel's step"])
def test_a_property_has_the_value_that_it_has_in_jsbsim(tmp_path, sections, read):
    lift = f'<function name="test/lift"><product><v>1e-6</v><p>{read}</p></product></function>'
    path = aircraft_file(
        tmp_path, f'{sections}<aerodynamics><axis name="LIFT">{lift}</axis></aerodynamics>')
    path.with_name('empty.xml').write_text('<system/>')
    fdm, held = in_jsbsim(path), Held(load_vehicle(path), LEVEL)
    hold(fdm, LEVEL, 0, runs=0)
    for _ in range(4):
        fdm.run()
    held.start()
    held.observe()
    assert fdm['test/lift'] != 0
    assert held['test/lift'][0] == pytest.approx(fdm['test/lift'], rel=1e-3)
