"""Writes the trace: each step that a client takes, with the app's pictures, widgets and output."""
