"""Uses one app with no knowledge of it, and notes each action with what the pixels made of it."""

import collections
import contextlib
import functools
import json
import random
import re
import time

from PIL import Image, ImageDraw

import seatproxy
from seatproxy import AppExited, Error, ExpectationFailed, NotDelivered, SeatClosed, expect

from . import evidence
from .evidence import Verdict
from .screen import Screen, Widget, changed, plain, read

TIMEOUT = 4  # of one call
_WORDS = 15  # the most that are asked about on one screen
_SLIVER = 8  # pixels. A widget of which less shows does not count as visible
_SCREENS = 3  # on which words are asked about
_UNSAFE = re.compile(
    r"quit|exit|close|delete|remove|trash|erase|clear|reset|kill|terminat|shut|log ?out|burn|print|"
    r"full ?screen|minimi|maximi|hide|menu ?bar|help|handbook|contents|online|web|bug|donat|translat|"
    r"cancel|^(ok|no|yes)$|language|tray|restart|update",
    re.IGNORECASE,
)
_HAS_FIELDS = re.compile(r"preferences|options|settings|configure(?! (key|tool|noti))", re.IGNORECASE)
_OPENS_A_DIALOG = re.compile(r"(\.\.\.|…)$|about|find|properties", re.IGNORECASE)
_AGREES = re.compile(r"^(ok|close|continue|skip|i agree)$", re.IGNORECASE)
_FIELDS = ("textbox", "checkbox", "combobox", "tab", "spinbutton", "radio", "switch", "slider", "listitem")
_ITEMS = ("menuitem", "menu", "button")
_OPTIONS = ("menuitem", "listitem", "cell", "treeitem")
_LISTS = ("list", "listbox", "tree", "table")
_TEXTS = ("zebra", "harbor", "meadow", "pepper")


class _OutOfTime(Exception):
    pass


def visit(program, folder, seconds):
    """Launch the app, use it for about that long, and return what happened. Pictures go in the folder."""
    result = {"version": 1, "actions": [], "words": 0, "hidden": [], "audit": {}, "end": None}
    try:
        with seatproxy.launch(program.command, sandbox=True, trace=folder, timeout=40) as app:
            _Visit(app, folder, result, seconds).run()
    except Error as error:
        result["end"] = {
            "error": type(error).__name__,
            "message": str(error)[-1500:],
            "returncode": getattr(error, "returncode", None),
        }
    return result


