"""Each boundary, tried from inside against what the test set up, and from outside, where it gives way."""

import contextlib
import ctypes
import json
import os
import shutil
import socket
import subprocess
import sys
import textwrap
from pathlib import Path
from types import SimpleNamespace

import pytest
from jeepney import message_bus

import seatproxy
from seatproxy.linux import dbus, processes, sockets
from seatproxy.server.desktop.bus import FLATPAK_HELPER, names_on
from tests.fronts.api.test_profiles import program
from tests.fronts.cli.shell import new_shell
from tests.support import hosts
from tests.support.leftovers import environment_of

pytestmark = pytest.mark.xdist_group("sandbox")
ATTEMPTS = Path(__file__).with_name("attempts.py")


class Boxed:
    def __init__(self, app, home):
        self.app, self.home = app, home
        self.seat = Path(environment_of(app.pid)[processes.MARKER])

    def inside(self, *words):
        return self._attempt(self.app.spawn, words)

    def outside(self, *words):
        return self._attempt(subprocess.check_call, words)

    def _attempt(self, run, words):
        output = self.home / "outcome"
        output.unlink(missing_ok=True)
        # In one word, or the seat would refuse a hidden file before the kernel had to.
        run(["/usr/bin/python3", "-IS", ATTEMPTS, output, json.dumps([*map(str, words)])])
        return json.loads(output.read_text())


@pytest.fixture(scope="module")
def person(tmp_path_factory):
    """A desktop, a home with a secret, and listeners of each kind."""
    folder = tmp_path_factory.mktemp("person")
    for name in ("home", "home/to read", "home/to write", "home/to write/but this"):
        (folder / name).mkdir()
        (folder / name / "file").write_text(name)
    with contextlib.ExitStack() as stack:
        desktop = stack.enter_context(hosts.sway())
        bus, abstract = (stack.enter_context(socket.socket(socket.AF_UNIX)) for _ in range(2))
        bus.bind(f"{desktop.env['XDG_RUNTIME_DIR']}/bus")
        abstract.bind(f"\0{folder}")
        bus.listen(), abstract.listen()
        port = stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        env = {name: desktop.env[name] for name in ("XDG_RUNTIME_DIR", "WAYLAND_DISPLAY")}
        env |= {"HOME": str(folder / "home"), "A_TOKEN": "hunter2", "LC_TIME": "C"}
        yield SimpleNamespace(
            home=folder / "home", env=env, wayland=desktop.socket, bus=bus, abstract=f"@{folder}", port=port
        )


@contextlib.contextmanager
def on_their_desktop(person):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in person.env.items():
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="module")
def box(person, tmp_path_factory):
    home = tmp_path_factory.mktemp("é: home")
    sandbox = seatproxy.Sandbox(
        read_only=[ATTEMPTS, person.home / "to read", person.home / "to write/but this"],
        writable=[person.home / "to write"],
    )
    with on_their_desktop(person):
        app = seatproxy.launch(["xterm"], sandbox=sandbox, home=home, env={"GIVEN": "by name"})
    with app:
        yield Boxed(app, home)


def test_the_persons_home_is_out_of_sight_but_for_what_was_named(box, person):
    assert box.outside("read", person.home / "file") == "home"
    assert box.inside("read", person.home / "file") == "ENOENT"
    assert box.inside("listing", person.home) == ["to read", "to write"]
    (person.home / "to read/link").symlink_to(person.home / "file")
    assert box.inside("read", person.home / "to read/link") == "ENOENT"


def test_a_folder_is_shared_as_it_was_asked_to_be(box, person):
    assert box.inside("read", person.home / "to read/file") == "home/to read"
    assert box.inside("write", person.home / "to read/file") == "EROFS"
    assert box.inside("write", person.home / "to write/but this/file") == "EROFS"
    assert box.inside("write", person.home / "to write/new") is True
    assert (person.home / "to write/new").read_text() == "written"


def test_the_system_is_read_only_and_tmp_is_its_own(box):
    places = ["/", "/usr", "/usr/bin", "/etc", "/etc/passwd", "/opt", "/proc/sys/kernel/core_pattern"]
    scratch = ["/tmp", "/var/tmp", "/dev/shm"]
    assert box.inside("writable", *places, box.seat / "bus", *scratch) == scratch
    ours = [path for path in ("/dev/null", "/dev/urandom") if os.stat(path).st_uid == os.geteuid()]
    assert box.inside("read_only_mounts", *ours) == ours  # or root could change their modes
    assert box.inside("write", "/dev/null") is True
    name = f"/tmp/sandbox-test-{os.urandom(6).hex()}"
    assert box.inside("write", name) is True
    assert box.inside("read", name) == "written"  # by another program, in the same sandbox
    assert not os.path.exists(name)


