// Starts the web app. Its frame and the explorer's views are the report's.

import { byId, el } from "/report/scripts/dom.js";
import { showViews } from "/report/scripts/shell.js";
import { FILTERS, go } from "/report/scripts/state.js";
import { empty } from "/report/scripts/widgets.js";
import { EXPLORER } from "./explorer.js";
import { facets, renewFacets } from "./facets.js";
import { importView } from "./imports.js";
import { liveView } from "./live.js";
import { playgroundView } from "./playground.js";
import { reviewView } from "./review.js";

const VIEWS = {
  ...EXPLORER,
  review: { label: "Review", draw: reviewView },
  live: { label: "Live", draw: liveView },
  playground: { label: "Playground", draw: playgroundView },
  import: { label: "Import", draw: importView },
};

/** A page's number means nothing in another list. */
function isPageStale(state, previous) {
  const differs = (name) => state[name] !== previous[name];
  return state.page && !differs("page") && [...FILTERS, "order", "status"].some(differs);
}

async function drawView(name, state, previous) {
  if (isPageStale(state, previous)) {
    go({ page: null }, { replace: true });
    return { node: el("div") };
  }
  try {
    if (!facets.messages) await renewFacets();
    const isExploring = name in EXPLORER && facets.messages > 0;
    byId("filters").hidden = !isExploring;
    return await (name in EXPLORER && !isExploring ? importView : VIEWS[name].draw)(state);
  } catch (error) {
    return { node: empty(error.message) };
  }
}

showViews(VIEWS, drawView);
