// The dialog in which one message's results are corrected.

import { byId, el } from "/report/scripts/dom.js";
import { redraw } from "/report/scripts/shell.js";
import { changed } from "/report/scripts/state.js";
import { ask, attempt } from "./api.js";
import { EDITORS, quotation } from "./editors.js";

export const correct = (number, task, value) =>
  ask(`/api/messages/${number}/corrections/${task}`, value ? "PUT" : "DELETE", value);

export async function openCorrections(number) {
  const dialog = byId("correcting");

  function section(message, [task, { question, draw }]) {
    const save = async (value) => {
      show(await correct(number, task, value));
      byId(`correcting-${task}`).focus();
      // A new link may have moved it to another conversation.
      history.replaceState(null, "", changed({ at: number }));
      redraw();
    };
    const undo = el("button.link", { onclick: attempt(() => save()) }, "Undo");
    const isCorrected = message.corrections?.some((each) => each.task === task);
    return el(
      "section",
      { id: `correcting-${task}`, tabindex: -1 },
      el("h3", {}, question, isCorrected && [el("span.badge.solved", {}, "Corrected"), undo]),
      draw(message, save),
    );
  }

  function show(message) {
    const close = el("button", { onclick: () => dialog.close(), autofocus: true }, "Close");
    dialog.replaceChildren(
      el("header", {}, quotation(message, "p.subject"), close),
      ...Object.entries(EDITORS).map((editor) => section(message, editor)),
    );
  }

  show(await ask(`/api/messages/${number}`));
  dialog.showModal();
}
