import re
from dataclasses import replace
from types import SimpleNamespace

import pytest

from seatproxy.geometry import Rect
from seatproxy.server.codegen import events, keys, pixels
from seatproxy.server.codegen.context import needed_readings
from seatproxy.server.codegen.events import Pane, Snapshot
from seatproxy.server.widgets.atspi.methods import State
from seatproxy.server.widgets.sight import Sighting
from seatproxy.wayland.input import keymap
from seatproxy.wayland.input.hands import Modifiers
from tests.unit.recorder.sitting import FRAME, PANE, Sitting, drawn, field, tree, widget


def test_a_click_is_resolved_against_the_widgets_before_it():
    sitting = Sitting(widget("button", "Next"))
    sitting.click(0)
    sitting.shows(widget("button", "Finish"))
    assert sitting.lines() == ['app.locator(role="button", name="Next").click()']


def test_a_click_on_what_was_read_only_afterwards_gets_that_widget():
    sitting = Sitting(widget("button", "Page 1"), widget("button", "Turn", 1))
    sitting.click(1)
    sitting.shows(widget("button", "Page 2"), widget("button", "Turn", 1), seen=False)
    sitting.click(0)
    sitting.shows(widget("button", "Page 2"), widget("button", "Turn", 1))
    assert sitting.lines()[1] == 'app.locator(role="button", name="Page 2").click()'


def test_a_click_on_what_was_never_read_is_not_given_to_the_widget_that_was_there_before_and_after():
    sitting = Sitting(widget("button", "Keep"), widget("button", "Turn", 1))
    sitting.click(1)
    sitting.shows(widget("button", "Burn"), widget("button", "Turn", 1), seen=False)
    sitting.click(0)
    sitting.click(1)
    sitting.shows(widget("button", "Keep"), widget("button", "Turn", 1))
    assert "Keep" not in sitting.source()
    assert "not read in time" in sitting.source() and "app.click(100, 15)" in sitting.lines()
    assert "app.windows[0].resize(300, 200)" in sitting.lines()


def test_widgets_that_were_read_before_the_app_had_drawn_them_are_not_taken_for_what_was_clicked():
    sitting = Sitting(widget("button", "Burn"), widget("button", "Turn", 1))
    sitting.click(1)
    sitting.shows(widget("button", "Keep"), widget("button", "Turn", 1), seen=False)
    sitting.click(0)
    sitting.click(1)
    old_picture = sitting.snapshot
    sitting.shows(widget("button", "Burn"), widget("button", "Turn", 1))
    sitting.readings[-1] = replace(sitting.readings[-1], snapshots=(old_picture,) * 2, is_undrawn=True)
    assert "Burn" not in sitting.source() and "not read in time" in sitting.source()


def test_a_click_that_is_ahead_of_the_apps_drawing_is_doubted():
    sitting = Sitting(widget("button", "Keep"), widget("button", "Turn", 1))
    sitting.click(1)
    sitting.gestures.add(events.Press(sitting.tick(), sitting.at(0)._replace(is_ahead=True)))
    assert sitting.lines()[1].startswith("# The app had not yet drawn")


def test_a_widget_that_changed_by_itself_just_before_the_click_is_doubted():
    sitting = Sitting(widget("button", "Cancel"))
    sitting.shows(widget("button", "Delete"), seen=False)
    sitting.click(0)
    assert sitting.lines()[0].startswith("# This widget had just changed")


def test_a_highlight_does_not_make_another_widget():
    nodes = tree(widget("menuitem", "Save As"))
    plain, lit = drawn(nodes).picture, drawn(nodes, "#3584e4", "white").picture
    assert pixels.alike(plain, lit, FRAME)
    assert not pixels.alike(plain, drawn(tree(widget("menuitem", "Save All"))).picture, FRAME)


def test_double_clicks_buttons_modifiers_scrolls_and_drags_are_kept():
    widgets = widget("listitem", "One"), widget("listitem", "Two", 1), widget("table", "Sheet", 2)
    sitting = Sitting(*widgets)
    sitting.click(0)
    sitting.click(0, soon=True)
    sitting.click(0, modifiers="ctrl")
    sitting.click(1, button="right")
    for turn in (1, 0.5, 1.5, -1):
        sitting.gestures.add(events.Wheel(sitting.tick(True), sitting.at(2), 0.05, turn))
    sitting.gestures.add(events.Press(sitting.tick(), sitting.at(0)))
    sitting.gestures.add(events.Release(sitting.tick(), sitting.at(1)))
    sitting.gestures.add(events.Press(sitting.tick(), sitting.at(0)))
    sitting.gestures.add(events.Motion(sitting.tick(), (900, 0)))
    sitting.type(*["[ArrowDown]"] * 3)
    sitting.shows(*widgets)
    one, two = (f'app.locator(role="listitem", name="{name}")' for name in ("One", "Two"))
    assert " ".join(sitting.lines()).replace("( ", "(").replace(" )", ")") == " ".join(
        [
            f"{one}.click(count=2)",
            f'{one}.click(modifiers="ctrl")',
            f'{two}.click(button="right")',
            'app.scroll(*app.locator(role="table", name="Sheet").bounds().center, dy=3)',
            'app.scroll(*app.locator(role="table", name="Sheet").bounds().center, dy=-1)',
            f"{one}.drag_to({two})",
            "# A drag that did not end in its own window is left out.",
            'for _ in range(3): app.press_key("ArrowDown")',
        ]
    )


