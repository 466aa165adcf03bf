"""Draws an audit's findings on a frame."""

import dataclasses
from collections.abc import Sequence

from PIL import ImageDraw

from ..protocol.audit import Finding
from .frame import Frame

_FAULT, _NOT_CHECKED = "#e00030", "#0060e0"


def marked(frame: Frame, findings: Sequence[Finding]) -> Frame:
    """Return the frame with a box round each finding, numbered from 1."""
    draw = ImageDraw.Draw(image := frame.image)
    for number, finding in enumerate(findings, 1):
        if finding.bounds.empty:
            continue
        colour = _NOT_CHECKED if finding.kind == "not-checked" else _FAULT
        x, y, right, bottom = finding.bounds.corners
        draw.rectangle((x - 2, y - 2, right + 1, bottom + 1), outline=colour, width=2)
        _, _, width, height = draw.textbbox((0, 0), str(number))
        y = max(0, y - round(height) - 3)
        draw.rectangle((x - 2, y, x + width + 1, y + height + 1), colour)
        draw.text((x, y), str(number), "white")
    return dataclasses.replace(frame, _rgb=image.tobytes())
