"""A form in Flutter, by way of Flet. Each control logs `set` with its name and value.

Flet leaves its Material text field, Town, out of the tree. Red, Green and Blue are drawn at half their size.
"""

import json
import os

import flet as ft


def tell(name):
    def log(event):
        with open(os.environ["PROBE_LOG"], "a") as file:
            file.write(json.dumps({"event": "set", "name": name, "value": event.data}) + "\n")

    return log


def main(page):
    page.title, page.window.width, page.window.height = "form", 500, 640
    ok = ft.TextButton("OK", on_click=lambda _: page.close(dialog))
    dialog = ft.AlertDialog(title=ft.Text("Are you sure"), modal=True, actions=[ok])
    style = ft.ButtonStyle(text_style=ft.TextStyle(size=28))
    tiny = [
        ft.TextButton(name, width=150, style=style, on_click=tell(name)) for name in ("Red", "Green", "Blue")
    ]
    page.add(
        ft.Text("Hello Flutter"),
        ft.TextField(label="Town", on_change=tell("Town")),
        ft.CupertinoTextField(placeholder_text="Name", on_change=tell("Name")),
        ft.CupertinoTextField(placeholder_text="Password", password=True, on_change=tell("Password")),
        ft.Checkbox("Subscribe", on_change=tell("Subscribe")),
        ft.Row(
            [
                ft.ElevatedButton("Save", on_click=tell("Save")),
                ft.ElevatedButton("Locked", disabled=True),
                ft.TextButton("Ask", on_click=lambda _: page.open(dialog)),
                ft.Switch("Dark", on_change=tell("Dark")),
            ]
        ),
        ft.Dropdown(
            label="Paper", options=list(map(ft.dropdown.Option, ("A4", "Letter"))), on_change=tell("Paper")
        ),
        ft.Row(tiny, scale=0.5),
        ft.ListView(
            [ft.ListTile(title=ft.Text(f"row {n}"), on_click=tell(f"row {n}")) for n in range(60)], height=150
        ),
    )


ft.app(main)
