// Messages as they were written, or in standard spelling.

import { byId, el } from "./dom.js";
import { highlighted } from "./richtext.js";
import { go } from "./state.js";

export function setUpSpelling(isOffered) {
  const box = byId("spelling");
  box.parentNode.hidden = !isOffered;
  box.addEventListener("input", (event) => {
    // It is among the filters, but keeps the reader's place as they do not.
    event.stopPropagation();
    go({ spelling: box.checked ? "standard" : null }, { replace: true });
  });
}

/** Every view shows a message's `text`, so that is what changes. */
export function showSpelling({ messageAt }, { spelling }) {
  const isStandard = spelling === "standard";
  byId("spelling").checked = isStandard;
  for (const message of messageAt.values()) {
    if (!message.normalized) continue;
    message.written ??= message.text;
    message.text = isStandard ? message.normalized : message.written;
  }
}

/** The spelling that is not on show, if only that has what was searched for. */
export function otherSpelling({ text, written, normalized }, pattern) {
  if (!normalized || !pattern || pattern.test(text)) return null;
  const [label, other] = text === written ? ["Standard", normalized] : ["Written", written];
  if (!pattern.test(other)) return null;
  return el("div.text.muted", { dir: "auto" }, `${label}: `, highlighted(other, pattern));
}
