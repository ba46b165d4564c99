# A deck that drives along x at 1 m/s for half a minute, and back.
version: 1
obstacles:
  - name: deck
    box: [1.5, 1.5, 0.5]
    position: [3, 0, 0.25]
    color: [0.35, 0.6, 0.4]
    texture: concrete
    path: [{time: 30, position: [33, 0, 0.25]}, {time: 60, position: [3, 0, 0.25]}]
    repeat: true
