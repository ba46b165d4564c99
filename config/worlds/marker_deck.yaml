# A deck with a marker, which drives north at 0.3 m/s.
version: 1
obstacles:
  - name: deck
    box: [1.6, 1.6, 0.3]
    position: [11, -4, 0.15]
    texture: wood
    marker: {family: apriltag_36h11, id: 7, size: 0.8, face: +z}
    path: [{time: 200, position: [11, 56, 0.15]}]
