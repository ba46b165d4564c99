# Nine rooms of 5 by 5 m, joined by doors. The origin is in the first.
version: 1
obstacles:
  - rooms: {seed: 0}
