// The person's mouse and keyboard on the picture, as actions on the app.
//
// A key or a click is sent whole. A button goes down by itself only for a drag or a long press. A click
// waits a moment for a second one: sent apart, two could reach the app too slowly to count as a double click.

import { $ } from "./elements.js";
import { call } from "./socket.js";
import { pointOf } from "./stage.js";

const NEXT_CLICK_MS = 250;
const LONG_PRESS_MS = 400;
const HOVER_MS = 80; // each move is a step of a trace, so only a pointer that rests is sent
const DRAG_PIXELS = 4;
const NOTCH = [100, 3, 1]; // in pixels, lines and pages, as WheelEvent.deltaMode counts
const AXES = ["dx", "dy"];
const BUTTONS = ["left", "middle", "right", "back", "forward"];
const NO_KEYS = /^(Control|Shift|Alt|AltGraph|Meta|OS|Super|Hyper|\w+Lock|Fn|Dead|Compose|Process|Unidentified)$/;
const [picture, keys] = [$("picture"), $("keys")];

let enabled = false;
let press = null; // a button that is down in the page, and with `sent` in the app too
let click = null; // waits for the next
let timer; // for whichever of those two, or a hover, is to be sent
let wheel = { dx: 0, dy: 0 };
const queue = [];
let sending = null;
let mayLeave = false; // Ctrl and Alt are down, and nothing was pressed with them

export const on = { error() {}, leave() {} };

export function enable(wanted) {
  enabled = wanted;
  keys.disabled = !wanted;
  if (wanted) keys.focus();
  else letGo();
}

// Resolves once the app has all that was done so far.
export async function delivered() {
  sendClick();
  await sending;
}

function send(action) {
  const last = queue.at(-1);
  if (action.type === "text" && last?.type === "text") last.text += action.text;
  else if (action.type === "move" && last?.type === "move") Object.assign(last, action);
  else if (action.type === "scroll" && isAlike(action, last)) for (const axis of AXES) last[axis] += action[axis];
  else queue.push(action);
  sending ??= drain();
}

const isAlike = (one, other) => ["type", "x", "y", "modifiers"].every((field) => one[field] === other?.[field]);

async function drain() {
  try {
    while (queue.length) await call("act", { action: queue.shift() });
  } catch (error) {
    // The rest was meant to follow what failed. Only what lets go is still safe.
    queue.splice(0, queue.length, ...queue.filter(({ state }) => state === "up"));
    on.error(error);
  }
  sending = queue.length ? drain() : null;
}

function later(milliseconds, what) {
  clearTimeout(timer);
  timer = setTimeout(what, milliseconds);
}

function modifiersOf(event) {
  const held = { ctrl: event.ctrlKey, alt: event.altKey, super: event.metaKey, shift: event.shiftKey };
  return Object.keys(held).filter((name) => held[name]).join("+");
}

function sendClick() {
  if (!click) return;
  const { at, button, count, modifiers } = click;
  click = null;
  send({ type: "click", ...at, button, count, modifiers });
}

function sendPress() {
  if (!press || press.sent) return;
  sendClick();
  press.sent = true;
  if (press.modifiers) send({ type: "key", key: press.modifiers, state: "down" });
  send({ type: "button", button: press.button, state: "down", ...press.at });
}

function letGo() {
  clearTimeout(timer);
  sendClick();
  if (press?.sent) {
    send({ type: "button", button: press.button, state: "up" });
    if (press.modifiers) send({ type: "key", key: press.modifiers, state: "up" });
  }
  press = null;
}

const isFar = (event, from) => Math.hypot(event.clientX - from.clientX, event.clientY - from.clientY) > DRAG_PIXELS;

function listen(target, type, handle) {
  target.addEventListener(type, (event) => enabled && handle(event), { passive: false });
}

listen(picture, "pointerdown", (event) => {
  if (press || !BUTTONS[event.button]) return;
  picture.setPointerCapture(event.pointerId);
  keys.focus({ preventScroll: true });
  press = { event, at: pointOf(event), button: BUTTONS[event.button], modifiers: modifiersOf(event) };
  if (click && (click.button !== press.button || isFar(event, click.event))) sendClick();
  later(LONG_PRESS_MS, sendPress);
});

listen(picture, "pointermove", (event) => {
  const move = { type: "move", ...pointOf(event) };
  if (press && isFar(event, press.event)) sendPress();
  if (press?.sent) return send(move);
  if (press || (click && !isFar(event, click.event))) return;
  sendClick();
  later(HOVER_MS, () => send(move));
});

listen(picture, "pointerup", () => {
  if (!press || press.sent) return letGo();
  click = { ...(click ?? press), count: (click?.count ?? 0) + 1 };
  press = null;
  later(NEXT_CLICK_MS, sendClick);
  if (click.button !== "left" || click.count === 3) sendClick();
});

listen(picture, "pointercancel", letGo);
listen(window, "blur", letGo);

// Or the browser would take the focus, show its own menu, paste, or go back.
for (const type of ["mousedown", "mouseup", "contextmenu"]) listen(picture, type, (event) => event.preventDefault());

listen(picture, "wheel", (event) => {
  event.preventDefault();
  const notch = NOTCH[event.deltaMode];
  wheel = { dx: wheel.dx + event.deltaX / notch, dy: wheel.dy + event.deltaY / notch };
  const [dx, dy] = [Math.round(wheel.dx), Math.round(wheel.dy)];
  if (!dx && !dy) return;
  wheel = { dx: 0, dy: 0 };
  sendClick();
  send({ type: "scroll", ...pointOf(event), dx, dy, modifiers: modifiersOf(event) });
});

// Tab and Escape are the app's. Ctrl and Alt alone never reach it, so they free the keyboard, as in a VM.
listen(keys, "keyup", () => {
  if (mayLeave) on.leave();
  mayLeave = false;
});
for (const type of ["pointerdown", "wheel"]) listen(picture, type, () => (mayLeave = false));

listen(keys, "keydown", (event) => {
  const isModifier = ["Control", "Alt"].includes(event.key);
  mayLeave = isModifier && (event.repeat ? mayLeave : event.ctrlKey && event.altKey);
  if (event.isComposing || NO_KEYS.test(event.key)) return;
  if (event.repeat && queue.length) return event.preventDefault(); // or a slow app would go on after the release
  const isCharacter = [...event.key].length === 1;
  const isShortcut = (event.ctrlKey || event.altKey || event.metaKey) && !event.getModifierState("AltGraph");
  if (isCharacter && !isShortcut) return; // it comes as text, composed by the browser
  event.preventDefault();
  // On a Cyrillic or Greek layout, ctrl+c is still on the key that says C.
  const latin = isCharacter && event.key > "\x7f" && event.code.match(/^Key(.)$/)?.[1];
  const name = event.key === " " ? "space" : latin || event.key;
  sendClick();
  send({ type: "key", key: [modifiersOf(event), name].filter(Boolean).join("+") });
});

function sendText({ isComposing }) {
  if (isComposing || !keys.value) return;
  sendClick();
  send({ type: "text", text: keys.value });
  keys.value = "";
}

listen(keys, "input", sendText);
listen(keys, "compositionend", sendText);
