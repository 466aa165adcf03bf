// What the trace page and the inspector are both built from.
// A string always becomes a text node, so what an app says stays text.

export const $ = (id) => document.getElementById(id);

export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

// Children that are empty, such as `false` or `undefined`, are left out.
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

export function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

export const empty = (heading, sentence = "", className = "") =>
  make("div", `empty ${className}`, make("strong", "", heading), make("span", "", sentence));

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const inView = ({ bounds: [, , width, height] }) => width > 0 && height > 0;

export const holds = ([left, top, width, height], { x, y }) =>
  x >= left && x < left + width && y >= top && y < top + height;

// The parts of a widget's line, each as its class and its text.
export function wording(widget) {
  const parts = [
    ["role", widget.role],
    ["name", widget.name && JSON.stringify(widget.name)],
    ["value", widget.value && `value=${JSON.stringify(widget.value)}`],
    ["state", !widget.name && widget.description && JSON.stringify(widget.description)],
    ["state", [...widget.states, ...(inView(widget) ? [] : ["offscreen"])].join(" ")],
  ];
  return parts.filter(([, text]) => text);
}

// With the lower-case words in `sought` marked.
export const line = (widget, sought = []) =>
  wording(widget).map(([className, text]) => make("span", className, ...marked(text, sought)));

function marked(text, sought) {
  if (!sought.length) return [text];
  const pattern = new RegExp(`(${sought.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})`, "i");
  return text.split(pattern).map((part, index) => (index % 2 ? make("mark", "", part) : part));
}

export function copyOnClick(button, text) {
  const label = button.textContent;
  button.onclick = async () => {
    await navigator.clipboard.writeText(text());
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = label), 1200);
  };
}

/** A list of any length, of which only the rows in view exist. */
export class Rows {
  #items = [];
  #drawn = "";
  #rows = make("div", "rows");
  #sheet = make("div", "sheet", this.#rows);

  constructor(scroller, height, draw) {
    Object.assign(this, { scroller, height, draw });
    scroller.addEventListener("scroll", () => this.#update(), { passive: true });
    new ResizeObserver(() => this.#update()).observe(scroller);
  }

  show(items, whenEmpty) {
    this.#items = items;
    this.#sheet.style.height = `${items.length * this.height}px`;
    const content = items.length ? this.#sheet : whenEmpty;
    if (content.parentNode !== this.scroller) this.scroller.replaceChildren(content);
    this.redraw();
  }

  redraw() {
    this.#drawn = "";
    this.#update();
  }

  get elements() {
    return this.#rows.children;
  }

  reveal(index, { centred = false } = {}) {
    const { scrollTop, clientHeight } = this.scroller;
    const [top, bottom] = [index * this.height, (index + 1) * this.height];
    if (index < 0 || (top >= scrollTop && bottom <= scrollTop + clientHeight)) return;
    this.scroller.scrollTop = centred ? top - clientHeight / 2 : clamp(scrollTop, bottom - clientHeight, top);
    this.#update();
  }

  #update() {
    const SPARE = 16; // rows on either side, which also come and go that many at a time
    const first = Math.max(0, Math.floor(this.scroller.scrollTop / this.height / SPARE) - 1) * SPARE;
    const end = first + Math.ceil(this.scroller.clientHeight / this.height) + 3 * SPARE;
    if (this.#drawn === `${first} ${end}`) return;
    this.#drawn = `${first} ${end}`;
    this.#rows.style.top = `${first * this.height}px`;
    this.#rows.replaceChildren(...this.#items.slice(first, end).map(this.draw));
  }
}
