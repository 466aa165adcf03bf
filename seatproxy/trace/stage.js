// The pictures of one step, with what was acted on marked in them.

const COMPARED = { Expected: "expected", Actual: "actual", Difference: "difference" };
const MOST_ZOOM = 6;
const ZOOM_MARGIN = 60; // pixels of the picture that stay in view around a difference

class Stage {
  #node = $("stage");
  #tabs = new Tabs(document.querySelector("#pictures [role=tablist]"), (name, byUser) => this.#choose(name, byUser));
  #liked; // the tab that the user chose last, which stays chosen from step to step
  #step;
  #view;
  #areas = []; // in which the picture on show differs from the other
  #isFullSize = false;
  #wantsDifference = false;
  #turn = 0;

  constructor(onChange, onPointer) {
    Object.assign(this, { onChange, onPointer });
    $("full-size").onclick = () => this.toggleSize();
    $("to-difference").onclick = () => this.toggleDifference();
    new ResizeObserver(() => this.#zoom()).observe(this.#node, { box: "border-box" });
  }

  get showsResult() {
    return !["Action", "Before", "Failure"].includes(this.#tabs.chosen);
  }

  show(step) {
    this.#step = step;
    const { screenshot = {}, points, target, failure, after, error } = step.outcome ?? {};
    const compared = Object.keys(COMPARED).filter((name) => screenshot[COMPARED[name]]);
    const own = [(points || target) && "Action", "Before", failure && "Failure", "After", "Difference"];
    const names = compared.length ? compared : own.filter(Boolean);
    const plain = points || target ? "Action" : after || !step.before ? "After" : "Before";
    const usual = compared.at(-1) ?? (failure ? "Failure" : plain);
    this.#wantsDifference = Boolean(error && screenshot.difference);
    this.#tabs.offer(names, names.includes(this.#liked) ? this.#liked : usual);
  }

  showNothing(headline, why) {
    this.#view = null;
    $("caption").textContent = "";
    this.#areas = [];
    this.#node.replaceChildren(empty(headline, why));
    this.#zoom();
  }

  move(by) {
    this.#tabs.move(by);
  }

  toggleSize() {
    this.#isFullSize = !this.#node.classList.contains("zoomed");
    this.#wantsDifference = false;
    this.#zoom();
  }

  toggleDifference() {
    this.#wantsDifference = !this.#wantsDifference;
    this.#zoom();
  }

  /** Sizes the picture: to fit, at full size, or so that its differences fill the pane. */
  #zoom() {
    const node = this.#node;
    const area = this.#wantsDifference && this.#areas.length > 0 && this.#areas.reduce(union);
    const [x, y, width, height] = area || [];
    const room = Math.min(node.offsetWidth / (width + 2 * ZOOM_MARGIN), node.offsetHeight / (height + 2 * ZOOM_MARGIN));
    const scale = area ? Math.min(room > 1 ? Math.floor(room) : room, MOST_ZOOM) : 1;
    node.style.setProperty("--zoom", scale);
    node.classList.toggle("zoomed", Boolean(area) || this.#isFullSize);
    node.classList.toggle("enlarged", scale > 1);
    $("full-size").ariaPressed = this.#isFullSize && !area;
    Object.assign($("to-difference"), { hidden: !this.#areas.length, ariaPressed: Boolean(area) });
    const picture = node.querySelector(".picture");
    if (!area || !picture) return;
    const [inner, outer] = [picture, node].map((each) => each.getBoundingClientRect());
    node.scrollBy(
      inner.x + (x + width / 2) * scale - outer.x - node.clientWidth / 2,
      inner.y + (y + height / 2) * scale - outer.y - node.clientHeight / 2,
    );
  }

  /** Of a widget of the tree, or of none. */
  highlight(bounds) {
    this.#node.querySelector(".box.hovered")?.remove();
    if (bounds && this.#view)
      this.#node.querySelector(".picture")?.append(box("hovered", this.#view, bounds));
  }

  async #choose(name, byUser) {
    if (byUser) this.#liked = name;
    const turn = ++this.#turn;
    this.onChange();
    const { before, action, outcome = {} } = this.#step;
    const own = outcome.screenshot?.[COMPARED[name]];
    const single = { Action: [action], Before: [before], Failure: [outcome.failure], After: [outcome.after] };
    const views = own ? [own] : single[name];
    const wanted = views ?? [outcome.after, before];
    if (!wanted.every((view) => hasFile(view?.frame))) return this.#explainAbsence(wanted);
    const slow = setTimeout(
      () => turn === this.#turn && this.#node.replaceChildren(make("div", "empty loading")),
      200,
    );
    const images = await Promise.all(wanted.map((view) => decoded(view, name))).catch(() => null);
    const compared = own && outcome.screenshot.difference;
    if (compared) compared.areas ??= await decoded(compared, "").then(pixelsOf).then(redAreas).catch(() => []);
    clearTimeout(slow);
    if (turn !== this.#turn) return;
    if (!images) return this.showNothing("No picture", "Its file is damaged.");
    const [view] = wanted;
    const { image, areas = [], says } = views ? { image: images[0], areas: compared?.areas } : difference(...images);
    const outlines = areas.map((area) => box("changed", view, area));
    const picture = make("div", "picture", image, ...outlines, ...(name === "Action" ? marks(view, outcome) : []));
    picture.style.setProperty("--width", view.width);
    picture.style.setProperty("--height", view.height);
    picture.onclick = () => this.toggleSize();
    picture.onpointerleave = () => this.onPointer();
    picture.onpointermove = ({ clientX, clientY }) => {
      const { left, top, width } = picture.getBoundingClientRect();
      const [x, y] = [clientX - left, clientY - top].map((each) => (each * view.width) / width);
      if (!own) this.onPointer({ x, y });
    };
    this.#view = own ? null : view;
    this.#areas = areas;
    this.#node.replaceChildren(picture);
    this.#zoom();
    const late = this.#step.isAfterTheEnd && !own && "The last picture before the app was stopped";
    $("caption").textContent = [late, says ?? view.title, `${view.width}×${view.height}`]
      .filter(Boolean)
      .join(" · ");
  }

  #explainAbsence(views) {
    const step = this.#step;
    if (views.every(Boolean)) return this.showNothing("No picture", "Its file is not in the trace's folder.");
    if (!step.outcome && step.before) return this.showNothing("No picture", "The step had not ended.");
    const hasExited = exit && exit.time <= (step.next?.time ?? ended);
    if (hasExited && !step.outcome?.after)
      return this.showNothing("The app has exited", exit.cause.message.split("\n")[0]);
    this.showNothing("No picture", "The app showed no window.");
  }
}

async function decoded(view, alt) {
  const image = Object.assign(new Image(), { src: await pictureAddress(view), alt });
  await image.decode();
  return image;
}

function placed(node, view, sides) {
  for (const [side, value] of Object.entries(sides)) {
    node.style[side] = `${(100 * value) / (side === "left" || side === "width" ? view.width : view.height)}%`;
  }
  return node;
}

const box = (kind, view, [left, top, width, height]) =>
  placed(make("div", `box ${kind}`), view, { left, top, width, height });

function marks(view, { target, points = [] }) {
  const shape = (tag, attributes) =>
    withAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
  const dot = (kind, left, top) => placed(make("div", kind), view, { left, top });
  const lines = shape("svg", { viewBox: `0 0 ${view.width} ${view.height}` });
  const dots = points.flatMap(([x1, y1, x2, y2], index) => {
    if (x2 === undefined) return [dot("point", x1, y1)];
    lines.append(shape("line", { x1, y1, x2, y2 }));
    const [earlier, later] = [points[index - 1], points[index + 1]];
    const [starts, ends] = [earlier?.[2] !== x1 || earlier[3] !== y1, later?.[0] !== x2 || later[1] !== y2];
    return [starts && dot("point", x1, y1), ends && dot("point end", x2, y2)];
  });
  return [target && box("target", view, target), lines, ...dots];
}
