"""Test suites that we did not write, under `seatproxy run` and under xvfb-run."""
