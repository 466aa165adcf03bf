"""What a desktop offers an app: a session bus, accessibility and the portal."""
