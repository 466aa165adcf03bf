"""Writes the tables of COMPATIBILITY.md from results/, which has one file for each kind of run.

It needs only the standard library, so that it can run outside the root or the machine that made a result.
"""

import re
from pathlib import Path

DOCUMENT = Path(__file__).parents[2] / "COMPATIBILITY.md"
RESULTS = Path(__file__).with_name("results")


def save(name: str, result: str) -> None:
    """Keep a run's table and notes in place of the last run's, and bring the document up to date."""
    (RESULTS / f"{name}.md").write_text(f"{result}\n")
    rewrite()


def rewrite() -> None:
    DOCUMENT.write_text(rewritten(DOCUMENT.read_text(), RESULTS))


def rewritten(document: str, results: Path) -> str:
    for name, table in (("debian", compositors), ("hyprland", hyprland)):
        marker = f"<!-- {name} -->"
        before, _, after = document.split(marker)
        document = f"{before}{marker}\n{table(sorted(results.glob(f'{name}-*.md')))}\n\n{marker}{after}"
    return document


def compositors(results: list[Path]) -> str:
    """A row for each compositor and a column for each system, with the sum of all apps' tests."""
    cells: dict[str, dict[Path, str]] = {}
    for result in results:
        _apps, *columns = zip(*_rows(result), strict=True)
        for heading, *counts in columns:
            host, version = heading.split()
            cells.setdefault(host, {})[result] = f"{version}: {_total(counts)}"
    links = [f"[{each.stem.replace('-', ' ').capitalize()}]({_address(each)})" for each in results]
    rows = [[host, *(found.get(result, "") for result in results)] for host, found in cells.items()]
    return _table(["", *links], rows)


def hyprland(results: list[Path]) -> str:
    """A row for each claim and a column for each version."""
    cells: dict[str, dict[Path, str]] = {}
    links = []
    for result in results:
        (version, _), *claims = _rows(result)
        links.append(f"[{version}]({_address(result)})")
        for claim, count in claims:
            cells.setdefault(claim, {})[result] = count
    rows = [[claim, *(found.get(result, "") for result in results)] for claim, found in cells.items()]
    return _table(["", *links], rows)


def _total(counts: list[str]) -> str:
    """The sum of cells such as "38/40 †", with the mark of the worst."""
    text = " ".join(counts)
    passed, run = (sum(map(int, re.findall(pattern, text))) for pattern in (r"(\d+)/", r"/(\d+)"))
    if "**" in text:
        return f"**{passed}/{run}**"
    return f"{passed}/{run} †" if "†" in text else f"{passed}/{run}"


def _rows(result: Path) -> list[list[str]]:
    heading, _rule, *rows = (line for line in result.read_text().splitlines() if line.startswith("|"))
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in (heading, *rows)]


def _address(result: Path) -> str:
    return f"tests/compatibility/results/{result.name}"


def _table(heading: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (heading, ["---"] * len(heading), *rows))


if __name__ == "__main__":
    rewrite()
