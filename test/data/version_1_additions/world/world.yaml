version: 1
obstacles:
  - {name: dip, terrain: {heights: [[0, 1, 0], [0, -0.5, 2]], size: [4, 2]}, position: [-6, 0, 0], label: 40}
  - {name: hill, terrain: {heights: hill.png, size: [6, 4, 3]}, position: [0, 10, 0]}
  - {name: stl, mesh: {file: wedge.stl, scale: 2}, position: [0, -5, 0]}
  - name: deck
    box: [2, 2, 0.2]
    position: [5, 0, 0.5]
    path: [{time: 10, position: [15, 0, 0.5], yaw: 1}, {time: 20, position: [5, 0, 0.5], yaw: 0}]
    repeat: true
  - {name: post, urdf: post/model.sdf, position: [0, 3, 0]}
  - {name: wood, forest: {seed: 3, trees: 3, size: [10, 10], radius: [0.1, 0.2], height: [4, 5], gap: 1, clearing: 2}}
  - {name: flat, rooms: {seed: 1, count: [1, 2], size: 4, height: 2.5, door: [1, 2], ceiling: true}, position: [30, 0, 0]}
  - {name: course, gates: {seed: 2, count: 2, spacing: 4, opening: 1.2, height: [1.5, 2], turn: 0.5}}
