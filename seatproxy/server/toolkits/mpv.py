"""The mpv player."""

from .base import Toolkit


class Mpv(Toolkit):
    library = b"/mpv\n"
    rank = 5

    one_key_at_a_time = True
    drops_queued_keys = True  # all but seven
