"""Missions, and the files in which ground stations save them."""
