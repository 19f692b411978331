"""Finding, reading and splitting records."""
