"""Finding a log's conventions and faults, and making up for what it lacks."""
