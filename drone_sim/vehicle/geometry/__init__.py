"""Shapes, solids and meshes."""
