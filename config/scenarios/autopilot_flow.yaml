# A mission with no GNSS, on optical flow and a range finder. Try autopilot.navigation=motion_capture too.
version: 1
vehicle: f450
duration: 70
autopilot:
  firmware: ardupilot
  navigation: flow
  mission: [{takeoff: 4}, {goto: [12, 5, 4]}, land]
properties: {gnss.failed: 1}
events:
  - {name: mission done, when: autopilot.mission_done, end: true}
expect:
  - always: hypot(position.x - estimate.position.x, position.y - estimate.position.y) < 1.5
  - at_end: autopilot.mission_done and hypot(position.x - 12, position.y - 5) < 1.5
