"""The order form in Tk, which has no tree. tests/support/recording.py says what it holds."""

import tkinter as tk

from ledger import tell


def field(holder, row, label, **options):
    tk.Label(holder, text=label).grid(row=row, column=0, padx=8, pady=8, sticky="w")
    entry = tk.Entry(holder, background="white", **options)
    entry.grid(row=row, column=1, padx=8, sticky="ew")
    holder.columnconfigure(1, weight=1)
    return entry


def rename():
    dialog = tk.Toplevel(window)
    dialog.title("Rename")
    dialog.transient(window)
    title = field(dialog, 0, "Title:")
    title.bind("<Return>", lambda _: (tell("Title", title.get()), dialog.destroy()))
    title.focus_set()


def open_slip(_):
    slip = tk.Toplevel(window)
    slip.title("slip")
    note = field(slip, 0, "Note:")
    tk.Button(slip, text="Stamp", command=lambda: tell("Stamp", note.get())).grid(column=1)


window = tk.Tk()
window.bind("<F7>", open_slip)
window.title("order")
window.option_add("*Font", ("DejaVu Sans", -15))
window.option_add("*tearOff", False)
window.configure(menu=(bar := tk.Menu(window)))
bar.add_cascade(label="File", menu=(file := tk.Menu(bar)))
file.add_command(label="Rename", command=rename)
file.add_cascade(label="Export", menu=(export := tk.Menu(file)))
export.add_command(label="As PDF", command=lambda: tell("PDF"))
name, key = field(window, 0, "Name:"), field(window, 1, "Key:", show="*")
gift = tk.BooleanVar()
tk.Checkbutton(window, text="Gift wrap", variable=gift).grid(row=2, column=1, sticky="w")
pad = tk.Canvas(window, width=300, height=80, background="#cde")
pad.grid(row=3, column=0, columnspan=2, sticky="w")
pad.bind("<Double-1>", lambda event: tell("pad", event.x // 20, event.y // 20))
tk.Button(window, text="Send", command=lambda: tell("Send", name.get(), key.get(), gift.get())).grid(column=1)
window.mainloop()
