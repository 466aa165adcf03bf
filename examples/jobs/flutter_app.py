"""A small Flutter app, by way of Flet, for flutter_form.py. It saves a booking as booking.txt in its home."""

from pathlib import Path

import flet as ft


def main(page: ft.Page) -> None:
    def save(_: object) -> None:
        (Path.home() / "booking.txt").write_text(f"{guest.value}, {room.value}, breakfast: {breakfast.value}")
        page.close(question)
        page.add(ft.Text("Booked"))

    guest = ft.CupertinoTextField(placeholder_text="Guest")
    room = ft.Dropdown(label="Room", options=[ft.dropdown.Option("Single"), ft.dropdown.Option("Double")])
    breakfast = ft.Checkbox("Breakfast")
    question = ft.AlertDialog(title=ft.Text("Book it?"), actions=[ft.TextButton("Confirm", on_click=save)])
    page.add(guest, room, breakfast, ft.ElevatedButton("Book", on_click=lambda _: page.open(question)))


ft.app(main)
