"""What the air that rotors blow does to other vehicles, and over a surface."""
