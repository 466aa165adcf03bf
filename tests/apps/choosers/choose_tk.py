"""F1 to F4 ask for a file, several, a file to save and a folder. Each answer is a line of $ANSWERS."""

import os
import tkinter
from tkinter import filedialog

ASK = {
    "F1": lambda: [filedialog.askopenfilename(title="Pick") or ""],
    "F2": lambda: filedialog.askopenfilenames(title="Pick"),
    "F3": lambda: [filedialog.asksaveasfilename(title="Pick", initialfile="untitled.txt") or ""],
    "F4": lambda: [filedialog.askdirectory(title="Pick") or ""],
}


def note(paths):
    with open(os.environ["ANSWERS"], "a") as log:
        print(*paths, sep="\t", file=log)


root = tkinter.Tk()
root.title("chooser")
for key, ask in ASK.items():
    root.bind(f"<{key}>", lambda _, ask=ask: note(ask()))
root.mainloop()
