"""Finding words, fields and images in pictures that are drawn here."""

import io
import os
import re
import sys
from types import SimpleNamespace

import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from seatproxy.errors import MissingProgram, UsageError
from seatproxy.geometry import Rect
from seatproxy.server.widgets.reading.undescribed import Ink
from seatproxy.server.widgets.sight import Finder, Picture, wording
from seatproxy.server.widgets.sight.page import Page, Seen, Trust
from seatproxy.server.widgets.sight.tesseract import Tesseract

LIGHT, DARK = ("#f6f5f4", "#202020"), ("#303030", "#eeeeee")


class Sheet:
    """Positions are in logical pixels."""

    def __init__(self, theme=LIGHT, scale=1):
        self.ground, self.ink = theme
        self.scale = scale
        self.image = Image.new("RGB", (420 * scale, 240 * scale), self.ground)
        self.draw = ImageDraw.Draw(self.image)

    def write(self, x, y, text, ink=None, font="DejaVuSans.ttf"):
        font, at = ImageFont.truetype(font, 14 * self.scale), (x * self.scale, y * self.scale)
        self.draw.text(at, text, ink or self.ink, font)
        left, top, right, bottom = self.draw.textbbox(at, text, font)
        return Rect(left, top, right - left, bottom - top)

    def box(self, x, y, width, height, fill="white"):
        corners = [side * self.scale for side in (x, y, x + width, y + height)]
        self.draw.rectangle(corners, fill, "#888888", self.scale)
        return Rect(*(side * self.scale for side in (x, y, width, height)))

    @property
    def picture(self):
        return Picture(self.image.tobytes(), *self.image.size, self.scale)


@pytest.fixture(scope="module")
def eyes():
    return Finder()


def are_at(sightings, *boxes):
    middles = [(x + width / 2, y + height / 2) for (x, y, width, height), _ in sightings]
    return len(middles) == len(boxes) and all(
        box.contains(*at) for box, at in zip(boxes, middles, strict=True)
    )


def test_lines_that_touch_are_read_one_by_one(eyes):
    sheet = Sheet()
    upper = sheet.write(10, 10, "Keep your fingers (lightly) in position")
    lower = sheet.write(10, 25, "and hold the left hand still (for lessons)")
    assert are_at(eyes.find_text(sheet.picture, "position"), upper)
    assert are_at(eyes.find_text(sheet.picture, "hand still"), lower)


@pytest.mark.parametrize("scale", [1, 2])
@pytest.mark.parametrize("theme", [LIGHT, DARK], ids=["light", "dark"])
def test_labels_are_found_in_reading_order(eyes, theme, scale):
    sheet = Sheet(theme, scale)
    sheet.box(10, 10, 120, 30, sheet.ground)
    phrase, right = sheet.write(20, 16, "Sign in now"), sheet.write(300, 60, "Fill")
    left = sheet.write(20, 61, "Fill")
    sheet.box(10, 100, 200, 24, "#3584e4")
    selected = sheet.write(20, 103, "Chosen row", "white")
    assert are_at(eyes.find_text(sheet.picture, "Sign in now"), phrase)
    assert are_at(eyes.find_text(sheet.picture, "Fill"), left, right)
    assert are_at(eyes.find_text(sheet.picture, re.compile(r"Cho\w+ row")), selected)


def test_only_whole_words_of_one_label_match(eyes):
    sheet = Sheet()
    for at, text in enumerate(["Saved", "notes.txt", "-5", "Width:", "Open"]):
        sheet.write(20, 10 + 26 * at, text)
    sheet.write(200, 114, "Recent")
    for wanted in ["Save", "saved", "notes", "5", "Open Recent", "Width: Open"]:
        assert not eyes.find_text(sheet.picture, wanted), wanted
    assert [each.text for each in eyes.find_text(sheet.picture, "Width")] == ["Width:"]
    assert eyes.nearest_text(sheet.picture, "Save")[0].text == "Saved"


def test_a_wrapped_phrase_is_found_on_its_longer_part(eyes):
    sheet = Sheet()
    sheet.write(20, 20, "The file you chose could")
    second = sheet.write(20, 37, "not be opened")
    assert are_at(eyes.find_text(sheet.picture, "could not be opened"), second)


def test_only_new_lines_are_read(eyes, monkeypatch):
    sheet = Sheet()
    sheet.write(20, 20, "Stays where it is")
    assert eyes.find_text(sheet.picture, "Stays")
    read, widths = Tesseract.read, []
    monkeypatch.setattr(Tesseract, "read", lambda *given: widths.append(given[1].shape[1]) or read(*given))
    moved = sheet.write(40, 120, "Stays where it is")
    assert are_at(eyes.find_text(sheet.picture, "Stays where it is")[1:], moved)
    assert not widths
    new = sheet.write(20, 60, "Fresh")
    assert eyes.find_text(sheet.picture, "Fresh")
    assert 0 < max(widths) <= new.width


