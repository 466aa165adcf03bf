"""Our own code for D-Bus messages, against jeepney's."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jeepney import DBusAddress, HeaderFields, Parser, new_method_call, new_method_return
from jeepney.low_level import Endianness

from seatproxy.server.widgets.atspi import inventory, messages, methods
from seatproxy.server.widgets.atspi.bus import Address

TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=9)
NUMBER, UNSIGNED = st.integers(-(1 << 31), (1 << 31) - 1), st.integers(0, (1 << 32) - 1)
PATH = st.integers(1, 9).map(lambda length: "/" + "a" * length)
WIDGET = st.tuples(TEXT, PATH)
STATES = st.lists(UNSIGNED, min_size=2, max_size=2)
ITEM = st.tuples(
    WIDGET, WIDGET, WIDGET, NUMBER, NUMBER, st.lists(TEXT, max_size=2), TEXT, UNSIGNED, TEXT, STATES
)
ANSWERS = {
    "s": TEXT,
    "i": NUMBER,
    "u": UNSIGNED,
    "d": st.floats(allow_nan=False),
    "au": STATES,
    "(iiii)": st.tuples(*[NUMBER] * 4),
    "(so)": WIDGET,
    "a((so)(so)(so)iiassusau)": st.lists(ITEM, max_size=3),
}
QUICK = settings(max_examples=15, derandomize=True, deadline=None)


def answer(signature, value, order=Endianness.little):
    call = new_method_call(DBusAddress("/a", ":1.1", "a.b"), "Get")
    call.header.serial = 7
    reply = new_method_return(call, signature, (value,))
    reply.header.endianness = order
    return bytearray(reply.serialise(serial=1))


@pytest.mark.parametrize("signature", ANSWERS)
@given(st.data(), st.sampled_from(Endianness))
@QUICK
def test_an_answer_is_decoded_by_itself_and_as_a_property(signature, data, order):
    value = data.draw(ANSWERS[signature])
    for message in (answer(signature, value, order), answer("v", (signature, value), order)):
        received = message[:-1]
        assert messages.take_answers(received) == {}
        received += message[-1:]
        assert (messages.take_answers(received), received) == ({7: value}, b"")


@given(PATH, TEXT)
@QUICK
def test_a_call_is_encoded(path, text):
    (call,) = Parser().feed(messages.encode(3, Address(":1.1", path), methods.set_text(text)))
    assert (call.header.serial, call.header.fields[HeaderFields.path], call.body) == (3, path, (text,))


def test_bytes_that_are_no_message_end_the_connection():
    for spoiled in (b"x" * 16, answer("s", "ab").replace(b"ab", b"\xff\xff"), b"l\2\0\1" + b"\xff" * 12):
        with pytest.raises(ConnectionError):
            messages.take_answers(bytearray(spoiled))


def test_an_array_of_nothing_counts_as_an_error():
    assert messages.take_answers(answer("aai", [[1]]).replace(b"aai", b"a()")) == {7: None}


@pytest.mark.parametrize(
    ("places", "is_known"), [((1, 0), True), ((0,), False), ((0, 0), False), ((0, 1, 1), False)]
)
def test_children_are_taken_from_an_inventory_only_if_it_has_one_for_each_place(places, is_known):
    def item(path, parent, index, count):
        return ((":1.1", path), (), (":1.1", parent), index, count, [], "", 0, "", [0, 0])

    class Bus:
        prefetched = {}  # noqa: RUF012

    children = [item(f"/{n}", "/list", place, 0) for n, place in enumerate(places)]
    inventory.prefetch_children(Bus, [item("/list", "/", 0, 2), *children])
    assert list(Bus.prefetched.values()) == [[(":1.1", "/1"), (":1.1", "/0")]] * is_known
