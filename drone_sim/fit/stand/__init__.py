"""A rotor's constants, from measurements on a stand or in a wind tunnel."""
