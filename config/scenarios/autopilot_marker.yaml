# The mission ends beside a deck that drives along. The firmware finds its marker, and lands on it.
version: 1
vehicle: ../../examples/autopilot_quad.urdf.xacro
world: marker_deck
duration: 90
autopilot:
  firmware: ardupilot
  parameters:
    ardupilot: {PLND_OPTIONS: 1}    # The target moves.
    px4: {PLD_HACC_RAD: 0.6}    # It trails a moving target by about a second.
  mission: [{takeoff: 6}, {goto: [10, 0, 6]}, land]
variables: {landed: 0}
events:
  - {name: touchdown, when: time > 10 and (on_ground or collision.active), set: {landed: 1}}
  - {name: at rest, when: landed, delay: 3, end: true}
expect:
  - name: it rides on the deck
    at_end: landed and 0.3 < position.z < 0.6 and abs(velocity.y - 0.3) < 0.05
