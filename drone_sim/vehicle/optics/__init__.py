"""How cameras and lidars are described: lenses, stereo pairs, calibrations and scan patterns."""
