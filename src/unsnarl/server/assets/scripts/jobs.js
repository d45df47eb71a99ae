// The queue of imports and retraining.

import { el, isolated } from "/report/scripts/dom.js";
import { number } from "/report/scripts/format.js";
import { ask, attempt, whileShown } from "./api.js";

const POLL = 500;
const VERBS = { import: "Import", analysis: "Analysis", retrain: "Retraining" };
const isOpen = ({ state }) => ["uploading", "waiting", "running"].includes(state);

export function importedText({ new: fresh, changed, deleted, known, barred }) {
  const counts = { new: fresh, changed, deleted, "already there": known, "kept out": barred };
  const shown = Object.entries(counts).filter(([name, count]) => count || name === "new");
  return shown.map(([name, count]) => `${number(count)} ${name}`).join(", ");
}

function stateText({ kind, state, stage, result, error }) {
  if (state === "running") return stage || "Starting";
  if (state === "done") return kind === "import" ? `Done: ${importedText(result)}` : "Done";
  return error ?? state[0].toUpperCase() + state.slice(1);
}

/** A line that follows one job. It is changed in place, so that its button can be clicked. */
export function jobLine(name, onCancel) {
  const [status, bar] = [el("span.muted"), el("progress", { "aria-label": name })];
  const cancel = el("button.link", { onclick: attempt(onCancel) }, "Cancel");
  const node = el("li.job", {}, el("b", {}, isolated(name)), cancel, bar, status);

  function show(job) {
    node.dataset.state = job.state;
    status.textContent = stateText(job);
    bar.hidden = cancel.hidden = !isOpen(job);
    if (job.total) bar.value = job.done / job.total;
    else bar.removeAttribute("value");
  }

  return { node, show };
}

/** `onChange` is told whether any is open, whenever a job comes or ends.
 * Call `follow` once the node is on the page. */
export function jobList(isWanted, onChange) {
  const node = el("ol.jobs", { "aria-label": "Jobs" });
  const lines = new Map();
  let ended = null;

  async function refresh() {
    const jobs = await ask("/api/jobs");
    for (const job of jobs.toReversed()) {
      if (job.state === "uploading" || !isWanted(job)) continue;
      if (!lines.has(job.id)) {
        const name = [VERBS[job.kind], job.subject].filter(Boolean).join(": ");
        lines.set(
          job.id,
          jobLine(name, () => ask(`/api/jobs/${job.id}`, "DELETE")),
        );
        node.prepend(lines.get(job.id).node);
      }
      lines.get(job.id).show(job);
    }
    const previous = ended;
    ended = jobs.map((job) => `${job.id} ${isOpen(job)}`).join();
    if (ended !== previous) await onChange(jobs.some(isOpen));
  }

  return { node, follow: () => whileShown(node, refresh, POLL) };
}
