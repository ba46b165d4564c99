# Hover on a nearly flat battery, and land before it gives out. The battery is an example.
version: 1
vehicle: f450
duration: 120
dt: 2e-3
controller: position
initial: {position: [0, 0, 4], trim: true}
properties:
  battery.capacity_ah: 2.2
  battery.voltage_full: 12.6
  battery.voltage_empty: 10.5
  battery.resistance: 0.05
  battery.efficiency: 0.7
  battery.initial_charge: 0.08
events:
  - name: low battery
    when: battery.charge < 0.02
    message: Landing.
    set:
      setpoint.position.z: {to: -0.1, action: ramp, tc: 6}
  - name: landed
    when: on_ground
    end: true
expect:
  - always: velocity.z > -1
  - at_end: on_ground and 0 < battery.charge < 0.02
output:
  rate: 10
  properties: [position.z, battery.charge, battery.voltage, battery.current, rotor.0.rpm]
