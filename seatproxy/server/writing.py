"""What the letters of a label tell of where its field is."""

import unicodedata
from collections import Counter


def reads_from_right(text: str) -> bool:
    """Return whether most of the letters are of a script such as Hebrew or Arabic."""
    kinds = Counter(map(unicodedata.bidirectional, text))
    return kinds["R"] + kinds["AL"] > kinds["L"]


def ends_in_colon(text: str) -> bool:
    return text.rstrip().endswith((":", "："))
