"""The app's widgets by role and name, read over AT-SPI2 from the seat's private bus."""
