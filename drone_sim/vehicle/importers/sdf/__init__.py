"""From SDF, the format of Gazebo's models and worlds, to URDF."""
