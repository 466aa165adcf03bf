"""Reading an app's widgets into a snapshot, which knows what it lacks."""
