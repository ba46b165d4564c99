# A wall 15 m to the east, 6 m wide and 12 m high.
version: 1
obstacles:
  - {name: wall, box: [0.5, 6, 12], position: [15, 0, 6], texture: concrete}
