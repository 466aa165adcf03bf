// The pane of widgets: the tree view, with its search field, its count and what it says when it is empty.

import { $, counted, empty } from "./elements.js";
import { TreeView } from "./tree-view.js";

export const on = { hover() {}, choose() {} };

let lastWithWidgets;
let whenEmpty; // what to say while the tree has no widgets

const view = new TreeView($("tree"), {
  hover: (widget) => on.hover(widget),
  choose: (widget) => on.choose(widget),
  listed(widgets, found) {
    const some = found === undefined ? "" : `${found.toLocaleString("en")} of `;
    const notFound = found === 0 && empty("Nothing found", "No widget has all of those words.");
    const notice = widgets ? notFound : whenEmpty;
    $("widget-count").textContent = widgets ? some + counted(widgets, "widget") : "";
    $("no-tree").replaceChildren(notice || "");
    $("no-tree").hidden = !notice;
    $("tree").hidden = Boolean(notice);
  },
});

export function show(lines) {
  const remarks = lines.map(([, content]) => content).filter((content) => typeof content === "string");
  if (remarks.length < lines.length) lastWithWidgets = lines;
  whenEmpty = empty("No widgets", remarks.map((text) => `${text[0].toUpperCase()}${text.slice(1)}.`).join(" "));
  view.show(lines);
}

export function showNothing(heading, sentence, className) {
  whenEmpty = empty(heading, sentence, className);
  view.show([]);
}

// For an app that has gone: its windows went a moment before it did.
export function showLast() {
  if (lastWithWidgets) show(lastWithWidgets);
  else showNothing("No widgets");
}

export const widgetAt = (point, layer) => view.widgetAt(point, layer);
export const markHovered = (ref, options) => view.markHovered(ref, options);

export function markMatches(refs, { reveal }) {
  view.markMatches(refs);
  if (!reveal) return;
  view.markSelected(refs.length === 1 ? refs[0] : null);
  view.reveal(refs[0]);
}

$("search").oninput = ({ target }) => view.search(target.value);
$("search").onkeydown = ({ key, shiftKey }) => {
  if (key === "Enter") view.chooseFound(shiftKey ? -1 : 1);
};
