"""What a capture holds, for a client that draws known pixels on a real sway."""

import threading

import numpy as np
import pytest

import seatproxy
from seatproxy.wayland.scene.buffer import BYTES_PER_PIXEL, RGB565
from tests.support import hosts
from tests.support.driven import drive, on_host
from tests.support.leftovers import eventually
from tests.support.raw_client import RawClient, noise


@pytest.fixture(scope="module")
def seat():
    # Without a client that stays, the seat would end with each test's.
    with hosts.sway() as host, on_host(host), seatproxy.Seat() as seat, RawClient(seat.socket):
        seat.host = host
        yield seat


@pytest.fixture
def client(seat):
    with RawClient(seat.socket) as client:
        yield client


def capture(seat):
    return seat.wait_for_app().capture(settle=False)


def test_every_advertised_format_is_read(seat, client):
    surface, _, _ = client.window()
    formats = [args[0] for _, name, args in client.events if name == "format"]
    assert {0, 1} <= set(formats) <= BYTES_PER_PIXEL.keys()
    for format in formats:
        picture = noise(101, 67, seed=format)
        client.draw(surface, picture, format)
        assert np.abs(capture(seat).array.astype(int) - picture[..., :3]).max() <= (
            7 if format == RGB565 else 0
        )


@pytest.mark.parametrize("transform", range(8))
def test_a_transformed_buffer_looks_as_it_does_on_sway_and_is_then_cropped(seat, client, transform):
    sway = seat.host
    surface, _, _ = client.window(f"transform {transform}")
    surface.set_buffer_transform(transform)
    client.draw(surface, noise(150, 130))
    whole = capture(seat).array
    # sway holds a new window back for a while, since this client does not answer its later configures.
    assert eventually(lambda: np.array_equal(whole, sway.grim(sway.window_rect(f"transform {transform}"))))
    # Not against sway, whose software renderer ignores a crop's origin.
    client.bind("wp_viewporter").get_viewport(surface).set_source(4, 10, 120, 90)
    client.draw(surface, noise(150, 130))
    assert np.array_equal(capture(seat).array, whole[10:100, 4:124])


def test_a_scaled_buffer_is_captured_at_its_own_resolution(seat, client):
    surface, _, _ = client.window()
    picture = noise(300, 150)
    surface.set_buffer_scale(2)
    client.draw(surface, picture)
    assert capture(seat).scale == 2
    assert np.array_equal(capture(seat).array, picture[..., :3])
    surface.set_buffer_scale(1)
    client.bind("wp_viewporter").get_viewport(surface).set_destination(201, 101)
    client.draw(surface, picture := noise(302, 151))
    assert capture(seat).scale == 1.5
    assert np.array_equal(capture(seat).array, picture[..., :3])


def test_a_stretched_buffer_fills_its_viewport(seat, client):
    surface, _, _ = client.window()
    client.bind("wp_viewporter").get_viewport(surface).set_destination(120, 90)
    client.draw(surface, picture := noise(40, 30))
    assert np.array_equal(capture(seat).array, picture[..., :3].repeat(3, 0).repeat(3, 1))


def test_shadows_are_left_out(seat, client):
    surface, xdg, _ = client.window()
    strip = client.compositor.create_surface()
    client.subcompositor.get_subsurface(strip, surface).set_position(0, 100)
    client.draw(strip, noise(140, 10))
    xdg.set_window_geometry(20, 10, 100, 80)
    client.draw(surface, picture := noise(140, 100))
    assert np.array_equal(capture(seat).array, picture[10:90, 20:120, :3])


def test_a_subsurface_waits_for_its_parent_until_it_is_desynchronized(seat, client):
    surface, _, _ = client.window()
    child = client.compositor.create_surface()
    role = client.subcompositor.get_subsurface(child, surface)
    role.set_position(10, 20)
    client.draw(child, first := noise(30, 30, seed=1))
    client.draw(surface, background := noise(120, 100))

    def shown():
        client.roundtrip()
        return capture(seat).array[20:50, 10:40]

    client.draw(child, second := noise(30, 30, seed=2))
    assert np.array_equal(shown(), first[..., :3])
    role.set_desync()
    assert np.array_equal(shown(), second[..., :3])
    role.place_below(surface)
    surface.commit()
    assert np.array_equal(shown(), background[20:50, 10:40, :3])


