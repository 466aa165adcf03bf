"""Requests about the app's windows."""
