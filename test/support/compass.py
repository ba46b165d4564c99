"""A user's sensor that sends its orientation in a type which bags don't know, as a package."""

from support.example_package import forget_entry_points

ACTUATORS = 'std_msgs/Header header\nfloat64[] position\nfloat64[] velocity\nfloat64[] normalized'
MESSAGE = ("'actuator_msgs/Actuators', lambda read: {'position': read('orientation')}, "
           f"lambda read: {{'velocity': [read('rate')]}}, definition={ACTUATORS!r}")
COMPASS = '<compass link="body" rate="100" rpy="0 0 1"/>'


def install_compass(folder, message=MESSAGE):
    """Return the folder to put on the path. The module's name is new each time."""
    name = f'compass_{abs(hash(folder))}'
    (folder / f'{name}.py').write_text(
        'from drone_sim.extend import Message, Quantity, sensor_model\n'
        'def measure(tile, sensor, i):\n'
        '    return 0.0\n'
        "HEADING = Quantity('compass.heading', 'rad', 'Not measured')\n"
        "COMPASS = sensor_model('compass', 'compasses', measure, (HEADING,), "
        f'messages=(Message({message}),))\n')
    info = folder / 'compass-1.dist-info'
    info.mkdir()
    (info / 'METADATA').write_text('Name: compass\nVersion: 1\n')
    (info / 'entry_points.txt').write_text(f'[drone_sim.models]\ncompass = {name}:COMPASS\n')
    forget_entry_points()
    return folder
