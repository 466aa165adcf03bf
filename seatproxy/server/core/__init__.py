"""What every other part of the seat stands on: the event loop, the relay, requests, waits and children."""
