"""Sends a signal the way that a busy machine may deliver it."""

import os


def send_to_a_side_thread(pid, number):
    """Signal the process. The kernel hands the signal to the thread whose id was named."""
    _main, oldest, *_ = os.listdir(f"/proc/{pid}/task")
    os.kill(int(oldest), number)
