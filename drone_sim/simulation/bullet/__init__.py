"""The PyBullet engine. Our models give the forces; Bullet integrates and handles contact."""
