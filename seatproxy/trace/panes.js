// What is told of one step: its call and log, its place in the source, the tree, and the app's output.

const baseName = (file) => file.split("/").at(-1);

function table(pairs) {
  return make(
    "dl",
    "",
    ...pairs.flatMap(([name, value]) => [make("dt", "", name), make("dd", "", value)]),
  );
}

function showCall(step, onSource) {
  const {
    kind,
    outcome,
    details: { actions, ...others },
  } = step;
  const plain = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const rowsOf = (object) => fieldsOf(object).map(([name, value]) => [name, plain(value)]);
  const sent = Array.isArray(actions) ? actions : [];
  const given = [
    ...(kind === "launch" ? [["command", step.summary]] : kind === "turn" ? [] : rowsOf(others)),
    ...(kind === "batch"
      ? sent.map((action) => [String(action?.type), brief(action)])
      : sent.flatMap(rowsOf)),
  ];
  const ends = step.calls.filter((_, at) => at === 0 || at === step.calls.length - 1);
  const lines = ends.flatMap(({ file, line, text }) => [
    make("span", "dim", `${baseName(file)}:${line}`),
    make("pre", "", text),
  ]);
  const isAnEpisodes = ["task", "turn", "ended"].includes(kind) || step.turn?.details.sent;
  const called = lines.length && !isAnEpisodes && Object.assign(make("div", "called", ...lines), { onclick: onSource });
  const log = (outcome?.log ?? []).map(([time, text]) => [`+${lasted(Math.max(0, time - step.time))}`, text]);
  const section = (title, pairs, id = "") =>
    pairs.length ? [make("h3", "", title), Object.assign(table(pairs), { id })] : [];
  const when = `at ${clock(step.time)}, ${outcome ? `took ${lasted(step.until - step.time)}` : "under way"}`;
  const link = withAttributes(make("a", "", step.title), { href: step.link, title: "A link to this step" });
  const turn = kind === "turn" ? step : step.turn;
  const code = turn?.details.sent;
  const parts = [
    make("h2", "", link, make("span", "dim", when)),
    ...(code ? [make("h3", "", `Sent in ${turn.title.toLowerCase()}`), make("pre", "sent", code)] : []),
    called,
    step.problem && make("pre", "error", step.problem),
    step.wasCaught && make("p", "dim", "The program caught this error."),
    ...section("New windows", (step.opened ?? []).map((title) => ["title", title])),
    ...section("Log", log, "log"),
    ...section("Arguments", given),
    ...section("Result", rowsOf(outcome?.result)),
  ];
  $("call").replaceChildren(...parts.filter(Boolean));
  $("call").scrollTop = 0;
}

/** A trace has only the lines that made a call, so a file is shown as those of all the steps. */
const sourceFiles = new Map();
for (const step of items) {
  for (const { file, line, text } of step.calls) {
    if (!sourceFiles.has(file)) sourceFiles.set(file, new Map());
    const lines = sourceFiles.get(file);
    if (!lines.has(line)) lines.set(line, { line, text, callers: [] });
    lines.get(line).callers.push(step);
  }
}

function showSource(step, onStep) {
  const around = step.calls.length > 1 ? 2 : 20;
  const parts = step.calls.flatMap((call) => {
    const lines = [...sourceFiles.get(call.file).values()].sort((one, other) => one.line - other.line);
    const at = lines.findIndex(({ line }) => line === call.line);
    const rows = lines.slice(Math.max(0, at - around), at + around + 1).map(({ line, text, callers }) => {
      const isCurrent = line === call.line;
      const code = make("pre", "", (isCurrent ? call.text : text) || "(the source could not be read)");
      const row = make(
        "div",
        `code${isCurrent ? " current" : ""}${step.problem ? " failed" : ""}`,
        make("span", "", `${line}`),
        code,
      );
      row.onclick = () => onStep(callers.find((each) => each.place > step.place) ?? callers[0]);
      return row;
    });
    return [make("h3", "", make("b", "", call.function), ` in ${call.file}`), ...rows];
  });
  const why =
    trace.run.version > 1 ? "The step did not come from a Python program." : "This trace's version has none.";
  $("source").replaceChildren(...(parts.length ? parts : [empty("No source", why)]));
  document.querySelector("#source .current")?.scrollIntoView({ block: "center" });
}

