"""Adds up the results against the targets. A suspect counts against seatproxy until labels.txt clears it."""

import collections
import json
from pathlib import Path

from .evidence import Verdict

_LAUNCH = "launch"
_ROWS = {
    "Apps": "{apps}",
    "Of those, showed a window": "{shown}",
    "Of those, had a tree": "{with_tree}",
    "Actions that succeeded": "{succeeded}",
    "Of those, confirmed by the pixels": "{confirmed}",
    "Of those, suspected and cleared by a label": "{cleared}",
    "**On the wrong widget, or wrongly verified**": "{wrong}",
    "**Words that passed for hidden**": "{hidden} of {words} ({hidden_share:.1%})",
    "**Actions on visible, named widgets that succeeded**": "{named_done} of {named} ({named_share:.1%})",
    "The same on nameless widgets": "{nameless_done} of {nameless}",
    "Refusals that were right, and are not counted": "{refused}",
    "**Apps killed by seatproxy**": "{killed}",
    "Findings of `audit()` in the first window": "{findings}",
}


def cleared():
    """Return the app and subject of each suspect that was looked at, and is not seatproxy's fault."""
    lines = Path(__file__).with_name("labels.txt").read_text().splitlines()
    return {tuple(line.split(" | ")[:2]) for line in lines if not line.startswith("#")}


def tally(name, result, labels):
    """Return the counts of one app, and a line for each suspect that has no label."""
    counts, suspects = collections.Counter(apps=1, words=result["words"]), []
    counts.update(shown="has_tree" in result, with_tree=result.get("has_tree", 0))
    counts.update(findings=sum(result["audit"].values()))

    def is_ours(subject, why, picture=""):
        if (name, subject) not in labels:
            suspects.append(f"{name} | {subject} | {why.splitlines()[0][:200]} {picture}")
        return (name, subject) not in labels

    for word in result["hidden"]:
        counts["hidden"] += is_ours(word["subject"], "passed for hidden", word["picture"])
    for action in result["actions"]:
        kind, verdict = "named" if action["named"] else "nameless", action["verdict"]
        suspect = action["subject"], f"{verdict}: {action['why']}", action.get("picture", "")
        if verdict == Verdict.FAILED:
            counts[kind if is_ours(*suspect) else "refused"] += 1
            continue
        counts.update([kind, f"{kind}_done", "succeeded"])
        counts["confirmed"] += verdict == Verdict.CONFIRMED
        if verdict == Verdict.SUSPECT:
            counts["wrong" if is_ours(*suspect) else "cleared"] += 1
    if end := result["end"]:
        last = result["actions"][-1]["subject"] if result["actions"] else _LAUNCH
        is_blamed = is_ours(f"end after {last}", f"{end['error']}: {end['message']}")
        counts["killed"] += is_blamed and end["error"] in ("AppExited", "SeatClosed")
    return counts, suspects


def render(programs, results):
    """Return the suspects, and a table with a column for each group."""
    totals, suspects, labels = collections.defaultdict(collections.Counter), [], cleared()
    for program in programs:
        if (path := results / program.name / "result.json").exists():
            counts, more = tally(program.name, json.loads(path.read_text()), labels)
            totals[program.group].update(counts)
            suspects += more
    for counts in totals.values():
        counts["hidden_share"] = counts["hidden"] / max(counts["words"], 1)
        counts["named_share"] = counts["named_done"] / max(counts["named"], 1)
    rows = [["", *totals], ["---"] * (len(totals) + 1)]
    rows += [[title, *map(form.format_map, totals.values())] for title, form in _ROWS.items()]
    return "\n".join([*suspects, "", *(f"| {' | '.join(row)} |" for row in rows)])
