"""The matrix blames a compositor only with proof, and notices a global that nobody has reviewed."""

import pytest

from seatproxy.wayland.protocols.registry import FORWARDED, SERVED
from tests.compatibility import controls, review, tables
from tests.compatibility.running import Result

MAIN_WINDOW = """
[1.0]  -> xdg_wm_base#5.get_xdg_surface(new id xdg_surface#7, wl_surface#6)
[1.1]  -> xdg_surface#7.get_toplevel(new id xdg_toplevel#8)
[1.2]  -> xdg_toplevel#8.set_title("probe")
[1.3]  -> wl_surface#6.commit()
[1.4] {Default Queue} xdg_toplevel#8.configure(0, 0, array[4])
[1.5]  -> wl_surface#6.attach(wl_buffer#9, 0, 0)
"""
UNASKED_DIALOG = """
[2.0]  -> xdg_wm_base#5.get_xdg_surface(new id xdg_surface#7, wl_surface#16)
[2.1]  -> xdg_surface#7.get_toplevel(new id xdg_toplevel#8)
[2.2]  -> xdg_toplevel#8.set_title("dialog")
"""
DIALOG = UNASKED_DIALOG + "[2.3]  -> wl_surface#16.commit()\n"
NEVER = "the window 'dialog' is never configured"
FAILED = Result("test_dialog[gtk3]", False, "tests/test_menus.py", "tests/test_menus.py:9 Timeout")


@pytest.mark.parametrize("mark", "#@", ids=["new libwayland", "old libwayland"])
@pytest.mark.parametrize(
    ("trace", "expected"),
    [
        ("", None),
        (MAIN_WINDOW, None),
        (MAIN_WINDOW + UNASKED_DIALOG, None),
        (MAIN_WINDOW + DIALOG, NEVER),
        (MAIN_WINDOW + DIALOG + "[3.0] xdg_toplevel#8.configure(0, 0, array[0])\n", None),
        ("exit status 136\n", "the app dies of SIGFPE before it draws"),
        ("exit status 143\n", None),  # as when a test ends it
        (MAIN_WINDOW + "exit status 136\n", None),  # our input may have caused that
    ],
    ids=range(8),
)
def test_a_symptom_is_read_from_the_apps_log(trace, expected, mark):
    assert controls.symptom(trace.replace("#", mark)) == expected


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, NEVER),
        ({"cage": None}, None),
        ({"cage": None, "proxied": None}, None),
        ({"sway": NEVER}, None),
        ({"proxied": None}, None),
        ({"proxied": "the window 'probe' is never configured"}, None),
        ({"again": FAILED._replace(passed=True, failure="")}, None),
        ({"again": FAILED._replace(failure="tests/test_menus.py:12 Timeout")}, None),
    ],
)
def test_a_failure_is_ours_unless_every_control_agrees(monkeypatch, change, expected):
    seen = {"cage": NEVER, "sway": None, "again": FAILED, "proxied": NEVER} | change
    monkeypatch.setattr(controls, "run_straight", lambda app, host: seen[host])
    monkeypatch.setattr(controls, "run_again", lambda result, host: (seen["again"], seen["proxied"]))
    assert controls.proof(FAILED, "gtk3", "cage") == expected


def test_the_review_says_what_the_registry_does():
    for section, versions in (("Forwarded", FORWARDED), ("Served", SERVED)):
        assert {name: version for name, (version, _) in review.reviewed(section).items()} == versions
    assert not review.reviewed("Hidden").keys() & (FORWARDED | SERVED).keys()


def test_a_new_global_or_a_new_version_of_a_visible_one_is_reported():
    offered = {"wl_shm": 2, "wl_seat": 99, "wl_drm": 99, "wp_novelty_v1": 1}
    assert review.unreviewed(offered) == ["`wl_seat` version 99", "`wp_novelty_v1` version 1"]


def test_the_document_has_the_stored_results():
    document = tables.DOCUMENT.read_text()
    assert tables.rewritten(document, tables.RESULTS) == document


@pytest.mark.parametrize(
    ("cell", "total"), [("3/3", "43/43"), ("2/3 †", "42/43 †"), ("**2/3**", "**42/43**")]
)
def test_a_compositors_total_keeps_the_mark_of_a_failure(tmp_path, cell, total):
    result = tmp_path / "debian-12.md"
    result.write_text(f"|  | cage 0.1 |\n| --- | --- |\n| tk | 40/40 |\n| foot | {cell} |\n\n- 1/2 a note\n")
    assert tables.compositors([result]).splitlines()[-1] == f"| cage | 0.1: {total} |"
