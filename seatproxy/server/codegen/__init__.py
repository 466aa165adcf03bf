"""Records input as a pytest test, and picks locators.

    listener -> events -> gestures -> interpreter -> steps -> script -> testfile
                                          ^
                            snapshots -> context

Input never waits for the widgets to be read. They are read again and again beside it, and each gesture keeps
a snapshot of the frame that the person saw. That tells afterwards which reading was true at the time.
`recording` runs these stages, and `requests` and `handlers` serve clients. The stages from `events` to
`script` do no I/O but for OCR, and a look at which file a dialog saved.
"""
