// Starts the web app. Its frame and the explorer's views are the report's.

import { byId, el } from "/report/scripts/dom.js";
import { showViews } from "/report/scripts/shell.js";
import { setUpSpelling } from "/report/scripts/spelling.js";
import { FILTERS, go } from "/report/scripts/state.js";
import { empty } from "/report/scripts/widgets.js";
import { botView } from "./bot.js";
import { EXPLORER } from "./explorer.js";
import { facets, renewFacets } from "./facets.js";
import { importView } from "./imports.js";
import { liveView } from "./live.js";
import { playgroundView } from "./playground.js";
import { reviewView } from "./review.js";

const VIEWS = {
  ...EXPLORER,
  review: { label: "Review", draw: reviewView },
  bot: { label: "Bot", draw: botView },
  live: { label: "Live", draw: liveView },
  playground: { label: "Playground", draw: playgroundView },
  import: { label: "Import", draw: importView },
};

/** A page's number means nothing in another list. */
function isPageStale(state, previous) {
  const differs = (name) => state[name] !== previous[name];
  return state.page && !differs("page") && [...FILTERS, "order", "status"].some(differs);
}

function detour(changes) {
  go(changes, { replace: true });
  return { node: el("div") };
}

async function drawView(name, state, previous) {
  try {
    if (!facets.messages) await renewFacets();
    if (name in EXPLORER && !facets.messages) return detour({ view: "import" });
    if (isPageStale(state, previous)) return detour({ page: null });
    byId("filters").hidden = !(name in EXPLORER);
    return await VIEWS[name].draw(state);
  } catch (error) {
    return { node: empty(error.message) };
  }
}

// The store's search knows no phrases.
document.querySelector("[name=q]").placeholder = "Search words or a name";
setUpSpelling(true);
showViews(VIEWS, drawView);
