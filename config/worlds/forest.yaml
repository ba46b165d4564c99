# 200 trunks on 40 by 40 m, around a clearing.
version: 1
obstacles:
  - forest: {seed: 0}
