"""Small LibreOffice documents in flat XML. Their style `pad` has the probes' colour of that name."""

import seatproxy
from tests.support.pixels import COLOURS

_PAD = "#" + bytes(COLOURS["pad"]).hex()
_SPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {
        "fo": "xsl-fo-compatible",
        "svg": "svg-compatible",
        "draw": "drawing",
        **{n: n for n in ("form", "office", "style", "table", "text")},
    }.items()
)


def write_sheet(path):
    """Item and Cost head the columns. C3 is coloured, and A5000 says Far."""

    def row(*texts):
        cells = (f"<table:table-cell><text:p>{text}</text:p></table:table-cell>" for text in texts)
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    coloured = '<table:table-cell table:style-name="pad"><text:p>pad</text:p></table:table-cell>'
    third = row("Milk", "4").replace("</table:table-row>", f"{coloured}</table:table-row>")
    gap = '<table:table-row table:number-rows-repeated="4996"><table:table-cell/></table:table-row>'
    rows = row("Item", "Cost") + row("Tea", "3") + third + gap + row("Far")
    return _write(path, "spreadsheet", "table-cell", f'<table:table table:name="Costs">{rows}</table:table>')


def write_text(path):
    """A heading, a coloured paragraph, and then 'Line 0' to 'Line 299'."""
    start = '<text:h text:outline-level="1">Minutes</text:h><text:p text:style-name="pad">Zoë came.</text:p>'
    return _write(
        path, "text", "paragraph", start + "".join(f"<text:p>Line {n}</text:p>" for n in range(300))
    )


def write_form(path):
    """Three paragraphs, each with a label and a field."""
    names = ("Name", "City", "Street")
    fields = "".join(f'<form:text form:name="f{n}" form:id="f{n}" xml:id="f{n}"/>' for n in range(3))
    control = (
        '<draw:control text:anchor-type="as-char" svg:width="5cm" svg:height="0.7cm" draw:control="f{}"/>'
    )
    lines = "".join(f"<text:p>{name}: {control.format(n)}</text:p>" for n, name in enumerate(names))
    form = f'<form:form form:name="Form">{fields}</form:form>'
    forms = f'<office:forms form:apply-design-mode="false">{form}</office:forms>'
    return _write(path, "text", "paragraph", forms + lines)


def write_slides(path):
    """Three empty slides."""
    return _write(path, "presentation", "graphic", "<draw:page/>" * 3)


def launch(path, **options):
    command = ["soffice", "--nologo", str(path)]
    return seatproxy.launch(
        command, home="temporary", window=path.name, size=(1000, 700), timeout=60, **options
    )


def _write(path, kind, family, body):
    path.write_text(
        f'<?xml version="1.0" encoding="UTF-8"?><office:document {_SPACES} office:version="1.3" '
        f'office:mimetype="application/vnd.oasis.opendocument.{kind}"><office:automatic-styles>'
        f'<style:style style:name="pad" style:family="{family}">'
        f'<style:{family}-properties fo:background-color="{_PAD}"/></style:style></office:automatic-styles>'
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"
    )
    return path
