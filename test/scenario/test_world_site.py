"""A world that states its site places a scenario's firmware too."""

from drone_sim.scenario import load_scenario
from support import need, scenario_file


def test_the_worlds_site_stands_over_the_missions_home(tmp_path, caplog):
    need('pymavlink'), need('pygeomag')
    (tmp_path / 'high.sdf').write_text("""<sdf version="1.9"><world name="high">
      <spherical_coordinates><latitude_deg>-16.5</latitude_deg><longitude_deg>-68.2</longitude_deg>
      <elevation>4000</elevation></spherical_coordinates></world></sdf>""")
    (tmp_path / 'a.waypoints').write_text('QGC WPL 110\n0 1 0 16 0 0 0 0 47 8 400 1\n'
                                          '1 0 3 22 0 0 0 0 0 0 5 1\n')
    text = 'autopilot: {firmware: ardupilot, mission: a.waypoints}'
    assert load_scenario(scenario_file(tmp_path, text)).values['atmosphere.elevation'] == 400
    placed = load_scenario(scenario_file(tmp_path, f'{text}\nworld: high.sdf'))
    assert 'atmosphere.elevation' not in placed.values
    assert placed.vehicle.constants['gnss.home_latitude'] == -16.5
    assert "far from the world's site" in caplog.text
