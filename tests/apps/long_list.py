"""A window with a combo box of many items in a corner. Its title says which item was chosen.

Arguments: the toolkit, the number of items, and the corner (top-left or bottom-right).
The last item is drawn as a red bar, so that it can be found in a frame.
"""

import importlib
import sys

toolkit, count, corner = sys.argv[1:]
ITEMS = [f"Item {number}" for number in range(1, int(count) + 1)]
RED_BAR = '<span background="#f00" foreground="#f00">last item</span>'


def qt():
    widgets, gui, core = (
        importlib.import_module(f"PyQt{toolkit[-1]}.Qt{name}") for name in ("Widgets", "Gui", "Core")
    )
    app = widgets.QApplication(sys.argv[:1])
    window, combo = widgets.QWidget(), widgets.QComboBox()
    combo.addItems(ITEMS)
    combo.setFixedSize(160, 36)
    (red := gui.QPixmap(16, 16)).fill(gui.QColor("#f00"))
    combo.setItemIcon(len(ITEMS) - 1, gui.QIcon(red))
    combo.activated.connect(lambda index: window.setWindowTitle(f"chose {index + 1}"))
    to = core.Qt.AlignmentFlag
    where = to.AlignTop | to.AlignLeft if corner == "top-left" else to.AlignBottom | to.AlignRight
    layout = widgets.QVBoxLayout(window)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.addWidget(combo, alignment=where)
    window.resize(600, 400)
    window.show()
    app.exec()


def gtk():
    importlib.import_module("gi").require_version("Gtk", f"{toolkit[-1]}.0")
    gtk, glib = (importlib.import_module(f"gi.repository.{name}") for name in ("Gtk", "GLib"))
    window, store, cell = gtk.Window(decorated=False), gtk.ListStore(str), gtk.CellRendererText()
    for item in [*ITEMS[:-1], RED_BAR]:
        store.append([item])
    where = gtk.Align.START if corner == "top-left" else gtk.Align.END
    combo = gtk.ComboBox(model=store, active=0, halign=where, valign=where, width_request=160, visible=True)
    combo.pack_start(cell, True)
    combo.add_attribute(cell, "markup", 0)
    combo.connect("changed", lambda _: window.set_title(f"chose {combo.get_active() + 1}"))
    (window.add if toolkit == "gtk3" else window.set_child)(combo)
    window.set_default_size(600, 400)
    window.show()
    glib.MainLoop().run()


qt() if toolkit.startswith("qt") else gtk()
