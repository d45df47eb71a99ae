// One analysis's corrections, and the models that were fitted to them.

import { el } from "/report/scripts/dom.js";
import { counted, moment } from "/report/scripts/format.js";
import { card, details } from "/report/scripts/widgets.js";
import { ask, attempt } from "./api.js";
import { jobList } from "./jobs.js";

const VERDICTS = { accepted: "Replaced", rejected: "Worse, so not used", undone: "Undone" };

export function retraining(task) {
  const [summary, trials] = [el("p"), el("ol.items.trials")];
  const button = (label, path, method, selector = "button") =>
    el(selector, { onclick: attempt(() => ask(path, method).then(renew)) }, label);
  const retrain = button("Retrain", `/api/models/${task}`, "POST", "button.primary");

  function trialItem({ time, state, in_use: isInUse, trial }) {
    const { before, after, held_out: heldOut, trained_on: trainedOn } = trial;
    return el(
      "li.question",
      {},
      el(
        "span.title",
        {},
        `${before} → ${after} right of ${heldOut}`,
        el(`span.badge${isInUse ? ".solved" : ""}`, {}, isInUse ? "In use" : VERDICTS[state]),
      ),
      details(`Learned from ${counted(trainedOn, "other correction")}`, moment(time)),
      isInUse && el("div", {}, button("Undo", `/api/models/${task}`, "DELETE", "button.link")),
    );
  }

  async function renew() {
    const all = await ask("/api/models");
    retrain.disabled = all.corrections[task] < all.fewest;
    const needs = retrain.disabled ? ` Retraining needs ${all.fewest}.` : "";
    summary.textContent = `${counted(all.corrections[task], "correction")} so far.${needs}`;
    trials.replaceChildren(...all.trials.filter((each) => each.task === task).map(trialItem));
  }

  const jobs = jobList(({ kind, subject }) => kind === "analysis" || subject === task, renew);
  const node = card(
    "Retraining",
    el("a", { href: `/api/corrections/${task}`, download: true }, "Save as training data"),
    summary,
    el(
      "p.muted",
      {},
      "A new model is tested on corrections that it did not learn from, and used only if it is no worse. Stored results change when you analyse again.",
    ),
    el(
      "div.controls",
      {},
      retrain,
      button("Analyse the store again", "/api/analysis?again=true", "POST"),
    ),
    jobs.node,
    trials,
  );
  return { node, renew, follow: jobs.follow };
}