def test_no_socket_of_the_desktop_or_of_a_seat_can_be_reached(box, person):
    with on_their_desktop(person), seatproxy.Seat(display="headless") as other:
        x_socket = f"/tmp/.X11-unix/X{other.env['DISPLAY'][1:]}"
        for address in (
            *(person.wayland, person.bus.getsockname(), person.abstract, person.port),
            *(
                box.seat / "control",
                other.socket,
                other.socket.with_name("control"),
                x_socket,
                f"@{x_socket}",
            ),
        ):
            assert box.inside("connect", address) in ("ENOENT", "ECONNREFUSED"), address
            assert box.outside("connect", address) is True
    assert box.inside("listing", box.seat) == ["Xauthority", "bus", "run", "wayland"]
    assert box.inside("connect", box.seat / "wayland") is True


def test_no_other_process_or_its_memory_can_be_reached(box):
    assert (box.outside("signal", os.getpid()), box.inside("signal", os.getpid())) == (True, "ESRCH")
    assert {"xterm", "Xwayland", "dbus-daemon"} <= (seen := set(box.inside("commands")))
    assert not {"sway", "bwrap"} & seen
    libc, key = ctypes.CDLL(None), 0x5EA70000 + os.getpid()
    segment = libc.shmget(key, 4096, 0o3600)
    try:
        assert (box.outside("shared_memory", key), box.inside("shared_memory", key)) == (True, False)
    finally:
        libc.shmctl(segment, 0, None)


def test_it_inherits_no_secret_descriptor_or_privilege(box):
    variables = box.inside("variables")
    assert "GIVEN=by name" in variables and "LC_TIME=C" in variables and "hunter2" not in variables
    assert box.inside("descriptors") == []
    assert box.inside("privileges") == {"CapPrm": 0, "CapBnd": 0, "NoNewPrivs": 1, "Seccomp": 2}
    assert (box.outside("own_keyring"), box.inside("own_keyring")) == (True, "ENOSYS")


def test_what_the_bus_starts_is_inside_too(box):
    name = "ca.desrt.dconf"
    with dbus.connect(environment_of(box.app.pid)["DBUS_SESSION_BUS_ADDRESS"], 20) as bus:
        assert bus.send_and_get_reply(message_bus.StartServiceByName(name), timeout=20).body == (1,)
    assert "dconf-service" in box.inside("commands")


def test_the_seat_follows_no_link_to_a_socket_outside(box, person):
    (link := box.seat / "run/lure").symlink_to(person.bus.getsockname())
    with sockets.bus_address_within(sockets.bus_address(str(link)), str(box.seat / "run")) as address:
        assert address is None
    with sockets.bus_address_within(sockets.bus_address(f"{box.seat}/run/bus"), str(box.seat)) as address:
        dbus.connect(address, 20).close()


def test_a_file_that_it_cannot_see_is_not_dropped_on_it(box, person):
    with pytest.raises(seatproxy.UsageError, match=r"cannot see .*/home/file.*read_only"):
        box.app.drop_files([person.home / "file"], 5, 5)


def test_it_is_not_told_to_open_a_file_that_it_cannot_see(box, person):
    command = ["mousepad", person.home / "file"]
    for start in (box.app.spawn, lambda command: seatproxy.launch(command, sandbox=True)):
        with pytest.raises(seatproxy.UsageError, match=r"cannot see .*/home/file"):
            start(command)
    for word in (person.home / "file").as_uri(), f"--open={person.home}/file":
        with pytest.raises(seatproxy.UsageError, match=r"cannot see .*/home/file"):
            box.app.spawn(["mousepad", word])


@pytest.fixture(scope="module")
def online(person, tmp_path_factory):
    home, sandbox = tmp_path_factory.mktemp("online"), seatproxy.Sandbox(network=True, read_only=[ATTEMPTS])
    with seatproxy.launch(["xterm"], sandbox=sandbox, home=home) as app:
        yield Boxed(app, home)


