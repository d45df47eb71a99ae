// Times in the reader's own zone, or in UTC.

import { byId } from "./dom.js";
import { setZone } from "./format.js";
import { go } from "./state.js";

const OWN_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

export function setUpZone(hasTimes) {
  const box = byId("own-zone");
  box.parentNode.hidden = !hasTimes || OWN_ZONE === "UTC";
  box.parentNode.title = `Show times in ${OWN_ZONE}, and not in UTC`;
  box.addEventListener("input", (event) => {
    // It is among the filters, but keeps the reader's place as they do not.
    event.stopPropagation();
    go({ zone: box.checked ? "own" : "utc" }, { replace: true });
  });
}

/** Times that named no zone are best left as they were written. */
export function showZone({ zoneWasGuessed }, { zone }) {
  const isOwn = zone ? zone === "own" : !zoneWasGuessed;
  byId("own-zone").checked = isOwn;
  setZone(isOwn ? OWN_ZONE : "UTC");
}
