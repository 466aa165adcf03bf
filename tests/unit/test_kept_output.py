"""What is kept of an app's output when it comes faster than the trace takes it."""

from seatproxy.server.launch.output import KEPT_BYTES, Output


def test_a_flood_keeps_its_start_and_its_end_and_counts_the_rest():
    output = Output(None, lambda: None, None)
    flood = b"first" + bytes(5 * KEPT_BYTES) + b"last"
    for start in range(0, len(flood), 100_000):
        output.append(flood[start : start + 100_000])
    assert output.take() == [(flood[:KEPT_BYTES], 0), (flood[-KEPT_BYTES:], len(flood) - 2 * KEPT_BYTES)]
    output.append(little := flood[: KEPT_BYTES + 9])
    assert b"".join(piece.data for piece in output.take()) == little and output.take() == []
