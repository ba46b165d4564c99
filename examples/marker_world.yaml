# Two platforms with markers, for marker_landing.py. Neither is in sight from above the start.
version: 1
obstacles:
  - name: pad
    box: [1.2, 1.2, 0.4]
    position: [-2, 4.5, 0.2]
    attitude: [0, 0, 0.5]
    texture: wood
    marker: {family: apriltag_36h11, id: 7, size: 0.5, face: +z}
  - name: other_pad
    box: [1.2, 1.2, 0.4]
    position: [3.5, 1.5, 0.2]
    texture: wood
    marker: {family: apriltag_36h11, id: 3, size: 0.5, face: +z}
