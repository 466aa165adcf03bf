"""pyautogui's names for keys, as XKB keysyms."""

import difflib

from ..errors import UnknownKey

_NAMES = {
    "Control_L": "ctrl ctrlleft",
    "Control_R": "ctrlright",
    "Shift_L": "shift shiftleft",
    "Shift_R": "shiftright",
    "Alt_L": "alt altleft option optionleft",
    "Alt_R": "altright optionright",
    "Super_L": "win winleft command",
    "Super_R": "winright",
    "Return": "enter return",
    "Escape": "esc escape \\e",
    "BackSpace": "backspace",
    "Delete": "del delete",
    "Page_Up": "pageup pgup",
    "Page_Down": "pagedown pgdn",
    "Print": "print printscreen prntscrn prtsc prtscr",
    "Menu": "apps",
    "Caps_Lock": "capslock",
    "Num_Lock": "numlock",
    "Scroll_Lock": "scrolllock",
    "space": "space",
    **{name: name.lower() for name in ("Tab", "Insert", "Home", "End", "Left", "Right", "Up", "Down")},
    **{name: name.lower() for name in ("Pause", "Select", "Execute", "Help", "Clear", "Kanji")},
    **{
        f"KP_{name}": name.lower()
        for name in ("Add", "Subtract", "Multiply", "Divide", "Decimal", "Separator")
    },
    **{f"KP_{digit}": f"num{digit}" for digit in range(10)},
    **{f"F{number}": f"f{number}" for number in range(1, 25)},
    # pyautogui lists these too, though on Linux it sends nothing for them.
    **{
        f"XF86{name}": f"browser{name.lower()}"
        for name in ("Back", "Forward", "Refresh", "Search", "Favorites")
    },
    "XF86HomePage": "browserhome",
    "XF86Stop": "browserstop",
    "XF86AudioLowerVolume": "volumedown",
    "XF86AudioRaiseVolume": "volumeup",
    "XF86AudioMute": "volumemute",
    "XF86AudioPlay": "playpause",
    "XF86AudioStop": "stop",
    "XF86AudioNext": "nexttrack",
    "XF86AudioPrev": "prevtrack",
    "XF86AudioMedia": "launchmediaselect",
    "XF86Mail": "launchmail",
    "XF86MyComputer": "launchapp1",
    "XF86Calculator": "launchapp2",
    "XF86Sleep": "sleep",
    "Hangul": "hangul hanguel",
    "Hangul_Hanja": "hanja",
    "Hangul_Jeonja": "junja",
    "Hiragana_Katakana": "kana",
    "Henkan": "convert",
    "Muhenkan": "nonconvert",
    "Mode_switch": "modechange",
    "yen": "yen",
}
KEYSYMS = {name: keysym for keysym, names in _NAMES.items() for name in names.split()}
KEYSYMS |= {" ": "space", "+": "plus", "\t": "Tab", "\n": "Return", "\r": "Return", "\b": "BackSpace"}


def keysym(name: object) -> str:
    """Return the keysym for one of pyautogui's key names, or raise UnknownKey.

    pyautogui itself skips a name that it does not know, which would leave half a shortcut.
    """
    if not isinstance(name, str):
        raise UnknownKey(f"A key is a string, such as 'enter', not a {type(name).__name__}.")
    if name.lower() in KEYSYMS or len(name) == 1:
        return KEYSYMS.get(name.lower(), name)
    near = difflib.get_close_matches(name[:40].lower(), KEYSYMS, 1)
    if "+" in name:
        hint = "Give hotkey() each key by itself, as in hotkey('ctrl', 's')."
    else:
        hint = f"Did you mean {near[0]!r}?" if near else "Text is typed with write()."
    raise UnknownKey(f"pyautogui has no key named {name!r:.40}. {hint}")


def keysyms_in(chord: str) -> list[str]:
    """Split a chord such as "ctrl+s" into keysyms, so that two names for one key compare equal."""
    return [KEYSYMS.get(name.lower(), name) for name in chord.split("+")]
