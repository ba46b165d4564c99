# A few obstacles. Try: drone-sim view f450 --world yard
# A position is that of the shape's centre, in m. An attitude is roll, pitch and yaw, in rad.
version: 1
obstacles:
  - name: platform
    box: [1.2, 1.2, 0.5]
    position: [2, 0, 0.25]
    texture: wood
  - name: wall
    box: [0.2, 4, 2]
    position: [4, 0, 1]
    texture: plaster
  - name: pole
    cylinder: {radius: 0.08, length: 2.5}
    position: [1, 1.8, 1.25]
    texture: bark
  - name: ball
    sphere: {radius: 0.4}
    position: [2.5, -1.8, 0.4]
    texture: concrete
    color: [0.85, 0.45, 0.2]
  - name: gate
    urdf: gate.urdf.xacro
    position: [-1.5, 1.5, 0]
    attitude: [0, 0, -0.6]
    texture: plaster
    color: [0.2, 0.4, 0.8]
