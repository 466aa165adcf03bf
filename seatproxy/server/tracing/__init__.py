"""Recording what is done to the seat."""
