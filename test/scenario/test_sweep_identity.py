"""A sweep's identity is the numbers that fly, and not the text that they came from."""

import dataclasses
import importlib
import random
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drone_sim.physics.model_set import with_models
from drone_sim.scenario import load_scenario
from drone_sim.scenario.sweeps.identity import differences, identity_of
from support import ADDITIONS, ROOT, need, scaled, scenario_file

need('trimesh'), need('pymavlink')

# @ marks a number that flies, $ a name that is the writer's to choose, and ~ room for spaces.
ROTOR = ('<rotor link="$body"~ xyz="{}@0.2 {}@0.2 @0.01" spin="{}" kf_per_rpm2="@1e-7" '
         'km_per_rpm2="@2e-9" max_rpm="@8000" time_constant="@0.02"/>\n')
WEDGE = """v -@0.1 -@0.1 -@0.2
v @0.1 -@0.1 -@0.2
v~ 0 @0.1 -@0.2
v 0 0 @0.1
f 1 3 2
f 1 2 4
f 2 3 4
f 3 1 4
"""
COUNTER = """from drone_sim.kernel.lanes import lanes
from drone_sim.physics.model import Model, Phase

def count(tile, _):
    for i in lanes(tile):
        tile.counted[i] += {step}

COUNTER = Model(count, (Phase.AFTER,), state={{'counted': 1}})
"""
FILES = {  # by the aspect that each belongs to
    'vehicle': ('$quad.urdf', """<robot name="$name">
<link name="$body"><inertial><mass value="@1.2"/>
  <inertia~ ixx="@0.015" iyy="@0.02" izz="@0.025" ixy="@0.001" ixz="0" iyz="0"/></inertial>
  <visual><geometry><sphere radius="0.1"/></geometry></visual>
  <collision><origin xyz="0 0 @0.01"/><geometry><mesh filename="$legs.obj"/></geometry></collision>
</link>
<link name="$mast"/>
<joint name="$tilt" type="revolute"><parent link="$body"/><child link="$mast"/>
  <origin xyz="@0.1 0 0"/><axis xyz="0 1 0"/>
  <limit lower="-@0.4" upper="@0.5" velocity="@6" effort="1"/></joint>
<drone_sim version="1">
""" + ROTOR.format('', '-', 'ccw') + ROTOR.format('-', '', 'ccw') + ROTOR.format('', '', 'cw')
        + ROTOR.format('-', '-', 'cw') + """<servo joint="$tilt" time_constant="@0.03"/>
<wing link="$body" xyz="0 @0.3 0" span="@0.5" chord="@0.2" cl0="@0.25"/>
<drag~ linear="@0.01"/><imu link="$mast" rate="@250" gyro_noise="@0.003"/>
</drone_sim></robot>"""),
    'shapes': ('$legs.obj', WEDGE),
    'world': ('$yard.yaml', """obstacles:
- {name: $table,~ box: [@1, @2, @0.5], position: [@4, 0, 1], attitude: [0, 0, @0.5]}
- {name: $rock, mesh: {file: $stone.obj, scale: @2}, position: [0,~ -@5, 0]}
- {terrain: {heights: [[0, @1], [@0.5, 0]], size: [@4, @2]}, position: [-9, 0, 0]}
- {sphere: {radius: @0.5}, position: [9, 0, 1], path: [{time: @10, position: [@15, 0, 1]}]}
"""),
    'world mesh': ('$stone.obj', WEDGE),
    'inputs': ('$gusts.csv', 'time,~wind.y\n0,~@1\n@1,@2\n'),
    'autopilot': ('$test.yaml', """autopilot:
  firmware: ardupilot
  parameters: {ATC_INPUT_TC: @0.2}
  mission: [{takeoff: @10},~ {goto: [@15, @20, @12]}, {hold: @3}]
"""),
    'scenario': ('$test.yaml', """name: $title
vehicle: $quad.urdf
world: $yard.yaml
inputs: $gusts.csv
duration:~ @5
variables: {limit: @3}
properties: {wind.x: @2}
events:
- {name: $event, when: time~>=~@1, delay: @0.1, set: {wind.z: {to: @1, action: ramp, tc: @2}}}
expect:
- {always: position.z~<~limit + @1, during: [@1, @4]}
- {name: $check, at_end: abs(~velocity.z~) < @0.5}
sweep: {runs: 3, vary: {mass: {uniform: [@1, @1.5]}, wind.turbulence: [@0.5, @1]}}
"""),
}
NUMBER = re.compile(r'@([\d.]+(?:e-\d+)?)')
NUMBERS = [(part, index) for part, (_, text) in FILES.items()
           for index in range(len(NUMBER.findall(text)))]
SEEDS = st.integers(0, 2**32)


def restyled(text, suffix, style, prefix):
    text = re.sub('~', lambda _: ' ' * style.randrange(3), text.replace('$', prefix))
    if suffix != '.csv':
        comment = '<!-- 7 kg -->\n' if suffix == '.urdf' else '# 7 kg\n'
        text = re.sub('\n', lambda _: '\n' + style.choice(['', '\n', comment]), text)
    return text


