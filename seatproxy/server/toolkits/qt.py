"""Qt 5 and Qt 6, with Qt Widgets."""

from .base import Toolkit


class Qt(Toolkit):
    library = b"/libQt"
    rank = 2

    takes_committed_text = False  # it queues keys, which the text would overtake. It takes any key
    tells_refused_drops = False  # it reports a refusal unless the app accepts in so many words
