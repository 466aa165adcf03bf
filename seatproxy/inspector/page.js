// Puts the parts together, and keeps them in step with the app.

import * as driving from "./driving.js";
import { $, holds, make } from "./elements.js";
import * as locating from "./locating.js";
import * as recording from "./recording.js";
import { call, closed, pause } from "./socket.js";
import * as stage from "./stage.js";
import * as tree from "./tree.js";

const FRAME_MS = 40;
const TREE_MS = 200;
const STILL_TREE_RESTS = 10; // a tree can change without a repaint
const SCRIPT_MS = 400;
const RETRY_MS = 1000;
const CLAIMS = ["text", "visible", "screenshot"];
const picture = $("picture");
const all = (selector) => [...document.querySelectorAll(selector)];

let mode;
let layers = [];
let pointer = null; // where it is on the picture
let hasEnded = false;
let isFrozen = false;
let assertions = 0; // that are being made
let holdsTests = false;
let wakeTree = () => {};

function setMode(wanted) {
  const mayAssert = recording.isOn() && !hasEnded;
  mode = document.body.dataset.doing = CLAIMS.includes(wanted) && !mayAssert ? "pick" : wanted;
  for (const button of all("[data-mode]")) {
    button.setAttribute("aria-pressed", button.dataset.mode === mode);
    if (CLAIMS.includes(button.dataset.mode)) button.disabled = !mayAssert;
  }
  if (mode !== "drive" || $("keys").disabled) driving.enable(mode === "drive");
}

function showTab(id) {
  for (const tab of all("[role=tab]")) {
    const panel = $(tab.getAttribute("aria-controls"));
    panel.hidden = panel.id !== id;
    tab.setAttribute("aria-selected", !panel.hidden);
  }
}

function showStatus() {
  if (hasEnded) return;
  if (isFrozen) setStatus("Not responding", "warn");
  else if (assertions) setStatus("Asserting…", "warn");
  else setStatus(...(recording.isOn() ? ["Recording", "bad"] : ["Live", "good"]));
  if (isFrozen) announce($("ending"), "The seat's process is frozen. The page goes on once it answers again.");
  else $("ending").hidden = true;
}

function setStatus(textContent, colour) {
  Object.assign($("status"), { textContent, className: `badge ${colour}` });
}

// All but the first line is folded away.
function announce(banner, text) {
  const [first, ...rest] = text.split("\n");
  const folded = make("details", "", make("summary", "", first), make("pre", "", rest.join("\n")));
  banner.replaceChildren(rest.length ? folded : first);
  banner.hidden = false;
}

function complain({ message }) {
  $("problem").firstElementChild.textContent = message;
  $("problem").hidden = hasEnded;
}

// Does something that the person asked for, after their input so far. Tells whether it worked.
async function attempt(type, fields) {
  $("problem").hidden = true;
  await driving.delivered();
  return call(type, fields).then(() => true, complain);
}

function end(status, explanation, colour = "warn") {
  if (!hasEnded) {
    hasEnded = true;
    document.body.classList.add("ended");
    setStatus(status, colour);
    $("ending").className = `banner ${colour}`;
    announce($("ending"), explanation);
    for (const control of all("[data-live]")) control.disabled = true;
    $("problem").hidden = true;
    if (!stage.hasFrame()) stage.showNothing(status, "There is no picture.");
    if (recording.isOn()) showTab("recording"); // where its replay will be reported
    tree.showLast();
    locating.stop();
  }
  setMode("pick");
}

function widgetAt(point) {
  return tree.widgetAt(point, layers.findLastIndex((bounds) => holds(bounds, point)));
}

function hover(widget, options) {
  stage.markHovered(widget);
  tree.markHovered(widget?.ref ?? null, options);
}

function hoverPicture() {
  $("position").textContent = pointer ? `${pointer.x}, ${pointer.y}` : "";
  hover(pointer && mode !== "drive" ? widgetAt(pointer) : null, { reveal: true });
}

async function choose(widget, point) {
  if (hasEnded) return widget && locating.describe(widget);
  // What is drawn on a canvas is not in the tree, but may be known by sight.
  const subject = point && (!widget || widget.role === "canvas") ? [point.x, point.y] : widget.ref;
  if (!CLAIMS.includes(mode)) return locating.pick(subject, widget);
  const claim = mode;
  setMode("drive");
  hover();
  assertions += 1;
  showStatus();
  if (await attempt("assert", { claim, subject })) showTab("recording");
  assertions -= 1;
  showStatus();
  recording.refresh();
}

