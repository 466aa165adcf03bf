"""AT-SPI: the bus, its calls, and a widget as an app describes it. The toolkits build on this alone."""
