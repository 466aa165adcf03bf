"""Finding widgets, by meaning or by sight."""
