// The least certain predictions, one after another.

import { el, isolated } from "/report/scripts/dom.js";
import { percent } from "/report/scripts/format.js";
import { choice, details, empty } from "/report/scripts/widgets.js";
import { ask, attempt, query } from "./api.js";
import { correct } from "./correcting.js";
import { EDITORS, quotation } from "./editors.js";
import { retraining } from "./retraining.js";

/** The edit that a message is in the queue for, as a correction that confirms it. */
function confirmation({ edits }) {
  const { start, end, text } = edits.toSorted((a, b) => a.score - b.score)[0];
  return { start, end, text, everywhere: false };
}

export async function reviewView(state) {
  const task = Object.hasOwn(EDITORS, state.task) ? state.task : "threads";
  const { question, draw } = EDITORS[task];
  const [pane, models] = [el("div.editor", { id: "case", tabindex: -1 }), retraining(task)];
  let skipped = 0;

  async function showNext() {
    const [message] = await ask(`/api/review/${task}${query({ limit: 1, offset: skipped })}`);
    if (!message) return pane.replaceChildren(empty("Nothing is waiting for review here."));
    const moveOn = async () => {
      await showNext();
      pane.focus();
      await models.renew();
    };
    const save = (value) => correct(message.number, task, value).then(moveOn);
    const skip = attempt(() => {
      skipped += 1;
      return moveOn();
    });
    const confirm = attempt(() => save(confirmation(message)));
    pane.dataset.number = message.number;
    pane.replaceChildren(
      el("h2", {}, question),
      quotation(message, "p.subject"),
      draw(message, save),
      el(
        "div.controls",
        {},
        task === "normalize" &&
          message.edits.length > 0 &&
          el("button", { onclick: confirm }, "It is right"),
        el("button", { onclick: skip }, "Skip"),
        details(
          message.channel && isolated(`#${message.channel}`),
          `${percent(message.certainty)} sure`,
          el("a", { href: `#view=conversations&at=${message.number}` }, "Open the conversation"),
        ),
      ),
    );
  }

  await showNext();
  const names = Object.entries(EDITORS).map(([name, { label }]) => [name, label]);
  const tasks = choice("Analysis", "task", Object.fromEntries(names), task);
  const queue = el("section.card", {}, el("header", {}, tasks), pane);
  const columns = el("div.columns.tops", {}, queue, models.node);
  return {
    node: el("div.page", {}, el("h1.unseen", {}, "Review"), columns),
    update: models.follow,
  };
}
