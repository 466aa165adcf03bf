"""AT-SPI's roles by their familiar names, which are mostly ARIA's. Toolkits agree only on the numbers."""

FILLER, MENU, PASSWORD, POPUP_MENU, SCROLL_PANE, TOGGLE, VIEWPORT, STATIC = 20, 33, 40, 41, 49, 62, 68, 116
CHECK_ITEM, DIRECTORY_PANE, PANEL, PUSH_BUTTON, RADIO_ITEM = 8, 17, 39, 43, 45
MENU_ITEM, PRESENTATION = 35, 93
LABEL, CELL, PARAGRAPH, SPREADSHEET, TEXT_DOCUMENT = 29, 56, 73, 92, 94
FILE_CHOOSER = 19
CHOOSERS = (9, FILE_CHOOSER, 22)  # of colours, files and fonts: both the dialog, and the widget in it

_NUMBERS = {
    "alert": (2, 101, 102),
    "button": (PUSH_BUTTON, TOGGLE, 129),
    "canvas": (18,),
    "cell": (CELL,),
    "checkbox": (7,),
    "columnheader": (10, 57),
    "combobox": (11,),
    "dialog": (16, *CHOOSERS),
    "document": (82, SPREADSHEET, PRESENTATION, TEXT_DOCUMENT, 95, 96),
    "group": (),  # and every number that is not here
    "heading": (83,),
    "img": (3, 6, 13, 26, 27, 80),
    "link": (88,),
    "list": (31, 121),
    "listbox": (98,),
    "listitem": (32,),
    "menu": (MENU, POPUP_MENU),
    "menubar": (34,),
    "menuitem": (MENU_ITEM, CHECK_ITEM, RADIO_ITEM, 59),
    "progressbar": (42, 103),
    "radio": (44,),
    "row": (90,),
    "rowheader": (47, 58),
    "scrollbar": (48,),
    "separator": (50,),
    "slider": (51,),
    "spinbutton": (52,),
    "status": (54,),
    "switch": (130,),
    "tab": (37,),
    "table": (55,),
    "tablist": (38,),
    "terminal": (60,),
    "text": (LABEL, 81, STATIC),
    "textbox": (PASSWORD, 61, 79),
    "toolbar": (63,),
    "tooltip": (64,),
    "tree": (65, 66),
    "treeitem": (91,),
    "window": (23, 69),
}
_BY_NUMBER = {number: name for name, numbers in _NUMBERS.items() for number in numbers}

NAMES = tuple(_NUMBERS)
WITH_TEXT = {"textbox", "terminal", "spinbutton"}
WITH_NUMBER = {"slider", "progressbar"}
FIELDS = {*WITH_TEXT, *WITH_NUMBER, "combobox"}
COLLECTIONS = {"list", "listbox", "table", "tree"}
ITEMS = {"cell", "listitem", "row", "treeitem"}
HEADERS = {"columnheader", "rowheader"}
TOGGLES = {"checkbox", "radio", "switch"}
DIALOGS = {"dialog", "alert"}
NAMED_BY_CONTENT = {"button", "cell", "link", "listitem", "menuitem", "tab", "treeitem", *TOGGLES}


def name_of(number: int) -> str:
    return _BY_NUMBER.get(number, "group")
