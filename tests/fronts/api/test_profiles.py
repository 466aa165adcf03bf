"""A launch that would harm the person's own data is refused, and no other."""

import contextlib
import json
import os
import sqlite3
import struct

import pytest

import seatproxy
from seatproxy.server.confine import profiles
from seatproxy.server.confine.commands import Invocation


def store(path, tag, table="cookies", column="encrypted_value"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE {table} (name, {column} BLOB)")
        database.execute(f"INSERT INTO {table} VALUES ('v11', ?)", [tag + bytes(16)])


def program(path, text="\x7fELF"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("é home")
    store(home / ".config/chromium/Default/Cookies", b"v10")
    store(home / ".config/chromium/Profile 2/Network/Cookies", b"v11")
    store(home / ".config/google-chrome/Default/Login Data", b"v12", "logins", "password_value")
    store(home / ".config/vivaldi/Default/Cookies", b"v10")
    store(home / ".config/Chat App/Cookies", b"v11")
    store(home / ".config/notes/Network/Cookies", b"v11")
    store(home / "work/Default/Cookies", b"v11")
    for name in (
        "google-chrome",
        "vivaldi",
        "chromedriver",
        "../chat/chat",
        "Notes-1.2.AppImage",
        "notes-cli",
    ):
        program(home / "bin" / name)
    package = json.dumps({"name": "chat", "productName": "Chat App"}).encode()
    listing = json.dumps({"files": {"package.json": {"offset": "0", "size": len(package)}}}).encode()
    (home / "chat/resources").mkdir()
    sizes = struct.pack("<4I", 4, len(listing) + 8, len(listing) + 4, len(listing))
    (home / "chat/resources/app.asar").write_bytes(sizes + listing + package)
    (home / "bin/talk").symlink_to(home / "chat/chat")
    (home / "bin/web").symlink_to("/usr/bin/chromium")
    program(home / "bin/wrapped", '#!/bin/sh\nB=chromium\nif true; then\n  exec $B "$@"\nfi\n')
    program(home / "bin/at-work", '#!/bin/bash\nvivaldi \\\n --user-data-dir="$HOME/work" "$@"\n')
    program(home / "bin/chromium-browser", '#!/bin/sh\nexec chromium --user-data-dir="$(mktemp -d)"\n')
    program(home / "bin/editor", '#!/bin/sh\nif [ "$1" = --manual ]; then\n chromium\nfi\nexec foot\n')
    return home


def check(home, command):
    env = {"HOME": str(home), "PATH": f"{home}/bin:{os.defpath}"}
    profiles.check(Invocation(command, env, str(home)), lambda pid: False)


HARMFUL = [
    ["chromium"],
    ["chromium", "--incognito", "--password-store=basic"],
    ["google-chrome"],
    ["web"],
    ["talk"],
    ["Notes-1.2.AppImage"],
    ["wrapped"],
    ["at-work"],
    ["vivaldi", "--user-data-dir=work"],
    ["env", "-u", "A", "B=c", "timeout", "-k", "5", "60", "chromium"],
    ["env", "CHROME_USER_DATA_DIR=" + "work", "sh", "-c", "vivaldi --user-data-dir=$CHROME_USER_DATA_DIR"],
    ["sh", "-ec", "cd /; true && chromium about:blank > /dev/null &"],
]
HARMLESS = [
    ["vivaldi"],
    ["chromedriver"],
    ["notes-cli"],
    ["chromium", "--version"],
    ["chromium", "--temp-profile"],
    ["wrapped", "--user-data-dir=fresh"],
    ["chromium-browser"],
    ["editor"],
    ["cat", "chromium"],
    ["env", "HOME=/nonexistent", "chromium"],
    ["sh", "-c", "export XDG_CONFIG_HOME=/nonexistent; chromium"],
    ["sh", "-c", "echo chromium; command -v chromium # chromium"],
]


def test_a_command_that_would_open_an_encrypted_profile_is_refused_and_no_other(home):
    def is_refused(command):
        try:
            check(home, command)
        except seatproxy.Refused as error:
            assert "bus='desktop'" in str(error) and "home='temporary'" in str(error)
            return True

    assert list(filter(is_refused, HARMFUL + HARMLESS)) == HARMFUL


def test_launch_and_spawn_refuse_it_and_leave_the_profile_as_it_was(home):
    before = {path: path.stat().st_mtime_ns for path in (home / ".config/chromium").rglob("*")}
    with pytest.raises(seatproxy.Refused, match=r"chromium was not started.*Profile 2/Network/Cookies"):
        seatproxy.launch(["chromium"], home=home)
    with seatproxy.launch(["foot", "cat"], home=home) as app:
        with pytest.raises(seatproxy.Refused, match="Chat App/Cookies"):
            app.spawn([str(home / "bin/talk")])
        assert len(app.windows) == 1
    assert {path: path.stat().st_mtime_ns for path in (home / ".config/chromium").rglob("*")} == before
