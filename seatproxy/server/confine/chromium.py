"""Where Chromium and Electron apps keep their profiles, and whether a keyring's key encrypts one."""

import contextlib
import glob
import json
import os
import re
import shutil
import struct
import tempfile
from collections.abc import Iterator
from urllib.parse import quote

from ...linux.home import config_home
from . import flatpak
from .commands import Invocation

LOCK = "SingletonLock"

# A program's name or path, and its default profile under XDG_CONFIG_HOME
_BROWSERS = {
    **dict.fromkeys(("chromium", "chromium-browser", "chromium-freeworld", "ungoogled-chromium"), "chromium"),
    **dict.fromkeys(("google-chrome", "google-chrome-stable"), "google-chrome"),
    **dict.fromkeys(("brave", "brave-browser", "brave-browser-stable"), "BraveSoftware/Brave-Browser"),
    **dict.fromkeys(("microsoft-edge", "microsoft-edge-stable"), "microsoft-edge"),
    **dict.fromkeys(("vivaldi", "vivaldi-stable"), "vivaldi"),
    **dict.fromkeys(("yandex-browser", "yandex-browser-stable"), "yandex-browser"),
    "brave-browser-beta": "BraveSoftware/Brave-Browser-Beta",
    "brave-browser-nightly": "BraveSoftware/Brave-Browser-Nightly",
    "thorium-browser": "thorium",
    **{name: name for name in ("google-chrome-beta", "google-chrome-unstable", "google-chrome-canary")},
    **{name: name for name in ("microsoft-edge-beta", "microsoft-edge-dev", "vivaldi-snapshot")},
    **{name: name for name in ("opera", "opera-beta", "opera-developer")},
    **{"/opt/google/chrome/chrome": "google-chrome", "/opt/microsoft/msedge/msedge": "microsoft-edge"},
    "chrome": "chromium",
}
# Files that tell a folder of user data, and how deep under XDG_CONFIG_HOME that folder lies
_SIGNS = (1, "Local State"), (2, "Local State"), (1, "Cookies"), (1, "Network/Cookies")


def _starts_with_keyring_tag(table: str, column: str) -> str:
    """v10 is the key built into Chromium. v11 is one from a keyring, and v12 from the Secret portal."""
    return f"SELECT 1 FROM {table} WHERE hex(substr({column}, 1, 3)) BETWEEN '763131' AND '763939'"


_COOKIES = _starts_with_keyring_tag("cookies", "encrypted_value")
_SECRETS = (
    ("Cookies", _COOKIES),
    ("Network/Cookies", _COOKIES),
    ("Extension Cookies", _COOKIES),
    ("Login Data", _starts_with_keyring_tag("logins", "password_value")),
    ("Login Data For Account", _starts_with_keyring_tag("logins", "password_value")),
    ("Web Data", _starts_with_keyring_tag("token_service", "encrypted_token")),
    ("Web Data", _starts_with_keyring_tag("credit_cards", "card_number_encrypted")),
    # Visual Studio Code and its forks keep the same bytes as JSON.
    (
        "globalStorage/state.vscdb",
        "SELECT 1 FROM ItemTable WHERE key LIKE 'secret:%' AND value LIKE '%[118,49,49,%'",
    ),
)


def profiles_of(run: Invocation) -> list[str] | None:
    """The folders that it may open as its user data. None if it is no Chromium."""
    browser, chosen = _browser(run), run.option("user-data-dir")
    folders = [os.path.join(run.cwd, chosen)] if chosen else _default_profiles(run, browser)
    if not folders:
        return None
    if any(run.option(flag) is not None for flag in ("version", "product-version", "help", "temp-profile")):
        return []
    return [] if browser and not chosen and run.option("headless") is not None else folders


def profiles_under(config: str) -> set[str]:
    return {
        os.path.join(config, found.removesuffix(f"/{sign}"))
        for depth, sign in _SIGNS
        for found in glob.iglob("*/" * depth + sign, root_dir=config)
    }


