"""Jobs that take a while, for any toolkit. A key starts each, and its end turns the window green."""

import math
import os
import subprocess
import threading
import time
from pathlib import Path

SIZE = (400, 300)
WHITE, GREY, BLACK, DONE = "#ffffff", "#808080", "#000000", "#00c000"


def burn(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass


class Jobs:
    """A toolkit adds after(ms, callback), box(name, x, y, width, height, colour), text(string), clear()."""

    epoch = 0

    def key(self, name):
        jobs = {
            "r": self.reset,
            "i": lambda: self.repeat(0, 300, lambda _: burn(0.001)),
            "s": lambda: self.repeat(20, 20, lambda _: burn(0.002)),
            "z": lambda: self.repeat(0, 50, lambda _: time.sleep(0.008)),
            "b": lambda: self.after(25, lambda: (time.sleep(0.3), self.finish())),
            "t": lambda: self.beside(lambda: [(burn(0.002), time.sleep(0.002)) for _ in range(100)]),
            "h": lambda: self.beside(lambda: burn(0.8)),
            "k": lambda: self.beside(lambda: [subprocess.run(["true"]) for _ in range(200)]),
            "p": lambda: self.repeat(16, 60, self.fill),
            "q": lambda: self.repeat(100, 8, self.fill),
            "a": lambda: self.repeat(25, 30, lambda step: self.text("." * step)),
            "c": lambda: self.repeat(16, 60, lambda step: self.text(str(100 + step))),
            "f": lambda: self.repeat(16, 50, self.fade),
            "o": lambda: self.repeat(16, math.inf, self.spin),
            "e": lambda: self.repeat(4, math.inf, lambda _: burn(0.002)),
            "d": lambda: self.after(250, self.finish),
            "u": lambda: (self.text("wait"), self.after(250, self.finish)),
            "l": lambda: self.after(400, lambda: self.repeat(4, 150, self.work_late)),
        }
        jobs.get(name, lambda: None)()

    def reset(self):
        self.epoch += 1
        self.clear()

    def finish(self):
        self.box("done", 200, 150, 200, 150, DONE)

    def repeat(self, ms, count, work):
        epoch = self.epoch

        def step(index):
            if epoch == self.epoch and index < count:
                work(index)
                self.after(ms, lambda: step(index + 1))
            elif epoch == self.epoch:
                self.finish()

        self.after(0, lambda: step(0))

    def beside(self, work):
        def collect():
            self.after(30, collect) if thread.is_alive() else self.finish()

        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        collect()

    def work_late(self, step):
        if step == 0:
            Path(os.environ["PROBE_LOG"]).with_name("working").touch()
        burn(0.002)

    def fill(self, step):
        self.box("bar", 10, 100, 4 + step, 12, GREY)

    def fade(self, step):
        self.box("bar", 10, 100, 40, 20, "#" + f"{250 - 5 * step:02x}" * 3)

    def spin(self, _step):
        angle = 2 * math.pi * time.monotonic()
        self.box("dot", round(300 + 10 * math.cos(angle)), round(40 + 10 * math.sin(angle)), 6, 6, BLACK)
