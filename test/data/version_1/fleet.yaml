version: 1
vehicles:
  - {name: own, vehicle: vehicle.urdf, frame_prefix: a/, initial_position: [1, 0, 2], initial_rpm: 5000}
  - {name: preset, vehicle: f450, xacro_args: {mass: 1.5}, initial_attitude: [0, 0, 1]}
