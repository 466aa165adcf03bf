// The trace's records, gathered into steps, pictures, trees and lines of output, each in order of time.

function lasted(seconds) {
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 120) return `${seconds.toFixed(1)} s`;
  return `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
}

/** The index of the last item, of a list in order of time, that is no later than `time`. -1 if none is. */
function indexAt(items, time) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle].time <= time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

const trace = JSON.parse($("data").textContent);
const recordsOf = (kind) => trace.entries.filter((entry) => entry.record === kind);
const inOrder = (items) => items.sort((one, other) => one.time - other.time);
const [end] = recordsOf("end");
const [exit] = recordsOf("exit");
const began = trace.run.time;
const ended = trace.entries.reduce((latest, entry) => Math.max(latest, entry.time), began + 0.001);
const clock = (time) => `${(time - began).toFixed(2)} s`;

const UNSAID = { button: "left", count: 1, state: "press", dx: 0, dy: 0 };
const UNPROVEN = "(not recorded: it might be a password)";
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
    text === UNPROVEN ? text : text != null && spelt(text),
    expected != null && spelt(expected),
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
  if (kind === "poll") return "expect.poll";
  return kind === "text" ? "type_text" : kind;
}

function summarise({ kind, details: { actions, checked, expanded, ...others }, outcome }) {
  if (kind === "launch") return trace.run.command.join(" ");
  if (["menu", "tray_menu"].includes(kind) && Array.isArray(others.path)) return others.path.join(" › ");
  if (kind === "task") return String(others.instruction);
  if (kind === "turn") return String(others.sent) || "(no action)";
  if (kind === "poll") return `${others.function}() to ${others.to}`;
  if (kind === "raised" || kind === "test") {
    const phase = ["setup", "teardown"].includes(others.phase) ? ` in ${others.phase}` : "";
    return `${outcome?.error?.type}${phase}`;
  }
  if (kind === "assert_screenshot") return String(others.name ?? "");
  if (!Array.isArray(actions))
    return brief({ ...others, text: outcome?.result?.text, expected: outcome?.result?.expected });
  return actions
    .slice(0, 20)
    .map((action) => (kind === "batch" ? `${action?.type} ${brief(action)}` : brief({ ...action, state: null })))
    .join(", ");
}

/** Text that is left out only for want of evidence has the same mask in the file as a secret. */
function withTrueMask(action) {
  return action?.text === "[secret]" && action.secret === false ? { ...action, text: UNPROVEN } : action;
}

/** Returns the rows of the list: the steps, and the agent's turns, each before the steps that it took. */
function gatherItems() {
  const outcomes = new Map(recordsOf("outcome").map((outcome) => [outcome.id, outcome]));
  const found = inOrder(recordsOf("step")).map((step) => ({ ...step, outcome: outcomes.get(step.id) }));
  if (end?.error)
    found.push({ kind: "launch", time: found.length ? end.time : began, details: {}, outcome: end });
  return found.map((step, place) => {
    const { outcome, details } = step;
    if (Array.isArray(details.actions)) details.actions = details.actions.map(withTrueMask);
    const problem = outcome?.error && `${outcome.error.type}: ${outcome.error.message}`;
    return Object.assign(step, {
      place,
      name: nameOf(step),
      until: outcome?.time ?? ended,
      problem: outcome || trace.running ? problem : UNDER_WAY,
      summary: summarise(step).slice(0, 300),
      calls: outcome?.calls ?? step.calls ?? [],
    });
  });
}

const items = gatherItems();
const steps = items.filter((item) => item.kind !== "turn");
const turns = items.filter((item) => item.kind === "turn");
const task = steps.find((step) => step.kind === "task");
const ending = steps.findLast((step) => step.kind === "ended");
const stepsById = new Map(items.map((item) => [item.id, item]));
const stepAt = (time) => steps[Math.max(0, indexAt(steps, time))];
const failures = items.filter((item) => item.problem);

for (const [index, step] of steps.entries()) {
  const [number, turn] = [index + 1, turns[indexAt(turns, step.time)]];
  Object.assign(step, { number, title: `${number}. ${step.name}`, link: `#step-${number}` });
  Object.assign(step, { previous: steps[index - 1], next: steps[index + 1] });
  if (step.time <= turn?.until) step.turn = turn;
}
for (const [index, turn] of turns.entries()) {
  const [first, last] = [indexAt(steps, turn.time) + 1, indexAt(steps, turn.until)];
  const title = `Turn ${index + 1}`;
  Object.assign(turn, { name: title, title, link: `#turn-${index + 1}` });
  Object.assign(turn, { previous: steps[first - 1], next: steps[last + 1] });
  // It starts from what the agent saw, with each place that the agent then aimed at.
  turn.before = turn.action = (turns[index - 1] ?? task)?.outcome?.after;
  const points = steps.slice(first, last + 1).flatMap((step) => step.outcome?.points ?? []);
  if (turn.outcome && points.length) turn.outcome.points = points;
}
// What comes between the last turn and a scored ending is the environment's doing, such as a scorer's Save.
if (typeof ending?.details.reward === "number" && ending.details.by !== "timeout") {
  const scoring = steps.filter((step) => step.time > turns.at(-1)?.until && step !== ending);
  for (const step of scoring) step.summary = `(while scoring) ${step.summary}`;
}