function showWindows(windows) {
  const active = windows.find((each) => each.active);
  $("title").textContent = active?.title ?? "";
  document.title = active?.title ? `${active.title} – Inspector` : "Inspector";
  const [menu, listed] = [$("windows"), JSON.stringify(windows.map(({ id, title, active }) => [id, title, active]))];
  if (menu.dataset.listed === listed) return; // or it would close under the person's hand
  menu.dataset.listed = listed;
  menu.hidden = windows.length < 2;
  menu.replaceChildren(...windows.map(({ id, title, active }) => new Option(title || "Untitled", id, active, active)));
}

// A frame is asked for when the last has been painted, so a slow or hidden page costs the seat little.
async function followFrames() {
  for (let after = -1, png; !hasEnded; ) {
    const rest = pause(FRAME_MS);
    try {
      const view = await call("snapshot", { after });
      if (view.png && view.png !== png) await stage.showFrame(view.png);
      if (!view.png && !view.is_frozen) stage.showNothing("No window", "The app is running, and shows none just now.");
      if (view.png !== png) wakeTree();
      ({ version: after, png, layers, is_frozen: isFrozen } = view);
      showWindows(view.windows);
      if (view.tree) tree.show(view.tree);
      if (view.ending) return end("App has exited", view.ending);
      showStatus();
    } catch (error) {
      complain(error);
      await pause(RETRY_MS);
    }
    await rest;
    await new Promise(requestAnimationFrame);
  }
}

// Reading widgets keeps the app busy, so it is left alone for longer than each reading took.
async function followTree() {
  while (!hasEnded) {
    const repainted = new Promise((resolve) => (wakeTree = resolve));
    const began = performance.now();
    const lines = await call("tree").catch(({ message }) => message);
    if (hasEnded) return;
    if (typeof lines === "string") tree.showNothing("The widgets cannot be read", lines);
    else if (lines) tree.show(lines);
    if (lines && pointer) hoverPicture();
    if (lines || locating.isBySight()) await locating.refresh(); // it costs more than a tree that is unchanged
    const rest = Math.max(TREE_MS, performance.now() - began);
    await pause(rest);
    await Promise.race([repainted, pause(STILL_TREE_RESTS * rest)]);
    await new Promise(requestAnimationFrame);
  }
}

async function followScript() {
  for (;;) {
    await recording.refresh().catch(complain);
    await pause(SCRIPT_MS);
  }
}

picture.addEventListener("pointermove", (event) => {
  pointer = stage.pointOf(event);
  hoverPicture();
});
picture.addEventListener("pointerleave", () => {
  pointer = null;
  hoverPicture();
});
picture.addEventListener("click", (event) => {
  const point = stage.pointOf(event);
  if (mode !== "drive") choose(widgetAt(point), point);
});

tree.on.hover = (widget) => hover(widget);
tree.on.choose = choose;
locating.on.hover = (widget) => hover(widget, { reveal: true });
locating.on.use = () => showTab("matches");
driving.on.error = complain;
driving.on.leave = () => document.querySelector("[data-mode=drive]").focus();
recording.on.change = () => {
  setMode(mode);
  showStatus();
};

for (const button of all("[data-mode]")) {
  button.onclick = () => {
    setMode(button.dataset.mode);
    $("keys").focus();
  };
}
for (const tab of all("[role=tab]")) tab.onclick = () => showTab(tab.getAttribute("aria-controls"));
$("problem").lastElementChild.onclick = () => ($("problem").hidden = true);
$("windows").onchange = ({ target }) => {
  delete target.dataset.listed;
  attempt("activate", { window: Number(target.value) });
};
$("record").onclick = async () => {
  const on = !recording.isOn();
  $("record").disabled = true;
  if (await attempt("record", { on })) {
    showTab("recording");
    if (on) setMode("drive");
    $("keys").focus();
  }
  await recording.refresh();
  $("record").disabled = hasEnded;
};
$("finish").onclick = async () => {
  await driving.delivered();
  $("finish").disabled = true;
  call("finish");
};
addEventListener("resize", () => hover());
$("stage").onscroll = () => hover();
addEventListener("keydown", ({ key }) => key === "Escape" && CLAIMS.includes(mode) && setMode("drive"));
closed.then((goodbye) => {
  $("finish").disabled = true;
  if (!goodbye) return end("Disconnected", "The inspector cannot be reached. This is what it showed last.");
  if (recording.isOn()) showTab("recording");
  recording.showLast(goodbye.script);
  $("failure").hidden = true;
  hasEnded = false; // if the app exited first, this is the newer news
  end("Finished", `${holdsTests ? "pytest has gone on" : "The inspector has ended"}. You can close this page.`, "dim");
});

setMode("pick");
tree.showNothing("Loading", "Reading the app's widgets.", "loading");
call("hello").then(({ failure }) => {
  if (!failure) return;
  holdsTests = true;
  announce($("failure"), failure);
  Object.assign($("finish"), { textContent: "Resume tests", className: "primary", title: "" });
});
followFrames();
followTree();
followScript();
