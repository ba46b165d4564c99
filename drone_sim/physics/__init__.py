"""The flight model: kernel/ is the language that it is written in, and models/ the physics."""