def test_what_overhangs_grows_the_frame_or_is_slid_into_it(seat, client):
    surface, xdg, toplevel = client.window()
    client.draw(surface, window := noise(200, 100))
    client.draw(client.window("dialog", toplevel)[0], dialog := noise(100, 60, seed=1))
    client.draw(client.popup(xdg, 180, 90, 50, 40), lower_right := noise(50, 40, seed=2))
    client.draw(client.popup(xdg, -10, -5, 30, 20), upper_left := noise(30, 20, seed=3))
    expected = np.zeros((130, 230, 4), np.uint8)
    expected[:100, :200], expected[20:80, 50:150] = window, dialog
    expected[90:, 180:], expected[:20, :30] = lower_right, upper_left
    assert np.array_equal(capture(seat).array, expected[..., :3])


def test_a_click_passes_through_where_the_input_region_has_a_hole(seat, client):
    pointer = client.bind("wl_seat").get_pointer()
    surface, _, _ = client.window()
    child, region = client.compositor.create_surface(), client.compositor.create_region()
    client.subcompositor.get_subsurface(child, surface).set_position(10, 10)
    region.add(0, 0, 50, 50)
    region.subtract(0, 0, 20, 20)
    child.set_input_region(region)
    client.draw(child, noise(50, 50))
    client.draw(surface, noise(120, 100))
    app = seat.wait_for_app()
    for point, entered in (((15, 15), [surface.id, 15, 15]), ((45, 46), [child.id, 35, 36])):
        moving = threading.Thread(target=app.move, args=point)
        moving.start()
        assert client.wait_for(pointer, "enter")[1:] == entered
        while moving.is_alive():
            client.roundtrip()


def test_captures_that_redraw_only_the_damage_stay_exact(seat, client):
    surface, _, _ = client.window()
    client.draw(surface, picture := noise(160, 120))
    random = np.random.default_rng(0)
    for step in range(120):
        x, y = random.integers(0, 100, 2).tolist()
        picture[y : y + 15, x : x + 25] = noise(25, 15, seed=step)
        client.draw(surface, picture, damage=(x, y, 25, 15))
        if step % 3 == 0 and not 30 < step < 90:
            assert np.array_equal(capture(seat).array, picture[..., :3])


def test_the_buffer_on_show_is_not_released_so_a_frame_cannot_tear():
    with hosts.mutter() as host, on_host(host), seatproxy.Seat() as seat:  # which releases at once
        for path, released in ((host.socket, True), (seat.socket, False)):
            with RawClient(path) as client:
                surface, _, _ = client.window()
                drawn = surface.frame()
                first = client.draw(surface, noise(120, 100))
                client.wait_for(drawn, "done")
                client.roundtrip()
                assert any(event[:2] == (first, "release") for event in client.events) == released
                client.draw(surface, noise(120, 100, seed=1))
                client.wait_for(first, "release")


@pytest.mark.parametrize("toolkit", ["qt6", "foot", "firefox", "xterm"])
def test_a_real_window_is_captured_as_grim_sees_it(sway, toolkit, tmp_path):
    with drive(toolkit, tmp_path, host=sway) as driven:
        if toolkit in ("qt6", "firefox"):
            driven.click("pad")
            driven.click("slider")  # which in Firefox takes the focus from the blinking caret
        driven.app.wait_idle()
        differs = (driven.app.capture().array != sway.grim(sway.window_rect("probe"))).any(axis=2)
        if toolkit == "qt6":  # its editor keeps the focus, so the caret may blink between the two pictures
            editor = driven.find("editor")
            differs[editor.y : editor.y + 30, editor.x : editor.x + 10] = False
        opaque = np.s_[12:-12] if toolkit == "firefox" else np.s_[:]  # without its rounded corners
        assert not differs[opaque].any()
