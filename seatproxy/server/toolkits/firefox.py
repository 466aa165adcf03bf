"""Firefox and Thunderbird."""

from ..widgets.atspi.node import Node
from .browser import Browser


class Firefox(Browser):
    name = "Gecko"
    library = b"/libxul.so"

    lag_seconds = 0.2  # a page's process sends its places in batches

    def may_hide_words(self, node: Node) -> bool:
        """It does not give the words in a named element as children of it."""
        return not node.name or node.role in ("alert", "group", "status")
