# A small pack runs low far from home. The firmware breaks off the mission, and lands before it is flat.
version: 1
vehicle: f450
duration: 120
autopilot:
  firmware: ardupilot
  parameters:
    ardupilot: {BATT_LOW_MAH: 150, RTL_ALT: 800}    # It returns with half left.
    px4: {COM_LOW_BAT_ACT: 3, BAT_LOW_THR: 0.5, BAT_CRIT_THR: 0.45, RTL_RETURN_ALT: 8.0}
  mission: [{takeoff: 5}, {goto: [20, 0, 5]}, {hold: 300}, land]
properties:
  battery.capacity_ah: 0.3
  battery.voltage_full: 12.6
  battery.voltage_empty: 10.5
  battery.resistance: 0.02
events:
  - {name: down, when: on_ground and time > 15, delay: 2, end: true}
expect:
  - eventually: autopilot.mode == RETURN
  - always: battery.charge > 0 and velocity.z > -3
  - at_end: on_ground and hypot(position.x, position.y) < 2
