version: 1
vehicle: ../version_1/vehicle.urdf
world: moving_deck
duration: 60
autopilot:
  firmware: ardupilot
  parameters: {WPNAV_SPEED: 800, atc_input_tc: 0.2}
  mission: [{takeoff: 10}, {goto: [15, 20, 12]}, {hold: 3}, {land: [5, -5]}]
events:
  - {when: autopilot.mission_item >= 2, set: {gnss.jump.x: 2}}
  - {when: autopilot.mission_done, end: true}
expect:
  - always: abs(position.z - estimate.position.z) < 2 and collision.count == 0
sweep: {vary: {autopilot.parameters.WPNAV_SPEED: [500, 800]}}
