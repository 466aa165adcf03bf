// The test that is being recorded. The seat holds it, so other pages and the person's own hands add to it too.

import { $, copyOnClick, empty, make } from "./elements.js";
import { call, coalesced } from "./socket.js";

const COLOURS = { running: "", passed: "good", failed: "bad", skipped: "warn" };
const panel = $("recording");
let script;

export const on = { change() {} };
export const isOn = () => Boolean(script?.recording);

export const refresh = coalesced(async () => update(await call("script")));

// The inspector has ended, so only its terminal can tell how a replay goes.
export function showLast(last) {
  if (last?.replay?.outcome === "running") last.replay.message += " The terminal will say whether it passed.";
  if (last) update(last);
}

function update(latest) {
  if (JSON.stringify(latest) === JSON.stringify(script)) return;
  script = latest;
  show();
  on.change();
}

function show() {
  $("record").setAttribute("aria-pressed", isOn());
  $("record").textContent = isOn() ? "Stop" : "Record";
  $("copy-script").hidden = !script;
  $("saved").textContent = script?.steps ? script.path.split("/").at(-1) : "";
  $("saved").title = script?.path ?? "";
  if (!script) return panel.replaceChildren(empty("No recording yet", "Press Record, and use the app."));
  const warnings = script.warnings.map((warning) => make("div", "banner warn", warning));
  panel.replaceChildren(make("pre", "", script.source), ...warnings);
  if (script.replay) {
    const { outcome, message } = script.replay;
    panel.append(Object.assign(make("div", `banner ${COLOURS[outcome]}`, message), { id: "replay", role: "alert" }));
  }
  scrollToEnd();
}

function scrollToEnd() {
  panel.scrollTop = panel.scrollHeight;
  const verdictAbove = ($("replay")?.getBoundingClientRect().top ?? Infinity) - panel.getBoundingClientRect().top;
  panel.scrollTop += Math.min(verdictAbove, 0); // a long one is read from its start
}

new ResizeObserver(scrollToEnd).observe(panel);

copyOnClick($("copy-script"), () => script.source);
