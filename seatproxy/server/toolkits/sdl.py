"""SDL, and so most games."""

from .base import Signs, Toolkit


class Sdl(Toolkit):
    library = b"/libSDL"
    rank = 1

    one_key_at_a_time = True  # a key that is pressed twice at once passes for a held one
    polls_input = True

    @classmethod
    def recognises(cls, signs: Signs) -> bool:
        """Recognise SDL, but not in a GTK app that loads it for sound. A title bar's GTK does not count."""
        is_gtk_app = b"/libgtk-" in signs.libraries and b"/libdecor-gtk" not in signs.libraries
        return super().recognises(signs) and not is_gtk_app