def test_lines_that_are_read_side_by_side_each_keep_their_place(eyes):
    sheet = Sheet()
    places = {
        f"Order {n}": sheet.write(20 + 110 * (n % 3), 10 + 25 * (n // 3 - 10), f"Order {n}")
        for n in range(30, 48)
    }
    assert [
        words for words, box in places.items() if not are_at(eyes.find_text(sheet.picture, words), box)
    ] == []


def page_of(text):
    """One line. A word that starts with ~ is likely, and one with ? is a guess."""
    words, x = [], 0
    for word in text.split():
        trust, word = {"~": Trust.LIKELY, "?": Trust.GUESSED}.get(word[0], Trust.SURE), word.lstrip("~?")
        words.append(Seen(Rect(x, 0, 8 * len(word), 12), word, trust))
        x += 8 * len(word) + 5
    return Page([words])


@pytest.mark.parametrize(
    ("read", "wanted", "doubted"),
    [
        ("~Orvile", "Orville", True),
        ("?Undo", "Undo", True),
        ("?Undo", re.compile("Und."), True),
        ("pagel", "page 1", True),
        ("Disk ~ful1 now", "Disk full", True),
        ("Saved", "Save", False),
        ("~Item 2", "Item 1", False),
        ("~Cancel", "Connect", False),
    ],
)
def test_what_may_be_misread_is_no_match_but_a_doubt(read, wanted, doubted):
    assert not wording.find(page_of(read), wanted)
    assert bool(wording.doubts(page_of(read), wanted)) == doubted


@pytest.mark.parametrize(
    "wanted", [" ", "a → b", "שלום", "Größe ж", re.compile("שלום"), re.compile(r"\u05e9")]
)
def test_text_that_can_never_be_read_is_refused(eyes, wanted):
    with pytest.raises(UsageError, match="ocr="):
        eyes.find_text(Sheet().picture, wanted)


@pytest.mark.parametrize("scale", [1, 2])
def test_a_field_is_round_its_text_or_beside_or_below_its_label(eyes, scale):
    sheet = Sheet(scale=scale)
    fields = {"Name": sheet.box(100, 10, 150, 24), "Search": sheet.box(10, 50, 150, 24)}
    fields["Notes"] = sheet.box(10, 112, 200, 60)
    sheet.box(300, 200, 80, 26, "#dddddd")
    for x, y, text in [(10, 13, "Name"), (15, 53, "Search"), (10, 90, "Notes"), (10, 204, "Ready")]:
        sheet.write(x, y, text)
    sheet.write(323, 204, "Save")

    def field_of(text):
        [words] = eyes.find_text(sheet.picture, text)
        return eyes.find_field(sheet.picture, words.bounds)

    for text, box in fields.items():
        assert field_of(text) == (box.x + scale, box.y + scale, *(side + 1 - 2 * scale for side in box[2:]))
    assert field_of("Save") is field_of("Ready") is None


def icon(sign="+", colour="#c03030"):
    """A disc with a sign in it, or the bare sign if it has no colour."""
    image = Image.new("RGBA", (24, 24))
    draw = ImageDraw.Draw(image)
    if colour:
        draw.ellipse((1, 1, 22, 22), colour)
    for bar in [(6, 11, 17, 12), (11, 6, 12, 17)][: 1 + (sign == "+")]:
        draw.rectangle(bar, "white")
    return image


def png(image):
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@pytest.mark.parametrize("scale", [1, 2])
@pytest.mark.parametrize("colour", ["#c03030", None], ids=["coloured", "silhouette"])
def test_an_image_is_found_on_any_ground_and_its_likes_are_not(eyes, colour, scale):
    sheet = Sheet(DARK, scale)
    sheet.box(200, 100, 100, 100, "#205080")
    sheet.box(320, 10, 60, 60)
    shown = {(10, 10): icon("+", colour), (231, 141): icon("+", colour), (60, 10): icon("-", colour)}
    shown[110, 10] = icon("+", "#308030") if colour else icon("-", "#308030")
    for (x, y), image in shown.items():
        image = ImageOps.scale(image, scale, Image.Resampling.NEAREST)
        sheet.image.paste(image, (x * scale, y * scale), image)
    found = eyes.find_image(sheet.picture, png(icon("+", colour)))
    assert are_at(
        found, *(Rect(*(scale * n for n in (x + 11, y + 11, 3, 3))) for x, y in [(10, 10), (231, 141)])
    )


def test_a_cutting_of_the_frame_is_found_where_it_was_cut(eyes):
    sheet = Sheet()
    sheet.write(20, 20, "Save")
    sheet.write(20, 222, "Sane")
    for cut in [Rect(15, 15, 50, 25), Rect(0, 215, 70, 25), Rect(0, 0, 420, 240)]:
        image = png(sheet.image.crop((cut.x, cut.y, cut.right, cut.bottom)))
        assert [each.bounds for each in eyes.find_image(sheet.picture, image)] == [cut]
    assert not eyes.find_image(sheet.picture, png(ImageOps.scale(sheet.image, 2)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"words", "picture file"),
        (png(icon())[:60], "picture file"),
        (png(Image.new("RGBA", (9, 9))), "transparent"),
    ],
    ids=["text", "cut short", "blank"],
)
def test_a_file_that_shows_nothing_is_refused(eyes, content, message):
    with pytest.raises(UsageError, match=message):
        eyes.find_image(Sheet().picture, content)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "cv2", None)
    with pytest.raises(MissingProgram, match=r"pip install .*\[ocr\]"):
        Finder().find_text(Sheet().picture, "Save")


