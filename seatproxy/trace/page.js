// Joins the panes: the list of steps chooses what the others show.

let current;
let listed = items;
let addressTimer;

const list = new Rows($("steps"), 26, stepRow);
const timeline = new Timeline(select);
const treePane = new TreePane((bounds) => stage.highlight(bounds));
const outputPane = new OutputPane(select);
const stage = new Stage(showTree, (point) => stage.highlight(treePane.hover(point)));
const aboutTabs = new Tabs(document.querySelector("#about [role=tablist]"), showAbout);
const appTabs = new Tabs(document.querySelector("#app [role=tablist]"), showApp);

function stepRow(step) {
  const looks = { turn: step.kind === "turn", "in-turn": step.turn, failed: step.problem, caught: step.wasCaught };
  const row = make(
    "div",
    ["row", ...Object.keys(looks).filter((name) => looks[name])].join(" "),
    step.number && make("span", "number", `${step.number}`),
    make("b", "", step.name),
    withAttributes(make("span", "dim clip grow", step.summary), { title: step.summary }),
    make("span", "took", step.outcome ? lasted(step.until - step.time) : "…"),
  );
  row.onclick = () => select(step);
  return withAttributes(row, { id: `row-${step.place}`, role: "option", "aria-selected": step === current });
}

const linked = () => items.find((item) => item.link === location.hash);

function select(step) {
  if (!step) return;
  const [from, to] = [current, step].map((each) => listed.indexOf(each));
  // Not at once, since a browser refuses to change the address as fast as a key repeats.
  clearTimeout(addressTimer);
  if (current) addressTimer = setTimeout(() => history.replaceState(null, "", step.link), 100);
  current = step;
  list.redraw();
  list.reveal(to, { centred: from < 0 || Math.abs(to - from) > 1 });
  $("steps").setAttribute("aria-activedescendant", `row-${step.place}`);
  timeline.show(step);
  stage.show(step);
  outputPane.show(step);
  showAbout(aboutTabs.chosen);
}

function showTree() {
  treePane.show(current, stage.showsResult).then(() => showTreeAge());
}

function showTreeAge() {
  $("tree-age").hidden = appTabs.chosen !== "Tree" || !$("tree-age").textContent;
}

function showAbout(name) {
  $("call").hidden = name !== "Call";
  $("source").hidden = name !== "Source";
  if (current && name === "Call") showCall(current, () => aboutTabs.choose("Source"));
  if (current && name === "Source") showSource(current, select);
}

function showApp(name) {
  $("tree").hidden = name !== "Tree";
  $("output").hidden = name !== "Output";
  showTreeAge();
  const pane = name === "Tree" ? treePane : outputPane;
  pane.filter($("filter").value.toLowerCase());
  pane.reveal();
}

function search() {
  const words = $("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const among = $("only-failed").ariaPressed === "true" ? failures : items;
  const numbered = among.find((step) => words.join(" ").replace(/^(#|step )/, "") === `${step.number}`);
  listed = among.filter(
    (step) => step === numbered || words.every((word) => (step.searchText ??= searchText(step)).includes(word)),
  );
  list.show(listed, empty(items.length ? "No step matches" : "No steps"));
  if (!numbered && listed.includes(current)) list.reveal(listed.indexOf(current), { centred: true });
  else select(numbered ?? listed[0]);
}

function move(by) {
  if (!current) return;
  const at = listed.findIndex((step) => step.place >= current.place);
  const from = at < 0 ? listed.length : listed[at] !== current && by > 0 ? at - 1 : at;
  select(listed[clamp(from + by, 0, listed.length - 1)]);
}

function reset() {
  $("search").value = $("filter").value = "";
  $("only-failed").ariaPressed = false;
  $("steps").focus();
  timeline.zoom();
  search();
  showApp(appTabs.chosen);
}

const KEYS_IN_A_FIELD = { ArrowDown: () => move(1), ArrowUp: () => move(-1), Escape: reset };
const KEYS = {
  ...KEYS_IN_A_FIELD,
  j: () => move(1),
  k: () => move(-1),
  PageDown: () => move(20),
  PageUp: () => move(-20),
  End: () => move(Infinity),
  Home: () => move(-Infinity),
  f: () => select(failures.find((step) => step.place > current.place) ?? failures[0]),
  F: () => select(failures.findLast((step) => step.place < current.place) ?? failures.at(-1)),
  ArrowRight: () => stage.move(1),
  ArrowLeft: () => stage.move(-1),
  z: () => stage.toggleSize(),
  d: () => stage.toggleDifference(),
  c: () => aboutTabs.choose("Call"),
  s: () => aboutTabs.choose("Source"),
  t: () => appTabs.choose("Tree"),
  o: () => appTabs.choose("Output"),
  "/": () => $("search").select(),
  "?": () => $("keys").showModal(),
};

/** Whether the key is one with which the browser scrolls the pane that has the focus. */
function scrollsAPane({ key, target }) {
  if (!target.matches(".scroll, .stage") || target === $("steps")) return false;
  if (/^Arrow(Left|Right)$/.test(key)) return target.scrollWidth > target.clientWidth;
  return /^(Arrow|Page|Home|End)/.test(key) && target.scrollHeight > target.clientHeight;
}

addEventListener("keydown", (event) => {
  if (event.defaultPrevented || scrollsAPane(event)) return;
  const act = (event.target.matches("input") ? KEYS_IN_A_FIELD : KEYS)[event.key];
  if (!act || event.ctrlKey || event.metaKey || event.altKey || $("keys").open) return;
  event.preventDefault();
  act();
});
$("show-keys").onclick = KEYS["?"];
$("search").oninput = search;
$("filter").oninput = () => showApp(appTabs.chosen);
$("only-failed").onclick = ({ target }) => {
  target.ariaPressed = target.ariaPressed !== "true";
  search();
};

for (const splitter of document.querySelectorAll(".splitter")) {
  splitter.onpointerdown = (event) => {
    event.preventDefault();
    splitter.setPointerCapture(event.pointerId);
  };
  splitter.onpointermove = ({ pointerId, clientX, clientY }) => {
    if (!splitter.hasPointerCapture(pointerId)) return;
    const { left, bottom, width, height } = document.querySelector("main").getBoundingClientRect();
    const name = splitter.dataset.size;
    const size =
      name === "--list" ? clamp(clientX - left, 160, width / 2) : clamp(bottom - clientY, 36, height - 120);
    document.querySelector("main").style.setProperty(name, `${size}px`);
  };
}

addEventListener("hashchange", () => {
  reset();
  select(linked());
});

showHeader();
aboutTabs.offer(["Call", "Source"], "Call");
appTabs.offer(["Tree", "Output"], !trees.length && output.length ? "Output" : "Tree", {
  Output: output.length || null,
});
list.show(items, empty("No steps"));
if (items.length) select(linked() ?? mostTelling());
else {
  stage.showNothing("Nothing was done to the app", "Input, locator actions, assertions and waits are steps.");
  $("call").append(empty("No step to show"));
}
$("opening").remove();
$("steps").focus();
