// The trace's records, gathered into steps, pictures, trees and lines of output, each in order of time.

const trace = JSON.parse(find("#data").textContent);
const recordsOf = (kind) => trace.entries.filter((entry) => entry.record === kind);
const inOrder = (items) => items.sort((one, other) => one.time - other.time);
const [end] = recordsOf("end");
const [exit] = recordsOf("exit");
const began = trace.run.time;
const ended = trace.entries.reduce((latest, entry) => Math.max(latest, entry.time), began + 0.001);
const clock = (time) => `${(time - began).toFixed(2)} s`;

const UNSAID = { button: "left", count: 1, state: "press", dx: 0, dy: 0 };
const UNDER_WAY = "This step has no outcome: it was under way when the trace stopped.";

function fieldsOf(object) {
  const isSaid = ([name, value]) => name !== "type" && ![null, "", UNSAID[name]].includes(value);
  return Object.entries(object ?? {})
    .filter(isSaid)
    .filter(([name, value]) => name !== "secret" || value);
}

const spelt = (value) => (typeof value === "string" ? `“${value}”` : JSON.stringify(value));

/** "locator(role='dialog').locator(name='OK')" becomes "dialog › 'OK'". */
function shortLocator(spelling) {
  const link = /(?:^|\.)locator\((?:role='(\w+)'(?:, )?)?(?:name=)?(.*?)\)(?=\.\w+\(|$)/g;
  return spelling.replace(
    link,
    (_, role, rest, at) => (at ? " › " : "") + [role, rest].filter(Boolean).join(" "),
  );
}

function brief(object) {
  const { x, y, to_x, to_y, locator, target, key, text, secret, primary, expected, ...rest } = object ?? {};
  const words = [
    typeof locator === "string" && shortLocator(locator),
    typeof target === "string" && `to ${shortLocator(target)}`,
    key,
    x != null && `(${x}, ${y})`,
    to_x != null && `to (${to_x}, ${to_y})`,
    ...fieldsOf(rest).map(([name, value]) => (name === "to" ? `to ${value}` : `${name}=${spelt(value)}`)),
    ...[text, expected].map((each) => each != null && spelt(each)),
  ];
  return words.filter(Boolean).join(" ");
}

/** The method that was called. A trace has the kind of request, which several of them may share. */
function nameOf({ kind, details: { actions, checked, expanded } }) {
  const state = actions?.[0]?.state;
  const isHalf = state === "down" || state === "up";
  if (kind === "key") return isHalf ? `key_${state}` : "press_key";
  if (kind === "button" && isHalf) return `mouse_${state}`;
  if (kind === "set_checked") return checked ? "check" : "uncheck";
  if (kind === "set_expanded") return expanded ? "expand" : "collapse";
  return kind === "text" ? "type_text" : kind;
}

function summarise({ kind, details: { actions, checked, expanded, ...others }, outcome }) {
  if (kind === "launch") return trace.run.command.join(" ");
  if (["menu", "tray_menu"].includes(kind) && Array.isArray(others.path)) return others.path.join(" › ");
  if (kind === "test" || kind === "assert_screenshot") return String(others.name ?? "");
  if (!Array.isArray(actions))
    return brief({ ...others, text: outcome?.result?.text, expected: outcome?.result?.expected });
  return actions
    .slice(0, 20)
    .map((action) => (kind === "batch" ? `${action?.type} ${brief(action)}` : brief({ ...action, state: null })))
    .join(", ");
}

function gatherSteps() {
  const outcomes = new Map(recordsOf("outcome").map((outcome) => [outcome.id, outcome]));
  const found = inOrder(recordsOf("step")).map((step) => ({ ...step, outcome: outcomes.get(step.id) }));
  if (end?.error)
    found.push({ kind: "launch", time: found.length ? end.time : began, details: {}, outcome: end });
  return found.map((step, index) => {
    const { outcome } = step;
    const problem = outcome?.error && `${outcome.error.type}: ${outcome.error.message}`;
    return Object.assign(step, {
      index,
      name: nameOf(step),
      until: outcome?.time ?? ended,
      problem: outcome || trace.running ? problem : UNDER_WAY,
      summary: summarise(step).slice(0, 300),
      calls: outcome?.calls ?? step.calls ?? [],
    });
  });
}

const steps = gatherSteps();
const stepsById = new Map(steps.map((step) => [step.id, step]));
const stepAt = (time) => steps[Math.max(0, indexAt(steps, time))];
const failures = steps.filter((step) => step.problem);
const trees = inOrder(recordsOf("tree")).map((tree) => ({ ...tree, owner: stepsById.get(tree.step) }));
for (const tree of trees) if (tree.owner) tree.owner.tree = tree;

const film = inOrder([
  ...recordsOf("frame"),
  // Version 1 has no frame records.
  ...(trace.run.version > 1 ? [] : steps).flatMap(({ time, until, before, outcome }) => [
    { time, view: before },
    { time: until, view: outcome?.after },
  ]),
  ...(exit ? [{ time: exit.time }] : []),
]);

// A step that begins before the last one's repaint waits for it, and then starts from that picture.
const shownAt = new Map(recordsOf("frame").map(({ time, view }) => [view.frame, time]));
for (const step of steps) {
  const left = steps[step.index - 1]?.outcome?.after;
  const time = shownAt.get(left?.frame);
  step.action = step.outcome?.action ?? step.before;
  if (step.before && step.time < time && time < step.until) step.before = left;
}

const notices = recordsOf("notice").map(({ time, kind, text, body, actions = [] }) => ({
  time,
  stream: "notice",
  text: [`${kind}: ${text}`, body && `— ${body}`, ...actions.map((action) => `[${action}]`)]
    .filter(Boolean)
    .join(" ")
    .replace(/\s+/g, " "),
}));

const output = inOrder([...recordsOf("output"), ...notices]).flatMap(({ time, stream, text, skipped }) => [
  ...(skipped ? [{ time, stream: "dim", text: `(${count(skipped, "byte")} left out)` }] : []),
  ...(text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : []).map((line) => ({ time, stream, text: line })),
]);

/** A test that only passed a step's error on is no failure of its own. */
const causes = failures.filter(
  (step, at) => step.kind !== "test" || step.problem !== failures[at - 1]?.problem,
);

/** What a search looks through: all that the step says, and what the app printed before the next began. */
function searchText(step) {
  const { outcome, index } = step;
  const printed = output.slice(
    indexAt(output, step.time) + 1,
    indexAt(output, steps[index + 1]?.time ?? ended) + 1,
  );
  return (step.searchText ??= [
    ...[step.name, step.summary, step.problem, step.before?.title, outcome?.after?.title],
    ...[step.details, outcome?.result].map((each) => JSON.stringify(Object.values(each ?? {}))),
    ...step.calls.slice(0, 1).map((call) => `${call.file.split("/").at(-1)}:${call.line} ${call.text}`),
    ...(outcome?.log ?? []).map(([, text]) => text),
    ...printed.map((line) => line.text),
  ]
    .join("\n")
    .toLowerCase());
}

// The run's files follow this script, and in a large page they are still loading when it starts.
const blocks = [];
const hasFile = (name) => Object.hasOwn(trace.files, name ?? "");

/** As a string with a character for each byte. */
async function readFile(name) {
  const pieces = trace.files[name].map((number) => trace.pieces[number]);
  const isWhole = ([block]) => document.readyState !== "loading" || find(`#block-${block + 1}`);
  while (!pieces.every(isWhole)) await new Promise((resolve) => setTimeout(resolve, 20));
  const textOf = (block) => (blocks[block] ??= document.getElementById(`block-${block}`).textContent);
  return pieces.map(([block, from, to]) => atob(textOf(block).slice(from, to))).join("");
}

async function readTree(tree) {
  const bytes = Uint8Array.from(await readFile(tree.file), (character) => character.charCodeAt(0));
  const widgets = await new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")),
  ).json();
  return widgets.map((widget, index) => ({ ...widget, isParent: widgets[index + 1]?.depth > widget.depth }));
}
