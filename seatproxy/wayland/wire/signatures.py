"""Message signatures, read from pywayland's protocol tables."""

import functools
import importlib
import sys
from types import SimpleNamespace
from typing import Any

# The module of pywayland.protocol that defines each family of interfaces. The first match wins.
_MODULES = {
    "wl_": "wayland",
    "wp_viewport": "viewporter",
    "wp_fractional_scale": "fractional_scale_v1",
    "xdg_activation": "xdg_activation_v1",
    "xdg_wm_dialog": "xdg_dialog_v1",
    "xdg_dialog": "xdg_dialog_v1",
    "xdg_": "xdg_shell",
    "zxdg_output": "xdg_output_unstable_v1",
    "zxdg_decoration": "xdg_decoration_unstable_v1",
    "zxdg_toplevel_decoration": "xdg_decoration_unstable_v1",
    "zwp_primary_selection": "wp_primary_selection_unstable_v1",
    "zwp_text_input": "text_input_unstable_v3",
    "zwp_relative_pointer": "relative_pointer_unstable_v1",
    "zwp_pointer_gesture": "pointer_gestures_unstable_v1",
    "zwp_pointer_constraints": "pointer_constraints_unstable_v1",
    "zwp_locked_pointer": "pointer_constraints_unstable_v1",
    "zwp_confined_pointer": "pointer_constraints_unstable_v1",
    "zwp_idle_inhibit": "idle_inhibit_unstable_v1",
}
# pywayland lacks GTK's protocol. These are the requests of version 1, in order. We send none of its events.
_GTK_REQUESTS: dict[str, dict[str, list[str]]] = {
    "gtk_shell1": {
        "get_gtk_surface": ["n gtk_surface1", "o wl_surface"],
        "set_startup_id": ["?s"],
        "system_bell": ["?o gtk_surface1"],
    },
    "gtk_surface1": {"set_dbus_properties": ["?s"] * 6, "set_modal": [], "unset_modal": [], "present": ["u"]},
}


class Message:
    """One request or event. `types` has a letter per argument, as in libwayland."""

    def __init__(self, opcode: int, described: Any) -> None:
        self.opcode = opcode
        self.name: str = described.name
        # Interned, since only then does Python cache the search for a method of that name.
        self.as_request, self.as_event = sys.intern(f"request_{self.name}"), sys.intern(f"event_{self.name}")
        self.since: int = described.version or 1
        self.types = ""
        # (index, is new, may be null, interface) of each argument that names an object
        self.references: list[tuple[int, bool, bool, str | None]] = []
        self.nullable: list[bool] = []
        for argument in described.arguments:
            for letter in argument.signature.lstrip("?"):
                if letter in "on":
                    target = argument.interface and argument.interface.name
                    self.references.append((len(self.types), letter == "n", argument.nullable, target))
                self.types += letter
                self.nullable.append(argument.nullable)
        self.fd_count = self.types.count("h")
        # pywayland does not mark destructors. In the protocols we allow, these are all of them.
        self.destroys = self.name in ("destroy", "release")


class Interface:
    def __init__(self, described: Any) -> None:
        self.name: str = described.name
        self.requests = [Message(*numbered) for numbered in enumerate(described.requests)]
        self.events = [Message(*numbered) for numbered in enumerate(described.events)]
        self.request = {message.name: message for message in self.requests}
        self.event = {message.name: message for message in self.events}


def _described(name: str, messages: dict[str, list[str]]) -> Any:
    """Describe an interface as pywayland does. An argument is a signature, then an object's interface."""

    def argument(signature: str, target: str = "") -> Any:
        named = SimpleNamespace(name=target) if target else None
        return SimpleNamespace(signature=signature, nullable=signature.startswith("?"), interface=named)

    requests = [
        SimpleNamespace(name=request, version=1, arguments=[argument(*each.split()) for each in arguments])
        for request, arguments in messages.items()
    ]
    return SimpleNamespace(name=name, requests=requests, events=[])


@functools.cache
def interface(name: str) -> Interface:
    if name in _GTK_REQUESTS:
        return Interface(_described(name, _GTK_REQUESTS[name]))
    module_name = next(module for prefix, module in _MODULES.items() if name.startswith(prefix))
    module = importlib.import_module(f"pywayland.protocol.{module_name}")
    return Interface(getattr(module, name.title().replace("_", "")))