def written(folder, numbers_seed, style_seed, changed=None):
    """The first seed draws the numbers. The second draws all else, and the folder is new."""
    numbers, style, texts = random.Random(numbers_seed), random.Random(style_seed), {}
    prefix = style.choice(['a_', 'my_', 'x2_'])
    for part, (name, text) in FILES.items():
        pieces = NUMBER.split(text)
        for index, usual in enumerate(pieces[1::2]):
            value = float(usual) * numbers.uniform(0.97, 1.03)
            if changed == (part, index):
                value *= 1 + 1e-5
            pieces[2 * index + 1] = format(value, style.choice(['', '.17e', '.30f']))
        path = folder / name.replace('$', prefix)
        texts[path] = texts.get(path, '') + restyled(''.join(pieces), path.suffix, style, prefix)
    for path, text in texts.items():
        path.write_bytes(text.replace('\n', style.choice(['\n', '\r\n'])).encode())
    return load_scenario(folder / f'{prefix}test.yaml')


def identity(*arguments):
    with tempfile.TemporaryDirectory() as folder:
        return identity_of(written(Path(folder), *arguments))


@settings(max_examples=scaled(10, 300))
@given(SEEDS, SEEDS, SEEDS)
def test_comments_layout_names_and_folders_change_nothing(numbers, style, other_style):
    assert identity(numbers, style) == identity(numbers, other_style)


@settings(max_examples=scaled(25, 1500))
@given(SEEDS, SEEDS, st.sampled_from(NUMBERS))
def test_any_changed_number_makes_another_sweep_and_its_aspect_says_where(numbers, style, changed):
    before, after = identity(numbers, style), identity(numbers, style, changed)
    differing = {aspect for aspect in before if before[aspect] != after[aspect]}
    aspect = changed[0].split()[0]
    if aspect in ('vehicle', 'shapes'):  # The contact points come from the shapes.
        assert differing and differing <= {'vehicle', 'shapes'}
    else:
        assert differing == {aspect}


@pytest.mark.parametrize('aspect', ['vehicle', 'world'])
def test_a_new_field_counts_by_itself(tmp_path, aspect):
    scenario = written(tmp_path, 0, 0)
    old = getattr(scenario, aspect)
    extended = dataclasses.make_dataclass('Extended', [('added', float, 0.0)], bases=(type(old),),
                                          frozen=True, eq=False)
    fields = {field.name: getattr(old, field.name) for field in dataclasses.fields(old)}
    first, again, second = (
        identity_of(dataclasses.replace(scenario, **{aspect: extended(**fields, added=value)}))
        for value in (1.0, 1.0, 2.0))
    assert first == again and first[aspect] != second[aspect]


def test_an_edit_to_an_added_model_makes_another_sweep(tmp_path, monkeypatch):
    scenario, identities = load_scenario(scenario_file(tmp_path, '')), []
    monkeypatch.syspath_prepend(tmp_path)
    for module, step in (('first_counter', 1), ('same_counter', 1), ('edited_counter', 2)):
        (tmp_path / f'{module}.py').write_text(COUNTER.format(step=step))
        importlib.invalidate_caches()
        vehicle = with_models(scenario.vehicle, [importlib.import_module(module).COUNTER])
        identities.append(identity_of(dataclasses.replace(scenario, vehicle=vehicle)))
    first, same, edited = identities
    assert first == same
    assert differences(first, edited) == ['the code of an added model has changed']


def test_a_link_counts_by_the_hinge_that_carries_it(tmp_path):
    scenario = written(tmp_path, 0, 0)
    first, *others = scenario.vehicle.rotors
    mast, = scenario.vehicle.linkage.hinge_of
    tilting = dataclasses.replace(scenario.vehicle,
                                  rotors=(dataclasses.replace(first, link=mast), *others))
    assert identity_of(dataclasses.replace(scenario, vehicle=tilting)) != identity_of(scenario)


@pytest.mark.parametrize('vehicle', sorted((ROOT / 'test' / 'data' / 'gazebo').glob('*.sdf')),
                         ids=lambda path: path.stem)
def test_gazebos_files_are_the_same_in_any_folder(tmp_path, vehicle):
    need('PIL')
    identities = []
    for name in ('here', 'there'):
        folder = shutil.copytree(ADDITIONS / 'world', tmp_path / name)
        shutil.copy(vehicle, folder / 'own.sdf')
        identities.append(identity_of(load_scenario(scenario_file(
            folder, 'vehicle: own.sdf\nworld: world.sdf'))))
    assert identities[0] == identities[1]


def test_how_a_world_looks_is_no_part_of_it(tmp_path):
    need('PIL.Image').new('RGB', (2, 2)).save(tmp_path / 'a.png')
    identities = []
    for text in ('obstacles: [{box: [1, 1, 1]}, {forest: {trees: 2}}]',
                 'ground: {texture: {file: a.png, size: 1}}\nobstacles: [{box: [1, 1, 1], '
                 'texture: a.png, lit: false}, {forest: {trees: 2}, texture: wood}]'):
        (tmp_path / 'w.yaml').write_text(text)
        (tmp_path / 's.yaml').write_text('vehicle: f450\nworld: w.yaml\nduration: 1')
        identities.append(identity_of(load_scenario(tmp_path / 's.yaml')))
    assert identities[0] == identities[1]
