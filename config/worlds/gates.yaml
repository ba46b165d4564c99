# A course of eight gates, from the origin towards +x.
version: 1
obstacles:
  - gates: {seed: 0}
