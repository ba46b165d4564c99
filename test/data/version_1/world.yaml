version: 1
obstacles:
  - {name: table, box: [1, 2, 0.5], position: [2, 0, 0.25], attitude: [0, 0, 0.5], color: [1, 0, 0]}
  - {cylinder: {radius: 0.1, length: 2}}
  - {sphere: {radius: 0.5}}
  - {urdf: vehicle.urdf}
