"""Records input as a pytest test, and picks locators.

    tap -> events -> gestures -> interpreter -> steps -> script
                                     ^
                       looking -> looks at the widgets

Input is never held up for a look. The widgets are read again and again beside it, and each gesture keeps
the frame that the person saw, which tells afterwards which look was true of that moment. Only `tap`,
`views`, `lag`, `looking`, `recording`, `picking` and `requests` do any I/O.
"""