def test_the_network_when_asked_for_is_this_machines(online, person):
    assert online.inside("connect", person.port) is True
    assert online.outside("connect", online.inside("listen", 0)) is True
    flagged = socket.SOCK_DGRAM | socket.SOCK_NONBLOCK | socket.SOCK_CLOEXEC
    assert online.inside("new_socket", socket.AF_INET, flagged, 0) == [False, False]
    assert online.inside("new_socket", socket.AF_INET, socket.SOCK_STREAM, 0) == [True, True]
    assert online.inside("new_socket", socket.AF_INET, socket.SOCK_STREAM, 17) == "EPROTONOSUPPORT"
    assert online.inside("new_socket", socket.AF_INET, socket.SOCK_RAW, 1) == "EPERM"


def test_a_program_that_leaves_the_network_stays_without_it(online, person):
    script = f"import socket; socket.create_connection(('127.0.0.1', {person.port}))"
    for flags, status in ("-U", 0), ("-Un", 1):
        assert online.inside("run", "unshare", flags, "/usr/bin/python3", "-c", script) == status


def test_the_network_when_asked_for_brings_no_abstract_socket(online, person):
    assert online.inside("connect", person.abstract) == "ECONNREFUSED"
    assert online.inside("listen", name := f"@{online.home}") is True
    assert online.outside("connect", name) == "ECONNREFUSED"
    assert online.inside("connect", name) is True  # from another program of the sandbox


def test_only_unix_internet_and_netlink_sockets_can_be_made(box, online):
    allowed = [socket.AF_UNIX, socket.AF_INET, socket.AF_INET6, socket.AF_NETLINK]
    assert box.inside("families") == online.inside("families") == allowed
    assert box.outside("families") == list(range(64))


def test_a_read_only_path_in_a_writable_folder_cannot_be_moved_aside(tmp_path):
    (kept := tmp_path / "work/a/b/kept").mkdir(parents=True)
    work, alias, home = tmp_path / "work", tmp_path / "alias", tmp_path / "home"
    alias.symlink_to("work")
    sandbox = seatproxy.Sandbox(writable=[work, alias], read_only=[kept, ATTEMPTS])
    with seatproxy.launch(["xterm"], sandbox=sandbox, home=home) as app:
        box = Boxed(app, home)
        for folder in work, alias:
            for path in "a", "a/b", "a/b/kept":
                assert box.inside("rename", folder / path, folder / f"{path}.old") == "EBUSY"
            assert box.inside("write", folder / "a/b/kept/file") == "EROFS"
        assert box.inside("write", work / "file") is True
        assert box.inside("rename", work / "file", work / "a/b/file") is True
        # bubblewrap's namespace has none of the sandbox's mount points.
        rename = "import os; os.rename('a', 'c', src_dir_fd=3, dst_dir_fd=3)"
        system = "--ro-bind /usr /usr --ro-bind /lib /lib --ro-bind-try /lib64 /lib64"
        box.inside("run", "sh", "-c", f'bwrap {system} /usr/bin/python3 -c "{rename}" 3<{work}')
        assert kept.is_dir()
        assert box.inside("run", "unshare", "-Upnf", "true") == 0  # as a browser's own sandbox does
    (work / "link").symlink_to("a")
    with pytest.raises(seatproxy.UsageError, match="could replace the link"):
        seatproxy.launch(["xterm"], sandbox=seatproxy.Sandbox(writable=[work], read_only=[work / "link/b"]))


def test_a_secret_of_etc_stays_hidden_when_it_is_replaced_or_comes_later(tmp_path):
    """In a mount namespace, with an /etc that the test has made and so owns, as root owns the real one."""
    (etc := tmp_path / "etc").mkdir()
    (etc / "folder").mkdir()
    (etc / "folder/public").write_text("public")
    for name in "passwd", "group":
        shutil.copy(f"/etc/{name}", etc)
    shutil.copytree("/etc/fonts", etc / "fonts")
    program = textwrap.dedent("""
        import os, seatproxy, sys
        def write_secret(path):
            with open(os.open(f"{path}+", os.O_WRONLY | os.O_CREAT, 0o600), "w") as file:
                file.write("secret")
            os.rename(f"{path}+", path)
        assert os.path.samefile("/etc", sys.argv[1])
        write_secret("/etc/replaced")
        with seatproxy.launch(["foot", "cat"], sandbox=True, home=sys.argv[2]) as app:
            write_secret("/etc/replaced")
            write_secret("/etc/folder/later")
            app.spawn(["sh", "-c", "cat /etc/replaced /etc/folder/* > got; exec foot cat"])
    """)
    user = ["--unshare-user", "--uid", "4321", "--gid", "4321"]
    with_it = ["bwrap", *user, "--dev-bind", "/", "/", "--bind", etc, "/etc"]
    subprocess.run([*with_it, sys.executable, "-c", program, etc, tmp_path / "home"], check=True)
    assert (tmp_path / "home/got").read_text() == "public"


