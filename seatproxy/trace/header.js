// The header: what was run, and how it came out.

const ENDINGS = {
  done: "The agent said DONE.",
  fail: "The agent said FAIL.",
  "step limit": "The agent ran out of turns.",
  exited: "The app exited.",
  crashed: "The app crashed.",
  hung: "The app stopped answering.",
  timeout: "The episode ran out of time.",
  unsupported: "The task cannot be run on a seat.",
  error: "An error ended the episode.",
};

/** Returns the words of the badge and its colour. */
function verdict() {
  if (test) {
    const tone = { passed: "good", skipped: "warn", xfailed: "warn" }[test.outcome] ?? "bad";
    return [test.outcome.replace(/^./, (first) => first.toUpperCase()), tone];
  }
  if (ending) {
    const { by, reward } = ending.details;
    if (typeof reward !== "number" || by === "error") return ["No score", "bad"];
    return [`Reward ${Number(reward.toPrecision(4))}`, reward >= 1 ? "good" : reward > 0 ? "warn" : "bad"];
  }
  if (fatal.length) return [`Ended by ${fatal[0].outcome.error.type}`, "bad"];
  if (trace.running) return ["Running", "warn"];
  if (task) return ["Not finished", "warn"];
  if (failures.length) return [`${counted(failures.length, "step")} failed`, "warn"];
  return end ? ["No step failed", exit ? "warn" : "good"] : ["Cut short", "warn"];
}

function showEpisode() {
  const { by, error } = ending?.details ?? {};
  const why = ending?.outcome?.error?.message ?? error;
  const how = ending && [Object.hasOwn(ENDINGS, by) ? ENDINGS[by] : by, why].filter(Boolean).join(" ");
  const rows = [["Instruction", task?.details.instruction], ["Ending", how]].filter(([, text]) => text);
  if (rows.length) $("notices").append(Object.assign(table(rows), { id: "episode", className: "banner" }));
}

function showWarnings() {
  const unfinished = trace.running
    ? "The run was still going when this page was made."
    : "The run was not stopped, or its trace was cut short.";
  const text = [
    exit && `The app has exited, at ${clock(exit.time)}: ${exit.cause.message.split("\n")[0]}`,
    !end && unfinished,
    trace.unreadable && `${counted(trace.unreadable, "unreadable line")} left out.`,
  ]
    .filter(Boolean)
    .join(" ");
  if (text) $("notices").append(withAttributes(make("p", "banner warn clip", text), { title: text }));
}

function showHeader() {
  const command = trace.run.command.join(" ");
  const name = test?.name || task?.details.name || command || "A seat";
  const [words, tone] = verdict();
  withAttributes(document.querySelector("h1"), { title: name }).textContent = name;
  document.title = `Trace of ${name}`;
  Object.assign($("verdict"), { textContent: words, className: `badge ${tone}` });
  withAttributes($("summary"), { title: `Run ${trace.id} of ${command}` }).textContent = [
    turns.length && counted(turns.length, "turn"),
    `${counted(steps.length, "step")} in ${lasted(ended - began)}`,
    new Date(began * 1000).toLocaleString(),
    name !== command && command,
  ]
    .filter(Boolean)
    .join(" · ");
  showEpisode();
  showWarnings();
}
