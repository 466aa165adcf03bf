"""Chooses the Tesseract model that can read some words, from their letters and the app's locale.

A model gives only the signs that it lists. Words with any other sign could never be read, and so would pass
for hidden. They are refused.
"""

import functools
import os
import re
import string
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from seatproxy.errors import MissingProgram, UsageError

ENGLISH = "eng"
UNSPACED = "\u3005\u3040-\u30ff\u3400-\u9fff"  # kana and Chinese characters, written with no spaces
_ENGLISH_SIGNS = frozenset(string.ascii_letters + string.digits + string.punctuation + "¢£¥§©«®°»é€™") - set(
    "^`"
)
_LIST_OF_SIGNS = 21  # its place in the table of contents of a model's file


class _Language(NamedTuple):
    model: str
    locales: str  # a pattern for their start
    letters: str  # those that English lacks, as inside the brackets of a pattern

    def is_of(self, locale: str) -> bool:
        return bool(re.match(f"(?:{self.locales})(?![a-z])", locale))

    @property
    def is_latin(self) -> bool:
        return self.letters < "\u0370"


# Where several have the letters and none is the app's, the first is taken.
_LANGUAGES = (
    _Language("deu", "de", "äöüß"),
    _Language("fra", "fr", "àâæçèéêëîïôœùûüÿ"),
    _Language("spa", "es", "áéíñóúü"),
    _Language("ita", "it", "àèéìòù"),
    _Language("por", "pt", "àáâãçéêíóôõú"),
    _Language("swe", "sv", "åäö"),
    _Language("dan", "da", "åæø"),
    _Language("nor", "n[bn]", "åæø"),
    _Language("pol", "pl", "ąćęłńóśźż"),
    _Language("ces", "cs", "áčďéěíňóřšťúůýž"),
    _Language("hun", "hu", "áéíóöőúüű"),
    _Language("ron", "ro", "ăâîșț"),
    _Language("tur", "tr", "çğıöşü"),
    _Language("rus", "ru", "а-яё"),
    _Language("ukr", "uk", "а-яєіїґ"),
    _Language("bul", "bg", "а-я"),
    _Language("ell", "el", "ΐ-ώ"),
    _Language("chi_sim", "zh(?!_TW|_HK)", "\u3400-\u9fff"),
    _Language("jpn", "ja", UNSPACED),
    _Language("chi_tra", "zh_(TW|HK)", "\u3400-\u9fff"),
)


def locale_of(env: Mapping[str, str]) -> str:
    """Return the locale in whose language an app with that environment writes."""
    return next(filter(None, map(env.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))), "C")


def model_for(text: str, locale: str) -> str:
    """Return the name of a model that can read the text, such as "deu", or "rus+eng" for two together."""
    signs = set("".join(text.split()))
    foreign = signs - _ENGLISH_SIGNS
    letters = "".join(sign.lower() for sign in foreign if sign.isalpha())
    fitting = [each for each in _LANGUAGES if re.fullmatch(f"[{each.letters}]*", letters)]
    own = [each for each in fitting if each.is_of(locale)]
    if not foreign:
        # English would take the app's "schön" for "schon".
        return next((n.model for n in own if n.is_latin and signs <= _signs_of(n.model)), ENGLISH)
    for model, _, _ in (*own, *fitting):
        if signs <= _signs_of(model):
            return model
        if foreign <= _signs_of(model):
            return f"{model}+{ENGLISH}"
    lacking = [each.model for each in (*own, *fitting) if not _signs_of(each.model)]
    if letters and lacking:
        raise missing(lacking[0], f" to read {''.join(sorted(foreign))!r}")
    raise UsageError(
        f"ocr= has no model that reads all of {''.join(sorted(foreign))!r}. "
        "Look for other words of the label, or use image=."
    )


def own_model(locale: str) -> str:
    """Return the name of the model for whatever an app in that locale may show."""
    own = next((each for each in _LANGUAGES if each.is_of(locale)), None)
    if not own or own.is_latin:
        return model_for("a", locale)
    if not _signs_of(own.model):
        raise missing(own.model, f" for the locale {locale}")
    return own.model if is_unspaced(own.model) else f"{own.model}+{ENGLISH}"


def is_unspaced(model: str) -> bool:
    return model.startswith(("chi_", "jpn"))


def missing(model: str, purpose: str = "") -> MissingProgram:
    return MissingProgram(
        f"ocr= needs Tesseract's model {model}{purpose}. Install the Debian package "
        f"tesseract-ocr-{model.replace('_', '-')}, or set TESSDATA_PREFIX to the folder that holds a whole "
        f"{model}.traineddata."
    )


def folder() -> str:
    """Return where the models are. The binding's own Tesseract does not know Debian's place."""
    return os.environ.get("TESSDATA_PREFIX") or _system_folder()


@functools.cache
def _system_folder() -> str:
    models = sorted(Path("/usr/share").glob("tesseract-ocr/*/tessdata/eng.traineddata"))
    return str(models[-1].parent) if models else "/usr/share/tessdata"


def _signs_of(model: str) -> frozenset[str]:
    """Return all that the model can give. Empty if it is missing or damaged."""
    try:
        return _listed_signs(Path(folder(), f"{model}.traineddata"))
    except (OSError, ValueError, IndexError, struct.error):
        return frozenset()


@functools.cache
def _listed_signs(path: Path) -> frozenset[str]:
    """Read the list from a model's file, which begins with a count of its parts and the offset of each."""
    with path.open("rb") as file:
        file.seek(4 + 8 * _LIST_OF_SIGNS)
        file.seek(*struct.unpack("<q", file.read(8)))
        lines = [file.readline().decode() for _ in range(int(file.readline()))]
    return frozenset(line.split(" ")[0] for line in lines)