def test_a_drawn_path_keeps_its_corners():
    sitting = Sitting(seen=False)
    sitting.gestures.add(events.Press(1, sitting.at(0, 10)))
    for point in [*((x, 15) for x in range(10, 100)), *((100, y) for y in range(15, 105))]:
        sitting.gestures.add(events.Motion(2, point))
    sitting.gestures.add(events.Release(3, sitting.at(3)))
    assert sitting.lines()[-1] == "app.drag_along([(10, 15), (100, 15), (100, 105)])"


def test_editing_a_field_is_one_fill_of_what_it_came_to_hold():
    sitting = Sitting(field("Name", 0, "Bo"))
    sitting.click(0)
    sitting.type("[Home]", "Dx", "[Backspace]", "r ")
    sitting.shows(field("Name", 0, "Dr Bo", focused=True))
    sitting.type("[Enter]", "[ctrl+s]")
    assert sitting.lines() == [
        'app.locator(label="Name").fill("Dr Bo")',
        'app.locator(label="Name").press("Enter")',
        'app.press_key("ctrl+s")',
    ]


def test_a_field_that_is_corrected_with_arrows_and_read_only_later_is_one_fill():
    sitting = Sitting(field("Name", 0, focused=True), field("Key", 1, None, is_password=True))
    sitting.type("Grxce", "[Home]", "[ArrowRight]", "[ArrowRight]", "[Delete]", "a", "[End]", " H", "[Tab]")
    sitting.shows(field("Name", 0, "Grace H"), field("Key", 1, None, focused=True, is_password=True))
    assert sitting.lines()[0] == 'app.locator(label="Name").fill("Grace H")'


@pytest.mark.parametrize(
    ("before", "way_back", "after", "steps"),
    [
        ("Dear\n", ["[End]"], "Dear\nGrace", 1),
        ("Dear\n", ["[ArrowRight]"] * 2, "Dear\nGrace", 1),
        ("Dear\n", [], "Dear\nGrace", 4),
        ("Dear Hopper", ["[End]"], "Dear GraceHopper", 5),
    ],
)
def test_a_correction_with_arrows_is_applied_in_a_text_if_the_caret_ends_up_after_it(
    before, way_back, after, steps
):
    def text(value):
        return widget("textbox", value=value, states=[State.FOCUSED, State.MULTI_LINE])

    sitting = Sitting(text(before))
    sitting.type("Grce", "[ArrowLeft]", "[ArrowLeft]", "a", *way_back)
    sitting.shows(text(after))
    assert len(lines := sitting.lines()) == steps
    assert lines[0] == f'app.type_text("{"Grace" if steps == 1 else "Grce"}")'


def test_a_tab_in_a_text_is_not_taken_for_the_way_to_the_next_field():
    sitting = Sitting(field("Name", 1))
    sitting.type("[Tab]")
    sitting.click(1)
    sitting.type("Al")
    sitting.shows(field("Name", 1, "Al", focused=True))
    assert sitting.lines() == ['app.press_key("Tab")', 'app.locator(label="Name").fill("Al")']


@pytest.mark.parametrize("lines", [[], [State.MULTI_LINE]])
def test_a_letter_that_chooses_from_a_menu_is_not_typed_into_the_field_under_it(lines):
    editor = widget("textbox", value="Grace", states=[State.FOCUSED, *lines])
    sitting = Sitting(editor)
    menu = Pane(1, Rect(0, 0, 50, 50), is_popup=True, is_menu=True)
    sitting.snapshot = Snapshot(sitting.snapshot.picture, (PANE, menu), (1,))
    sitting.type("a")
    sitting.shows(editor)
    assert sitting.lines() == ['app.press_key("a")']


def test_by_sight_a_click_on_words_goes_by_their_neighbour_only_if_they_are_then_edited():
    words = [Sighting(Rect(10, 10, 40, 12), "Small"), Sighting(Rect(80, 10, 40, 12), "Large")]
    ocr = SimpleNamespace(
        find_text=lambda _, wanted: [each for each in words if re.search(wanted, each.text)],
        find_field=lambda *_: Rect(60, 0, 200, 30),
        guess_rows=lambda _: [],
    )
    sitting = Sitting(seen=False)
    sitting.click(0)
    assert 'app.locator(ocr="Large").click()' in sitting.source(ocr)
    sitting.type("[Delete]")
    source = sitting.source(ocr)
    assert 'app.locator(ocr="Small").click(position=(90, 5))' in source and "resize(300, 200)" in source


def test_a_long_gesture_keeps_only_the_looks_at_its_ends():
    sitting = Sitting()
    for _ in range(100):
        sitting.type("a")
        sitting.shows()
    kept = needed_readings(sitting.readings, sitting.gestures.pending)
    assert len(kept) < 10 and {sitting.readings[0], sitting.readings[-1]} <= set(kept)


@pytest.mark.parametrize(
    ("layout", "presses", "meant"),
    [
        ("us", [(30, 1), (30, 5), (13, 5), (15, 1), (42, 0)], ["A", "ctrl+shift+a", "ctrl++", "shift+Tab"]),
        ("de", [(21, 0), (16, 128), (13, 0), (18, 0)], ["z", "@", "é"]),
        ("ru", [(31, 0), (31, 4)], ["ы", "ctrl+s"]),
    ],
)
def test_keys_mean_what_they_do_on_the_persons_layout(layout, presses, meant):
    keyboard = keys.Layout((keymap._TEMPLATE % "").replace("+us+", f"+{layout}+").encode())
    strokes = filter(None, (keyboard.stroke(key, Modifiers(mask)) for key, mask in presses))
    assert [stroke.text or stroke.key for stroke in strokes] == meant
