/**:
  ros__parameters:
    autopilot: px4
    world: yard
team:
  simulator_node:
    ros__parameters:
      vehicle: x500
      record: flight.mcap