class TreePane {
  #view;
  #widgets = [];
  #tree;
  #pointer; // in the picture
  #target = null;
  #turn = 0;

  /** `onBounds` gets the bounds of the widget to mark in the picture, or nothing. */
  constructor(onBounds) {
    const why =
      trace.run.version > 1
        ? "The app described no widgets, or was never idle for long enough."
        : "This trace's version has none.";
    const mark = (widget) => onBounds(widget && inView(widget) ? widget.bounds : undefined);
    const listed = (widgets) => (widgets ? empty("No widget matches") : empty("No tree", why));
    this.#view = new TreeView($("tree"), { hover: mark, choose: mark, listed });
    this.onBounds = onBounds;
  }

  async show(step, afterwards) {
    const [tree, age] = step ? treeFor(step, afterwards) : [];
    const turn = ++this.#turn;
    const widgets =
      tree === this.#tree ? this.#widgets : hasFile(tree?.file) ? await readTree(tree).catch(() => []) : [];
    if (turn !== this.#turn) return;
    if (tree !== this.#tree) this.#view.unfoldAll();
    [this.#tree, this.#widgets] = [tree, widgets];
    $("tree-age").textContent = widgets.length ? age : "";
    this.#view.show(widgets.map((widget) => [widget.depth, widget.role ? widget : `… ${widget.name}`]));
    const [x, y] = step?.outcome?.points?.[0] ?? [];
    const pointed = tree?.time <= step?.time && !age.startsWith("Read") && this.#view.widgetAt({ x, y });
    this.#target = (tree?.owner === step ? widgets.find((widget) => widget.target) : pointed)?.ref ?? null;
    this.#view.markSelected(this.#target);
    this.reveal();
    if (this.#pointer) this.onBounds(this.hover(this.#pointer));
  }

  filter(text) {
    this.#view.search(text);
  }

  reveal() {
    this.#view.reveal(this.#target, { centred: true });
  }

  /** Returns the bounds of the widget at that point of the picture. */
  hover(point) {
    this.#pointer = point;
    const widget = point && this.#view.widgetAt(point);
    this.#view.markHovered(widget?.ref ?? null, { reveal: true });
    return widget?.bounds;
  }
}

/** All of the run's output, with what was printed from the chosen step until the next one marked. */
class OutputPane {
  #rows = new Rows($("output"), 20, (line) => this.#row(line));
  #shown = output;
  #from = 0;
  #to = Infinity;

  constructor(onStep) {
    this.onStep = onStep;
    this.filter("");
  }

  show(step) {
    [this.#from, this.#to] = [step.previous ? step.time : 0, step.next?.time ?? Infinity];
    this.#rows.redraw();
    this.reveal();
  }

  filter(text) {
    this.#shown = output.filter((line) => line.text.toLowerCase().includes(text));
    this.#rows.show(
      this.#shown,
      output.length ? empty("No line matches") : empty("No output", "The app printed nothing."),
    );
  }

  reveal() {
    const first = indexAt(this.#shown, this.#from) + 1;
    this.#rows.reveal(Math.min(first, this.#shown.length - 1), { centred: true });
  }

  #row({ time, stream, text }) {
    const state = time >= this.#to ? "later" : time >= this.#from ? "current" : "";
    const plain = text.replace(/\x1b\[[0-9;]*[A-Za-z]/g, ""); // a terminal's colours
    const row = make(
      "div",
      `row ${state}`,
      make("span", "at", clock(time)),
      make("span", stream, plain),
    );
    row.onclick = () => steps.length && getSelection().isCollapsed && this.onStep(stepAt(time));
    return withAttributes(row, { role: "listitem" });
  }
}
