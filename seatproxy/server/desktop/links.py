"""Records the links and the mail that the app asks to open, and opens its local files on the seat.

They come through the portal, or from the stand-in for xdg-open in `opener`.
"""

import contextlib
import os
import re
from collections import deque
from pathlib import Path
from urllib.parse import quote, urlencode

from jeepney.fds import FileDescriptor

from ...errors import Error, MissingProgram, Refused
from ...linux import packages
from ..core.waits import Waits
from . import portal
from .connection import ERROR, Connection, Failed, Interface, Method, Variants, option
from .notices import MOST_KEPT, Notices, shortened
from .programs import Programs

_LINK = re.compile(r"(?!file:)[a-z][a-z0-9+.-]*:", re.IGNORECASE | re.ASCII)
_NO_PROGRAM = 3  # xdg-open's exit status


class Links:
    def __init__(
        self,
        connection: Connection,
        requests: portal.Requests,
        notices: Notices,
        waits: Waits,
        programs: Programs,
        opens: bool,
    ) -> None:
        """With `opens`, a link is also opened in a browser on the seat."""
        self.urls: deque[str] = deque(maxlen=MOST_KEPT)
        self._requests = requests
        self._notices = notices
        self._waits = waits
        self._programs = programs
        self._opens = opens
        connection.serve(
            Interface(
                "/org/seatproxy/Links", "org.seatproxy.Links", {"Record": Method("s", "b", self._record)}
            ),
            portal.interface(
                "OpenURI",
                4,
                OpenURI=Method("s s a{sv}", "o", self._open_uri),
                OpenFile=Method("s h a{sv}", "o", self._open_file, takes_files=True),
                OpenDirectory=Method("s h a{sv}", "o", self._open_folder, takes_files=True),
            ),
            portal.interface(
                "Email", 3, ComposeEmail=Method("s a{sv}", "o", self._compose, takes_files=True)
            ),
        )

    def _record(self, caller: str, url: str) -> tuple[bool]:
        """Note a link, and return whether that is all that should happen to it."""
        self.urls.append(shortened(url))
        self._notices.add("link", self.urls[-1])
        return (not self._opens,)

    def _open_uri(self, caller: str, parent: str, url: str, options: Variants) -> tuple[str]:
        is_a_link = bool(_LINK.match(url))  # the portal takes a file only as a descriptor
        if is_a_link and not self._opens:
            self._record(caller, url)

        async def work(request: str) -> portal.Response:
            if is_a_link and self._opens:
                self._start_opener(url)  # which has it recorded
            return portal.SUCCESS if is_a_link else portal.FAILURE

        return self._requests.start(caller, options, work)

    def _compose(self, caller: str, parent: str, options: Variants) -> tuple[str]:
        to = filter(None, [option(options, "address", "s"), *option(options, "addresses", "as", [])])
        fields = [(name, ",".join(option(options, name, "as", []))) for name in ("cc", "bcc")]
        fields += [(name, option(options, name, "s", "")) for name in ("subject", "body")]
        files = option(options, "attachment_fds", "ah", [])
        fields += [("attachment", self._path_of(each).as_uri()) for each in files]
        query = urlencode([field for field in fields if field[1]], safe="@,", quote_via=quote)
        url = f"mailto:{quote(','.join(to), safe='@,')}{query and '?'}{query}"
        return self._open_uri(caller, parent, url, options)

    def _open_file(self, caller: str, parent: str, file: FileDescriptor, options: Variants) -> tuple[str]:
        return self._open_path(caller, self._path_of(file), options)

    def _open_folder(self, caller: str, parent: str, file: FileDescriptor, options: Variants) -> tuple[str]:
        return self._open_path(caller, self._path_of(file).parent, options)

    def _open_path(self, caller: str, path: Path, options: Variants) -> tuple[str]:
        async def work(request: str) -> portal.Response:
            # A Flatpak must not leave its sandbox by having a program of its own making "opened".
            if os.path.isfile(path) and (os.access(path, os.X_OK) or path.suffix == ".desktop"):
                raise Refused(f"The app asked the portal to open {path}, which is a program. It was not run.")
            self._start_opener(str(path))
            return portal.SUCCESS

        return self._requests.start(caller, options, work)

    def _path_of(self, file: FileDescriptor) -> Path:
        """Return the path by which a program on the seat finds that file. Raise if there is none."""
        path = Path(os.readlink(f"/proc/self/fd/{file.fileno()}"))
        with contextlib.suppress(OSError):
            if path.is_absolute() and (
                self._programs.is_sandboxed or os.path.samestat(path.stat(), os.fstat(file.fileno()))
            ):
                return path
        refusal = (
            f"The app asked the portal to open {str(path)!r}, which no other program can see. If it is a "
            "Flatpak, grant it a folder for such files: flatpak run --filesystem=DIR."
        )
        self._programs.fail(Refused(refusal))
        raise Failed(f"{ERROR}InvalidArgs", refusal)

    def _start_opener(self, target: str) -> None:
        try:
            opener = self._programs.start(["seatproxy-open", target])
        except OSError as error:
            raise Error(f"The app asked the portal to open {target!r:.200}, which failed: {error}.") from None

        async def report_failure() -> None:
            with contextlib.suppress(Error):
                await self._waits.until(lambda: opener.returncode is not None)
            if opener.returncode == _NO_PROGRAM:
                self._programs.fail(
                    MissingProgram(
                        f"The app asked the portal to open {target!r:.200}, and no program does that. "
                        f"Install one, and xdg-utils ({packages.advice('xdg-utils')})."
                    )
                )

        self._waits.nursery.start_soon(report_failure)
