"""The fit that takes each constant from the part of the motion that shows it."""
