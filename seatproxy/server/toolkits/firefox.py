"""Firefox and Thunderbird."""

from ..widgets.atspi.node import Node
from .browser import Browser


class Firefox(Browser):
    name = "Gecko"
    library = b"/libxul.so"

    lag_seconds = 0.2  # a page's process sends its places in batches
    scroll_bar_width = 12

    def is_loading(self, nodes: list[Node]) -> bool:
        """Thunderbird's window need hold no page."""
        is_mail = "thunderbird" in self.signs.program.lower()
        return (not is_mail or any(node.role == "document" for node in nodes)) and super().is_loading(nodes)
