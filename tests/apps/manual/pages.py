"""The manual's pages, taken apart into sections, fenced blocks, links and spans of code."""

import functools
import re
from dataclasses import dataclass, field
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[3]
_NOT_OURS = {".pytest_cache", "node_modules"}


@dataclass(frozen=True)
class Block:
    page: str
    section: str
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"

    def is_at(self, address):
        return address in (f"{self.page}#{self.section}", f"{self.page}#{self.section} {self.language}")

    @property
    def promised(self):
        """What the comments of its print() lines say that they print."""
        return re.findall(r"^ *print\(.*\)  # (.*)$", self.text, re.MULTILINE)


@dataclass
class Page:
    name: str
    text: str
    anchors: list[str] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    spans: list[str] = field(default_factory=list)
    rows: list[tuple[str, list[list[str]]]] = field(default_factory=list)
    """For each row of a table, its section, and the spans of code in each cell."""


def parse(name, text):
    page, opened = Page(name, text), None
    for token in MarkdownIt("commonmark").enable("table").parse(text):
        parts, section = token.children or [], page.anchors[-1] if page.anchors else ""
        spans = [part.content for part in parts if part.type == "code_inline"]
        page.spans += spans
        page.links += [link for part in parts if (link := part.attrs.get("href") or part.attrs.get("src"))]
        page.links += re.findall(r'<img src="(.*?)"', token.content)
        if token.type == "fence":
            page.blocks.append(Block(name, section, token.map[0] + 1, token.info, token.content))
        elif token.type == "tr_open":
            page.rows.append((section, []))
        elif opened in ("td_open", "th_open"):
            page.rows[-1][1].append(spans)
        elif opened == "heading_open":
            title = "".join(part.content for part in parts)
            page.anchors.append(re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-"))  # as GitHub does
        opened = token.type
    return page


@functools.cache
def pages():
    paths = [path for pattern in ("*.md", "docs/**/*.md", "examples/**/*.md") for path in ROOT.glob(pattern)]
    names = sorted(str(path.relative_to(ROOT)) for path in paths if _NOT_OURS.isdisjoint(path.parts))
    return {name: parse(name, (ROOT / name).read_text()) for name in names}


def blocks_at(address):
    found = [block for page in pages().values() for block in page.blocks if block.is_at(address)]
    assert found, f"There is no block at {address}"
    return found


COVERED = []


def covers(*addresses):
    """The test gets these blocks from the fixture `blocks`, and must unpack or run every one.

    An address is "PAGE#ANCHOR", or "PAGE#ANCHOR LANGUAGE" for only those blocks of the section.
    """

    def mark(test):
        COVERED.extend(addresses)
        test.addresses = addresses
        return test

    return mark