class _Visit:
    def __init__(self, app, folder, result, seconds):
        self.app, self.folder, self.result, self.seconds = app, folder, result, seconds
        self.chance = random.Random(folder.name)
        self.tried, self.asked, self.screens = set(), set(), 0
        self.misplaced = set()

    def run(self):
        self.rest()
        screen = Screen(self.app)
        screen.image.save(self.folder / "first.png")
        (self.folder / "first.txt").write_text(screen.outline)
        self.result["has_tree"] = len(screen.widgets) > 1
        self.audit()
        self.end = time.monotonic() + self.seconds
        words = self.ask_about_words(screen)
        with contextlib.suppress(_OutOfTime):
            if not self.result["has_tree"]:
                return self.use_by_sight(words)
            self.use_fields(3)
            self.pass_greeting()
            self.use_menus()
            self.use_buttons(4)
            self.use_fields(6)

    # Claims of absence

    def audit(self):
        if self.result["has_tree"]:
            findings = self.app.audit(screenshot=self.folder / "audit.png")
            self.result["audit"] = collections.Counter(each.kind for each in findings)
            self.misplaced = {each.ref for each in findings if each.kind == "name-not-drawn"}

    def ask_about_words(self, screen):
        """Ask whether words that are on the screen are hidden. Returns all the words that were read."""
        if self.screens == _SCREENS:
            return []
        self.screens += 1
        began, words = time.monotonic(), read(screen.image)
        fresh = list({word.text: word for word in plain(words) if word.text not in self.asked}.values())
        fresh = [word for word in fresh if not screen.is_misread(word)]
        for word in self.chance.sample(fresh, min(_WORDS, len(fresh))):
            self.asked.add(word.text)
            self.result["words"] += 1
            with contextlib.suppress(ExpectationFailed):
                expect(self.app.locator(text=word.text)).to_be_hidden(timeout=0.01)
                now = self.app.capture().image
                if now.crop(word.bounds.corners) == screen.image.crop(word.bounds.corners):
                    picture = self.keep(f"word-{word.text}", screen, word.bounds)
                    self.result["hidden"].append({"subject": f"word {word.text!r}", "picture": picture})
        self.end += time.monotonic() - began  # the time is for actions
        return words

    # Where to go

    def pass_greeting(self):
        screen = Screen(self.app)
        if any(each.role in ("alert", "dialog") for each in screen.widgets):
            buttons = [each for each in screen.in_front() if each.role == "button"]
            if agreeing := [each for each in buttons if _AGREES.search(each.name)]:
                self.click(screen, agreeing[-1])
                self.rest()

    def use_fields(self, most):
        """Use that many fields of the window in front, with each role taking its turn."""
        turns = collections.Counter()
        for _ in range(most):
            screen = Screen(self.app)
            in_boxes = [n for box in screen.widgets if box.role == "combobox" for n in screen.inside(box)]
            fields = [
                each
                for each in self.untried(screen.in_front(), _FIELDS)
                if not {"readonly", "password"} & {*each.states} and each not in in_boxes
                if not (
                    each.role in ("radio", "tab", "listitem") and {"checked", "selected"} & {*each.states}
                )
            ]
            if not fields:
                return
            widget = min(fields, key=lambda each: (turns[each.role], self.chance.random()))
            turns[widget.role] += 1
            self.tried.add(widget.ref)
            use = {
                "textbox": self.fill,
                "combobox": self.select,
                **dict.fromkeys(("checkbox", "switch", "radio"), self.toggle),
                **dict.fromkeys(("spinbutton", "slider"), self.set_value),
            }.get(widget.role, self.click)
            with self.coming_back():
                use(screen, widget)

    def use_menus(self):
        """Open each menu, those likely to lead to the settings first, and one dialog from each."""
        screen = Screen(self.app)
        front = screen.in_front()
        openers = [n for bar in front if bar.role == "menubar" for n in screen.inside(bar) if n.name]
        openers += [n for n in front if n.role == "button" and re.search("menu$", n.words, re.IGNORECASE)]
        openers.sort(key=lambda each: not re.search("settings|options|edit|tools", each.words, re.IGNORECASE))
        for ref in [each.ref for each in openers]:
            closed = Screen(self.app)
            if not (opener := next((each for each in closed.in_front() if each.ref == ref), None)):
                continue
            self.tried.add(ref)
            with self.coming_back():
                if self.choose(closed, opener):
                    self.use_open_menu(closed)

    def use_open_menu(self, closed):
        opened = Screen(self.app)
        items = self.untried(opened.new_since(closed), _ITEMS)
        wanted = [each for each in items if _HAS_FIELDS.search(each.name)]
        wanted = wanted or [each for each in items if _OPENS_A_DIALOG.search(each.name)]
        if self.screens == 1:
            self.ask_about_words(opened)
        if wanted and self.choose(opened, self.chance.choice(wanted)):
            self.use_what_opened(opened)
        elif opened.new_since(closed):
            self.app.press_key("Escape")

    def use_buttons(self, most):
        for _ in range(most):
            screen = Screen(self.app)
            if not (buttons := [each for each in self.untried(screen.in_front(), ("button",)) if each.words]):
                return
            self.tried.add((button := self.chance.choice(buttons)).ref)
            with self.coming_back():
                if self.click(screen, button):
                    self.use_what_opened(screen)

    def use_what_opened(self, before):
        self.rest()
        screen = Screen(self.app)
        if any(each.role in ("window", "dialog", *_FIELDS) for each in screen.new_since(before)):
            self.ask_about_words(screen)
            self.use_fields(5)

    def use_by_sight(self, words):
        """Click the words at the top, which is where an app without a tree has its menus."""
        safe = [word for word in plain(words) if not _UNSAFE.search(word.text)]
        for word in sorted(safe, key=lambda word: (word.bounds.y // 20, word.bounds.x))[:5]:
            screen = Screen(self.app)
            if word.text in [each.text for each in plain(read(screen.image, word.bounds.grown(8)))]:
                with self.coming_back():
                    self.click_word(screen, word)
                    self.ask_about_words(after := Screen(self.app))
                    if changed(screen.image, after.image).height > 2 * word.bounds.height:  # a menu opened
                        self.app.press_key("Escape")

    def untried(self, widgets, roles):
        return [
            each
            for each in widgets
            if each.role in roles and each.ref not in self.tried and not _UNSAFE.search(each.words)
            if min(each.bounds.width, each.bounds.height) >= _SLIVER
        ]

    def rest(self):
        with contextlib.suppress(seatproxy.Timeout):
            self.app.wait_idle(TIMEOUT)

    @contextlib.contextmanager
    def coming_back(self):
        windows = {window.id for window in self.app.windows}
        yield
        self.go_back(windows)

    def go_back(self, ids):
        """Close the windows that are not among those, unless they have taken their place."""
        for _ in range(3):
            windows = self.app.windows
            extra = [window for window in windows if window.id not in ids]
            if len(extra) in (0, len(windows)):
                return
            with contextlib.suppress(seatproxy.NoWindow, NotDelivered, seatproxy.Timeout):
                extra[-1].close()
                self.app.wait_idle(TIMEOUT)

    # Actions

    def locator(self, screen, widget):
        """Return what a test's author would write: the role and name if those are enough, or else the ref."""
        twins = [each for each in screen.widgets if (each.role, each.name) == (widget.role, widget.name)]
        if widget.name and len(twins) == 1 and widget.role not in ("combobox", "slider", "spinbutton"):
            return self.app.locator(widget.role, widget.name).filter(visible=True)
        return self.app.ref(widget.ref)

    def click(self, screen, widget):
        return self.press(
            "click", screen, widget, lambda: self.locator(screen, widget).click(timeout=TIMEOUT)
        )

    def choose(self, screen, item):
        if sum((each.role, each.words) == (item.role, item.words) for each in screen.widgets) > 1:
            return self.click(screen, item)
        return self.press("menu", screen, item, lambda: self.app.menu(item.words, timeout=TIMEOUT))

    def press(self, verb, screen, widget, call):
        def judge(after):
            if widget.ref in self.misplaced:
                return Verdict.SUSPECT, "audit() did not find its name in its bounds"
            return evidence.of_press(screen.image, after, widget, self.last_point())

        return self.act(verb, screen, widget, call, judge)

    def fill(self, screen, field):
        text = "47" if re.fullmatch(r"[\d.,]+", field.value) else self.chance.choice(_TEXTS)
        self.enter(
            "fill", screen, field, text, lambda: self.locator(screen, field).fill(text, timeout=TIMEOUT)
        )

    def set_value(self, screen, field):
        """Add one or, if that is refused, take one away. The tree does not tell the range."""
        if not re.fullmatch(r"-?\d+(\.\d+)?", field.value):
            return
        now, locator = round(float(field.value)), self.locator(screen, field)
        set_to = []

        def call():
            try:
                set_to.append(now + 1)
                return locator.set_value(now + 1, timeout=TIMEOUT)
            except (NotDelivered, seatproxy.UsageError):
                set_to.append(now - 1)
                return locator.set_value(now - 1, timeout=TIMEOUT)

        def judge(after):
            if field.role == "slider":
                return evidence.of_look(screen.image, after, field)
            return evidence.of_text(screen.image, after, field, str(set_to[-1]))

        self.act("set_value", screen, field, call, judge)

    def enter(self, verb, screen, field, text, call):
        self.act(verb, screen, field, call, lambda after: evidence.of_text(screen.image, after, field, text))

    def toggle(self, screen, box):
        """Toggle it, and back. The pointer and the focus are on it both times, so only its state differs."""
        there, back = ("uncheck", "check") if "checked" in box.states else ("check", "uncheck")

        def call(verb, screen, box):
            return lambda: getattr(self.locator(screen, box), verb)(timeout=TIMEOUT)

        if not self.press(there, screen, box, call(there, screen, box)) or box.role == "radio":
            return
        toggled = Screen(self.app)
        if now := next((each for each in toggled.in_front() if each.ref == box.ref), None):
            judge = functools.partial(evidence.of_look, toggled.image, widget=now)
            self.act(back, toggled, now, call(back, toggled, now), judge)

    def select(self, screen, box):
        """Open the list to learn its options, and have another option selected."""
        locator, arrow = self.locator(screen, box), (box.bounds.width - 8, box.bounds.height // 2)
        if not self.press("click", screen, box, lambda: locator.click(position=arrow, timeout=TIMEOUT)):
            return
        opened, known = Screen(self.app), {each.ref for each in screen.widgets}
        lists = [n for n in opened.widgets if n.role in _LISTS and n.ref in known]
        rows = [row for each in lists for row in opened.inside(each)]
        names = [each.name for each in opened.new_since(screen) if each.role in _OPTIONS and each not in rows]
        plain_names = [name for name in names if name.strip("/ ") and not _OPENS_A_DIALOG.search(name)]
        if options := [name for name in plain_names if names.count(name) == 1]:
            option = self.chance.choice([name for name in options if name != box.value] or options)
            call = functools.partial(locator.select_option, option, timeout=TIMEOUT)
            self.enter("select_option", screen, box, option, call)
        elif names:
            self.app.press_key("Escape")

    def click_word(self, screen, word):
        def call():
            self.app.locator(ocr=word.text).first.click(timeout=3 * TIMEOUT)

        def judge(_):
            return evidence.of_sighting(screen.image, word, self.last_point())

        self.act(
            "click by sight", screen, Widget(0, "text", word.text, "", "", [], "", word.bounds), call, judge
        )

    def act(self, verb, screen, widget, call, judge):
        """Make the call, and note the verdict. Returns whether the call succeeded."""
        if time.monotonic() > self.end:
            raise _OutOfTime
        note = {
            "subject": re.sub(r"home-\w{8}", "home", f"{verb} {widget}")[:80],
            "named": bool(widget.words),
        }
        self.result["actions"].append(note)
        note |= {"verdict": Verdict.UNCONFIRMED, "why": "the app ended"}
        try:
            note["verified"] = getattr(call(), "verified", False)
        except (AppExited, SeatClosed):
            raise
        except Error as error:
            note |= {"verdict": Verdict.FAILED, "why": f"{type(error).__name__}: {error}"}
        after = self.app.capture().image
        if note["verdict"] is not Verdict.FAILED:
            note["verdict"], note["why"] = judge(after)
        if note["verdict"] in (Verdict.SUSPECT, Verdict.FAILED):
            note["picture"] = self.keep(f"action-{len(self.result['actions'])}", screen, widget.bounds, after)
        return note["verdict"] is not Verdict.FAILED

    # Records

    def last_point(self):
        """Return where the pointer last acted in the last step, as the trace has it."""
        records = [
            json.loads(line) for line in (self.app.trace_path / "trace.jsonl").read_text().split("\n")[:-1]
        ]
        last = [each["id"] for each in records if each["record"] == "step"][-1]
        outcomes = [each for each in records if each["record"] == "outcome" and each["id"] == last]
        points = outcomes[-1].get("points") if outcomes else None
        return tuple(round(each) for each in points[-1][:2]) if points else None

    def keep(self, name, screen, bounds, after=None):
        """Save the tree, and the pictures from before and after side by side, with the place marked."""
        pictures = [screen.image, *([after] if after else [])]
        both = Image.new("RGB", (sum(n.width for n in pictures), max(n.height for n in pictures)))
        for left, picture in zip((0, screen.image.width), pictures, strict=False):
            both.paste(picture, (left, 0))
            ImageDraw.Draw(both).rectangle(bounds.grown(2).moved(left, 0).corners, outline="red", width=2)
        both.save(self.folder / f"{name}.png")
        (self.folder / f"{name}.txt").write_text(screen.outline)
        return f"{name}.png"
