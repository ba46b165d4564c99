"""How shapes look: their materials and textures, and where those lie on them."""