const windows = inOrder(recordsOf("window"));
for (const { time, title } of steps.length ? windows : []) (stepAt(time).opened ??= []).push(title);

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
  const left = step.previous?.outcome?.after;
  const time = shownAt.get(left?.frame);
  step.action = step.outcome?.action ?? step.before;
  if (step.before && step.time < time && time < step.until) step.before = left;
  // A test may fail after it has stopped its app.
  step.isAfterTheEnd = step.time > end?.time && !step.outcome?.after;
  if (step.isAfterTheEnd && step.outcome) step.before = step.outcome.after = film.at(-1)?.view;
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
  ...(skipped ? [{ time, stream: "dim", text: `(${counted(skipped, "byte")} left out)` }] : []),
  ...(text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : []).map((line) => ({ time, stream, text: line })),
]);

/** Returns the step at which an error began. A `with` block or a test may only have passed it on. */
function causeOf(step) {
  const earlier = failures[failures.indexOf(step) - 1];
  if (!earlier || !["test", "raised"].includes(step.kind)) return step;
  const place = ({ calls: [call] }) => `${call?.file}:${call?.line}`;
  // Once the seat has stopped, less is known of the secrets, and more of a message is left out.
  const origin = (each) => `${each.outcome?.error?.type} ${place(each)}`;
  const isSame = step.problem === earlier.problem || (earlier.kind === "raised" && origin(step) === origin(earlier));
  // The seat only knows that the call was given up, and the program knows why.
  const wasInterrupted = step.outcome?.error?.type === "KeyboardInterrupt" && place(step) === place(earlier);
  return isSame || wasInterrupted ? causeOf(earlier) : step;
}

// Before version 3, only a test that failed is in its trace.
const failedTests = failures.filter((step) => step.kind === "test");
const test =
  recordsOf("test").at(-1) ?? (failedTests[0] && { name: failedTests[0].details.name, outcome: "failed" });

/** The errors that nothing caught, the test's own before its teardown's. */
const fatal = failedTests.length
  ? failedTests
  : failures.filter((step) => step.outcome?.error && ["raised", "run", "agent", "launch"].includes(step.kind));
const fatalCauses = new Set(test?.outcome === "passed" ? [] : fatal.map(causeOf));
if (test?.outcome === "passed" || fatal.length)
  for (const step of task ? [] : failures) step.wasCaught = !fatalCauses.has(causeOf(step));

/** The step that the page opens at, unless its address names one. */
function mostTelling() {
  const [cause] = fatalCauses;
  return ending ?? cause ?? failures.findLast((step) => !step.wasCaught) ?? (task ? items.at(-1) : items[0]);
}

/** The tree that tells most of the time before a step, or after it, and how far it can be trusted. */
function treeFor(step, afterwards, orStale = true) {
  const { previous, next } = step;
  const earlier = trees[indexAt(trees, step.time)];
  const later = trees[indexAt(trees, step.until) + 1];
  const choices = [
    step.tree && [step.tree, "As this step found it"],
    earlier && earlier.time >= (previous?.until ?? 0) && [earlier, "As it was before this step"],
    later &&
      (later.time < (next?.time ?? Infinity) || later.owner === next) && [later, "As this step left it"],
  ];
  const other = earlier ?? later;
  const stale = other && [
    other,
    `Read at step ${stepAt(other.time).number}. It may have been different here`,
  ];
  return (afterwards && choices[2]) || choices.find(Boolean) || (orStale && stale) || [];
}

/** What a search looks through: all that the step says, and what the app showed and printed meanwhile. */
function searchText(step) {
  const { outcome } = step;
  const printed = output.slice(indexAt(output, step.time) + 1, indexAt(output, step.next?.time ?? ended) + 1);
  return [
    ...[step.name, step.summary, step.problem, step.before?.title, outcome?.after?.title],
    ...(step.opened ?? []),
    ...[step.details, outcome?.result].map((each) => JSON.stringify(Object.values(each ?? {}))),
    ...step.calls.slice(0, 1).map((call) => `${call.file.split("/").at(-1)}:${call.line} ${call.text}`),
    ...(outcome?.log ?? []).map(([, text]) => text),
    ...printed.map((line) => line.text),
    ...[false, true].map((afterwards) => trace.treeWords[treeFor(step, afterwards, false)[0]?.file]),
  ]
    .join("\n")
    .toLowerCase();
}

// The run's files follow this script, and in a large page they are still loading when it starts.
const blocks = [];
const hasFile = (name) => Object.hasOwn(trace.files, name ?? "");

/** As a string with a character for each byte. */
async function readFile(name) {
  const pieces = trace.files[name].map((number) => trace.pieces[number]);
  const isWhole = ([block]) => document.readyState !== "loading" || $(`block-${block + 1}`);
  while (!pieces.every(isWhole)) await new Promise((resolve) => setTimeout(resolve, 20));
  const textOf = (block) => (blocks[block] ??= $(`block-${block}`).textContent);
  return pieces.map(([block, from, to]) => atob(textOf(block).slice(from, to))).join("");
}

/** Returns the widgets in the form that the tree view takes. */
async function readTree(tree) {
  const bytes = Uint8Array.from(await readFile(tree.file), (character) => character.charCodeAt(0));
  const widgets = await new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")),
  ).json();
  const whole = (widget, index) => ({ states: [], bounds: [0, 0, 0, 0], ...widget, ref: `w${index}` });
  return widgets.map(whole);
}