def keyring_encrypted_file(profile: str) -> str | None:
    """Of any of the profiles in that folder, since the browser can switch between them."""
    for pattern in ("", "*/", "Partitions/*/"):
        for name, query in _SECRETS:
            for path in glob.iglob(f"{glob.escape(profile)}/{pattern}{name}"):
                if _has_a_row(path, query):
                    return path
    with contextlib.suppress(OSError), open(path := f"{profile}/config.json", "rb") as settings:
        if b'"763131' in settings.read():  # Signal's database key, in hexadecimal
            return path
    return None


def _has_a_row(path: str, query: str) -> bool:
    """Changes nothing beside the database, and takes no lock on it."""
    import sqlite3

    with contextlib.suppress(sqlite3.Error, OSError), contextlib.ExitStack() as stack:
        address = f"file:{quote(os.fsencode(os.path.abspath(path)))}?immutable=1"
        if os.path.exists(f"{path}-wal"):  # which an immutable database would not read
            copy = os.path.join(stack.enter_context(tempfile.TemporaryDirectory()), "copy")
            for suffix in ("", "-wal"):
                shutil.copyfile(path + suffix, copy + suffix)
            address = f"file:{quote(os.fsencode(copy))}"
        database = stack.enter_context(contextlib.closing(sqlite3.connect(address, uri=True)))
        return bool(database.execute(query).fetchone())
    return False


def _browser(run: Invocation) -> str | None:
    names = (os.path.realpath(run.path or ""), *run.names)
    return next((_BROWSERS[name] for name in names if name in _BROWSERS), None)


def _default_profiles(run: Invocation, browser: str | None) -> list[str]:
    env, config, name = run.env, config_home(run.env), run.names[0]
    if app := flatpak.recognise(run):
        return list(profiles_under(f"{app.data}/config"))
    if browser:
        return [env.get("CHROME_USER_DATA_DIR") or f"{env.get('CHROME_CONFIG_HOME') or config}/{browser}"]
    if names := list(_electron_names(run)):
        return [f"{config}/{each}" for each in names]
    # An Electron app that cannot be looked into, such as an AppImage, is mostly called as its folder is.
    name = re.sub(r"-desktop$|([-_ ]v?\d.*)?\.appimage$", "", name.lower())
    with contextlib.suppress(OSError):
        folders = [f"{config}/{each}" for each in os.listdir(config) if each.lower() == name]
        return [each for each in folders if any(os.path.exists(f"{each}/{sign}") for _, sign in _SIGNS)]
    return []


def _electron_names(run: Invocation) -> Iterator[str]:
    """An Electron app's folder bears the name in its package.json."""
    folder = os.path.dirname(os.path.realpath(run.path)) if run.path else None
    if any(name.rstrip("0123456789") == "electron" for name in run.names):
        apps = [os.path.join(run.cwd, word) for word in run.words[1:] if word[:1] != "-"][:1]
    elif folder and os.path.basename(folder) == "bin" and os.path.exists(f"{folder}/../{run.names[1]}"):
        apps = [f"{folder}/../resources/app", f"{folder}/../resources/app.asar"]
    else:
        apps = [f"{folder}/resources/app", f"{folder}/resources/app.asar"] if folder else []
    for app in apps:
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError, struct.error):
            package = json.loads(_package_json(app))
            yield package.get("productName") or package["name"]


def _package_json(app: str) -> bytes:
    if os.path.isdir(app):
        with open(f"{app}/package.json", "rb") as file:
            return file.read()
    if not app.endswith(".asar"):
        raise ValueError(app)
    with open(app, "rb") as archive:
        _, header_size, _, listing_size = struct.unpack("<4I", archive.read(16))
        entry = json.loads(archive.read(listing_size))["files"]["package.json"]
        archive.seek(8 + header_size + int(entry["offset"]))
        return archive.read(entry["size"])
