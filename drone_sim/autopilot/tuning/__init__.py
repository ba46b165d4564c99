"""The parameters of a real vehicle: reading their files, and laying them over ours."""