@pytest.mark.parametrize("model", [None, b"damaged"])
def test_a_missing_model_is_named(monkeypatch, tmp_path, model):
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    if model:
        (tmp_path / "eng.traineddata").write_bytes(model)
    before = dict(os.environ)
    with pytest.raises(MissingProgram, match="tesseract-ocr-eng"):
        Finder().find_text(Sheet().picture, "Save")
    assert os.environ == before


LABELS = {
    "deu": ["Größe", "Öffnen...", "Änderungen übernehmen"],
    "fra": ["Fenêtre", "À propos", "Boîte de réception"],
    "rus": ["Выход", "Сохранить как...", "Экспорт в PDF"],
    "ell": ["Αρχείο", "Ρυθμίσεις", "Αποθήκευση ως"],
    "chi-sim": ["编辑", "首选项", "帮助"],
    "jpn": ["ファイル", "名前を付けて保存", "キャンセル"],
}


@pytest.mark.parametrize("model", LABELS)
def test_the_letters_choose_the_model(eyes, model):
    sheet, (*shown, absent) = Sheet(), LABELS[model][::-1]
    font = "NotoSansCJK-Regular.ttc" if model in ("chi-sim", "jpn") else "DejaVuSans.ttf"
    for label, box in [
        (text, sheet.write(20, 20 + 40 * at, text, font=font)) for at, text in enumerate(shown)
    ]:
        assert are_at(eyes.find_text(sheet.picture, label), box), label
    assert not eyes.find_text(sheet.picture, absent) + eyes.doubtful_text(sheet.picture, absent)


@pytest.mark.parametrize("model", LABELS)
def test_the_package_of_a_missing_model_is_named(monkeypatch, tmp_path, model):
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    with pytest.raises(MissingProgram, match=f"tesseract-ocr-{model},"):
        Finder().doubtful_text(Sheet().picture, LABELS[model][0])


@pytest.mark.parametrize(
    ("locale", "wanted", "model"),
    [
        ("C", "schon", "eng"),
        ("de_DE.UTF-8", "schon", "deu"),
        ("fr:en", "aigüe", "fra"),
        ("ru_RU.UTF-8", "OK", "eng"),
        ("C", "保存", "chi_sim"),
        ("ja_JP.UTF-8", "保存", "jpn"),
    ],
)
def test_the_locale_chooses_among_models_that_have_the_letters(locale, wanted, model):
    assert Finder(locale).model_for(wanted) == model


@pytest.mark.parametrize(
    ("read", "wanted", "found", "doubted"),
    [
        ("Menu", "Menü", False, True),
        ("Фаил", "Файл", False, True),
        ("Menü", "Menu\u0308", True, True),
        ("保存(S)", "保存", True, True),
        ("不保存", "保存", False, True),
        ("~保荐", "保存", False, True),
        ("保护", "保存", False, False),
        ("?佗荐", "保存", False, True),
        ("?GO", "保存", False, False),
    ],
)
def test_a_lost_accent_or_a_part_of_a_run_of_signs_is_a_doubt(read, wanted, found, doubted):
    assert bool(wording.find(page_of(read), wanted)) == found
    assert bool(wording.doubts(page_of(read), wanted)) == doubted


@pytest.mark.parametrize("scale", [1, 2])
@pytest.mark.parametrize(
    "theme", [("#008200", "#ff0000"), ("#808080", "#c060a0"), ("#f0f0f0", "#dcdcdc"), ("#202020", "#343434")]
)
def test_text_as_bright_as_its_ground_is_read_and_is_ink(eyes, theme, scale):
    sheet = Sheet(theme, scale)
    box = sheet.write(20, 20, "Disk is full")
    assert are_at(eyes.find_text(sheet.picture, "Disk is full"), box)
    window = SimpleNamespace(in_frame=Rect(0, 0, *sheet.image.size), is_popup=False)
    [region] = Ink(sheet.picture).undescribed([window], [])
    assert region.has_words and region.has_room_for("Disk is full") and region.bounds.contains(*box.center)
