"""Reading a batch's cameras and lidars. Their rays are cast then, and at no other time."""
