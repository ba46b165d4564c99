"""Links to the firmware of real autopilots, in lockstep. None of it needs ROS."""

LOOPBACK = '127.0.0.1'
NAVIGATIONS = GNSS, FLOW, MOTION_CAPTURE = 'gnss', 'flow', 'motion_capture'
