// A tree of widgets that can be searched, folded and walked by keys. Both pages show one.

import { Rows, holds, line, make, withAttributes, wording } from "./elements.js";

const OVERLAYS = ["dialog", "alert", "menu"];

function lineage(row) {
  const found = [];
  for (; row; row = row.parent) found.push(row);
  return found;
}

/** A widget is known by its `ref`, so it stays folded or chosen when a newer tree is shown. */
export class TreeView {
  #rows = []; // each has a depth and a parent, and a widget or a remark
  #shown = []; // those that neither the search nor a folded ancestor hides
  #sought = [];
  #hovered = null;
  #selected = null;
  #matching = new Set();
  #folded = new Set();
  #list;
  #on;

  /** `on.listed` gets the numbers of widgets and of those that the search found. It may return a notice to
   * show if there is no row. */
  constructor(scroller, on) {
    this.#on = on;
    this.#list = new Rows(scroller, 22, (row) => this.#elementOf(row));
    const rowOf = (event) => event.target.closest(".row")?.row;
    scroller.onpointermove = (event) => on.hover(rowOf(event)?.widget);
    scroller.onpointerleave = () => on.hover();
    // Not on click: a live tree may replace the row between the press and the release.
    scroller.onpointerdown = (event) => {
      if (event.button !== 0) return;
      if (event.target.matches(".twisty[aria-expanded]")) this.#toggle(rowOf(event));
      else this.#choose(rowOf(event));
    };
    scroller.onpointerup = () => scroller.focus();
    scroller.onkeydown = (event) => this.#walk(event);
  }

  /** Each line is a depth, and a widget or the text of a remark. */
  show(lines) {
    const ancestors = [];
    this.#rows = lines.map(([depth, content]) => {
      const row = typeof content === "string" ? { remark: content } : { widget: content, ref: content.ref };
      Object.assign(row, { depth, parent: ancestors[depth - 1] });
      if (row.parent) row.parent.hasChildren = true;
      return (ancestors[depth] = row);
    });
    this.#filter();
  }

  /** Shows only the widgets that have all of the words, with their ancestors. */
  search(text) {
    this.#sought = text.toLowerCase().split(/\s+/).filter(Boolean);
    this.#list.scroller.scrollTop = 0;
    this.#filter();
    if (!this.#sought.length) this.reveal(this.#selected);
  }

  /** Chooses the next widget that the search found, or with -1 the previous one. */
  chooseFound(by) {
    const found = this.#sought.length ? this.#shown.filter((row) => this.#isSought(row)) : [];
    const index = found.findIndex(({ ref }) => ref === this.#selected);
    this.#choose(found.at(by < 0 ? Math.max(index, 0) - 1 : (index + 1) % found.length));
  }

  /** Returns the innermost widget at a point. `layer` is a window or popup, if the widgets name theirs. */
  widgetAt(point, layer) {
    const under = this.#rows.filter(({ widget }) => widget && widget.layer === layer && holds(widget.bounds, point));
    const overlay = under.findLast(({ widget }) => OVERLAYS.includes(widget.role));
    const area = ({ widget: { bounds } }) => bounds[2] * bounds[3];
    const reachable = under.filter((row) => !overlay || lineage(row).includes(overlay));
    return reachable.reduce((best, row) => (area(row) <= area(best) ? row : best), reachable[0])?.widget;
  }

  markHovered(ref, { reveal = false } = {}) {
    if (ref === this.#hovered) return;
    this.#hovered = ref;
    if (reveal) this.reveal(ref);
    this.#restyle();
  }

  markSelected(ref) {
    this.#selected = ref;
    this.#restyle();
  }

  markMatches(refs) {
    this.#matching = new Set(refs);
    this.#restyle();
  }

  /** Unfolds a widget's ancestors, and scrolls to it. */
  reveal(ref, options) {
    const row = ref && this.#rows.find((each) => each.ref === ref);
    if (!row) return;
    if (lineage(row.parent).filter((each) => this.#folded.delete(each.ref)).length) this.#filter();
    this.#list.reveal(this.#shown.indexOf(row), options);
  }

  unfoldAll() {
    this.#folded.clear();
  }

  #filter() {
    const widgets = this.#rows.filter((row) => row.widget);
    const found = this.#sought.length ? widgets.filter((row) => this.#isSought(row)) : null;
    const kept = found && new Set(found.flatMap(lineage));
    const isUnfolded = (row) => !lineage(row.parent).some(({ ref }) => this.#folded.has(ref));
    this.#shown = this.#rows.filter((row) => (kept ? kept.has(row) : isUnfolded(row)));
    this.#list.show(this.#shown, this.#on.listed(widgets.length, found?.length) ?? make("div"));
  }

  #isSought(row) {
    if (!row.widget) return false;
    row.words ??= wording(row.widget).map(([, text]) => text).join(" ").toLowerCase();
    return this.#sought.every((word) => word === row.ref || row.words.includes(word));
  }

  #elementOf(row) {
    const twisty = make("span", "twisty");
    const content = row.widget ? line(row.widget, this.#sought) : [make("span", "state", row.remark)];
    const element = make("div", row.widget ? "row node" : "row node remark", twisty, ...content);
    element.style.setProperty("--depth", row.depth);
    withAttributes(element, { role: "treeitem", "aria-level": row.depth + 1 });
    if (row.hasChildren && !this.#sought.length) {
      for (const each of [element, twisty]) each.setAttribute("aria-expanded", !this.#folded.has(row.ref));
    }
    this.#style(Object.assign(element, { row }, row.ref && { id: `widget-${row.ref}` }));
    return element;
  }

  #style(element) {
    const { ref } = element.row;
    if (!ref) return;
    element.classList.toggle("hovered", ref === this.#hovered);
    element.classList.toggle("match", this.#matching.has(ref) && ref !== this.#hovered);
    element.setAttribute("aria-selected", ref === this.#selected);
  }

  /** No row is replaced, as the pointer may be on its way to one. */
  #restyle() {
    for (const element of this.#list.elements) this.#style(element);
    this.#list.scroller.setAttribute("aria-activedescendant", this.#selected ? `widget-${this.#selected}` : "");
  }

  #toggle({ ref }) {
    if (!this.#folded.delete(ref)) this.#folded.add(ref);
    this.#filter();
  }

  #choose(row) {
    if (!row?.widget) return;
    this.reveal(row.ref);
    this.markSelected(row.ref);
    this.#on.choose(row.widget);
  }

  #walk(event) {
    const widgets = this.#shown.filter((row) => row.widget);
    const index = widgets.findIndex(({ ref }) => ref === this.#selected);
    const row = widgets[index];
    const folds = row?.hasChildren && !this.#sought.length;
    const isFolded = this.#folded.has(row?.ref);
    const move = {
      ArrowDown: () => this.#choose(widgets[index + 1]),
      ArrowUp: () => this.#choose(widgets[index - 1]),
      Home: () => this.#choose(widgets[0]),
      End: () => this.#choose(widgets.at(-1)),
      ArrowLeft: () => (folds && !isFolded ? this.#toggle(row) : this.#choose(row?.parent)),
      ArrowRight: () => folds && (isFolded ? this.#toggle(row) : this.#choose(widgets[index + 1])),
    }[event.key];
    if (!move) return;
    event.preventDefault();
    move();
  }
}
