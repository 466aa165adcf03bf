"""SDL, and so most games."""

from .base import Signs, Toolkit


class Sdl(Toolkit):
    library = b"/libSDL"
    rank = 1

    one_key_at_a_time = True  # a key that is pressed twice at once passes for a held one
    polls_input = True

    @classmethod
    def recognises(cls, signs: Signs) -> bool:
        """A GTK app may load SDL for its sound. An SDL app loads GTK only to draw its title bar."""
        is_gtk_app = b"/libgtk-" in signs.libraries and b"/libdecor-gtk" not in signs.libraries
        return super().recognises(signs) and not is_gtk_app
