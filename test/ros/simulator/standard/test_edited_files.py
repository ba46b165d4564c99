"""A spawn gets what the files say now."""

import pytest

from drone_sim.ros.configuration import fleet_file
from support import quad_text
from support.standard import spawn

INCLUDING = quad_text().replace('<mass value="1.0"', '<mass value="${mass}"').replace(
    '<robot name="quad">', '<robot name="quad" xmlns:xacro="http://www.ros.org/wiki/xacro">'
    '<xacro:include filename="mass.xacro"/>')
INCLUDED = ('<robot xmlns:xacro="http://www.ros.org/wiki/xacro">'
            '<xacro:property name="mass" value="{}"/></robot>')


def test_an_edited_include_reaches_the_next_vehicle_and_no_other(probe, tmp_path):
    (path := tmp_path / 'quad.urdf.xacro').write_text(INCLUDING)
    (tmp_path / 'mass.xacro').write_text(INCLUDED.format(1.1))
    probe.simulate({'vehicle': str(path), 'start_paused': True})
    spawn(probe, 'before', (2.0, 0.0, 0.0), uri=str(path))
    (tmp_path / 'mass.xacro').write_text(INCLUDED.format(1.2))
    spawn(probe, 'after', (4.0, 0.0, 0.0), uri=str(path))
    assert [probe.get(name) for name in ('mass', 'before.mass', 'after.mass')] == (
        pytest.approx([1.1, 1.1, 1.2]))


def test_a_preset_is_reused_only_while_its_folder_is_as_it_was(tmp_path, monkeypatch):
    (preset := tmp_path / 'quad.urdf.xacro').write_text(INCLUDING)
    monkeypatch.setattr(fleet_file, 'presets', lambda: {'quad': preset})
    (tmp_path / 'mass.xacro').write_text(INCLUDED.format(1.1))
    origin = fleet_file.origin_of(str(preset))
    assert origin and fleet_file.origin_of(str(preset)) == origin
    (tmp_path / 'mass.xacro').write_text(INCLUDED.format(1.25))
    assert fleet_file.origin_of(str(preset)) != origin
