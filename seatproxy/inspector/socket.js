// Calls to the inspector's process. They are declared in calls.py.

const socket = new WebSocket(new URL("socket", location.href.replace(/^http/, "ws")));
const opened = new Promise((resolve) => socket.addEventListener("open", resolve));
const waiting = new Map();
let lastId = 0;
let goodbye;

// Resolves with the inspector's last message if it ended on purpose, and otherwise with nothing.
export const closed = new Promise((resolve) => socket.addEventListener("close", () => resolve(goodbye)));

// Once the socket has closed, a call never returns.
export async function call(type, fields = {}) {
  await opened;
  const id = ++lastId;
  // A lone surrogate cannot be sent, and half an emoji is what a cut paste may end in.
  const whole = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ id, call: { type, ...fields } }, whole));
  const reply = await new Promise((resolve) => waiting.set(id, resolve));
  if (reply.error) throw new Error(reply.error);
  return reply.value;
}

socket.addEventListener("message", ({ data }) => {
  const reply = JSON.parse(data);
  if (reply.goodbye) goodbye = reply.goodbye;
  if (goodbye) return; // a late answer would undo what that message says
  waiting.get(reply.id)(reply);
  waiting.delete(reply.id);
});

// A page that the browser keeps for its Back button must let go of the app too.
addEventListener("pagehide", () => socket.close());
addEventListener("pageshow", (event) => event.persisted && location.reload());

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// The result runs `work`, one at a time. However often it is called meanwhile, one more run follows.
export function coalesced(work) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await work();
      }
    } finally {
      running = false;
    }
  };
}
