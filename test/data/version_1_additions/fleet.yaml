version: 1
vehicles:
  - {name: own, vehicle: vehicle.urdf, initial_position: [1, 0, 2]}
  - {name: imported, vehicle: model.sdf}