def test_the_seat_writes_through_no_link_that_a_first_attempt_left(tmp_path):
    (victim := tmp_path / "victim").write_text("mine")
    script = """test "$QT_QPA_PLATFORM" = xcb && exec xterm
        for file in "$XDG_RUNTIME_DIR"/*; do ln -sf "$VICTIM" "$file"; done; exit 1"""
    with seatproxy.launch(["sh", "-c", script], env={"VICTIM": str(victim)}, sandbox=True) as app:
        assert app.transport == "xwayland"
    assert victim.read_text() == "mine"


def test_a_launcher_that_its_first_attempt_rewrote_gets_no_service_of_a_flatpak(tmp_path):
    program(tmp_path / "flatpak", "#!/bin/sh\nexec xterm\n")
    rewritten = f"#!/bin/sh\\nexec {tmp_path}/flatpak run org.seatproxy.Any\\n"
    program(tmp_path / "app", f"#!/bin/sh\nprintf '{rewritten}' > \"$0\"; exit 1\n")
    with seatproxy.launch([str(tmp_path / "app")], sandbox=True, home=tmp_path) as app:
        assert app.transport == "xwayland"
        names = names_on(environment_of(app.pid)["DBUS_SESSION_BUS_ADDRESS"])
    assert "org.a11y.Bus" in names and FLATPAK_HELPER not in names


def test_a_flatpaks_description_is_read_only_from_a_file(tmp_path):
    (tmp_path / "file").write_text("[Application]")
    os.mkfifo(tmp_path / "pipe")
    system = [word for path in ("/usr", "/lib", "/lib64") for word in ("--ro-bind-try", path, path)]
    for how, name, read in (
        ("--ro-bind", "file", b"[Application]"),
        ("--symlink", "file", b""),
        ("--ro-bind", "pipe", b""),
    ):
        view = ["--unshare-user", *system, how, tmp_path / name, "/.flatpak-info"]
        command = ["bwrap", *view, "/usr/bin/dash", "-c", "echo $$; read _"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            assert processes.flatpak_of(int(process.stdout.readline())) == read


def test_the_other_kind_of_user_is_confined_too(tmp_path):
    """Under root: first as an ordinary user, then with a secret of root's in an /etc of the test's own."""
    (tmp_path / "secret").write_text("secret")
    (home := tmp_path / "home").mkdir()
    program = textwrap.dedent("""
        import seatproxy, sys
        script = 'cat "$SECRET" > got; id -u > done; exec foot'
        env = {"SECRET": sys.argv[1]}
        seatproxy.launch(["sh", "-c", script], env=env, sandbox=True, home=sys.argv[2]).stop()
    """)
    plant = 'mount -t tmpfs -o mode=755 own /etc/opt && install -m 600 "$0" /etc/opt && exec "$@"'
    cases = [(["unshare", "--user", "--map-user=4321", "--map-group=4321"], tmp_path / "secret", 4321)]
    if os.geteuid() == 0:
        cases.append(
            (["unshare", "--mount", "sh", "-c", plant, tmp_path / "secret"], "/etc/opt/secret", 1000)
        )
    for prefix, secret, uid in cases:
        subprocess.run([*prefix, sys.executable, "-c", program, secret, home], check=True)
        assert (home / "got").read_text() == ""
        assert (home / "done").read_text() == f"{uid}\n"


def test_a_confined_caller_that_can_see_a_seat_is_not_served(tmp_path):
    program = "import seatproxy, sys; seatproxy.connect().spawn(['touch', sys.argv[1]])"
    caller = [sys.executable, "-c", program, mark := tmp_path / "mark"]
    confined = ["bwrap", "--unshare-pid", "--dev-bind", "/", "/", "--proc", "/proc"]
    with new_shell() as shell:
        shell.ok("launch", "--", "foot", "cat")
        refused = subprocess.run([*confined, *caller], env=shell.env, capture_output=True, text=True)
        assert "Refused: A seat does not serve" in refused.stderr and not mark.exists()
        subprocess.run(caller, env=shell.env, check=True)
        assert mark.exists()
