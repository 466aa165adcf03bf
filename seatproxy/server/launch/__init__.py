"""Starts the compositor and the app, and follows the app until it ends."""
