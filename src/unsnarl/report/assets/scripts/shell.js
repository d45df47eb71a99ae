// The frame of the report and of the web app: shows the view that the address asks for.
//
// A view is `{node}`. It may add `update(state)`, which is called once the node is on the page,
// and again in place of a redraw when only settings in `updates` change.

import { setUpKeys, setUpTheme } from "./controls.js";
import { byId, el } from "./dom.js";
import { setUpFilters, showFilters } from "./filterbar.js";
import { readState, viewAddress } from "./state.js";

const onShow = { state: {}, view: null, views: {}, draw: null, source: null };

function showTabs(current) {
  for (const name of Object.keys(onShow.views)) {
    const tab = byId(`tab-${name}`);
    tab.href = viewAddress(name);
    tab.ariaCurrent = name === current ? "page" : null;
  }
  byId(`tab-${current}`).scrollIntoView({ block: "nearest" });
  const parts = [onShow.views[current].label, onShow.source, "unsnarl"];
  document.title = parts.filter(Boolean).join(" · ");
}

async function showState() {
  const [previous, state] = [onShow.state, readState()];
  const differing = Object.keys({ ...previous, ...state }).filter(
    (name) => previous[name] !== state[name],
  );
  showFilters(state, previous);
  onShow.state = state;
  if (onShow.view?.updates && differing.every((name) => onShow.view.updates.includes(name))) {
    onShow.view.update(state);
    return;
  }
  const name = Object.hasOwn(onShow.views, state.view) ? state.view : "overview";
  showTabs(name);
  onShow.view = null;
  byId("view").ariaBusy = "true";
  const view = await onShow.draw(name, state, previous);
  // The address has changed again meanwhile.
  if (onShow.state !== state) return;
  const focused = document.activeElement;
  onShow.view = view;
  byId("view").replaceChildren(view.node);
  byId("view").ariaBusy = null;
  byId("view").scrollTop = 0;
  if (differing.includes("view") || differing.includes("page")) scrollTo(0, 0);
  // The view scrolls, not the window, so it needs the focus for Space and the arrow keys to work.
  if (!focused.isConnected || focused === document.body) {
    const twin = focused.id && byId(focused.id);
    (twin && !twin.disabled ? twin : byId("view")).focus({ preventScroll: true });
  }
  view.update?.(state);
}

export function redraw() {
  onShow.view = null;
  return showState();
}

/** `views` maps names to `{label}`, and `draw(name, state, previous)` gives a view, or promises one. */
export function showViews(views, draw, source = null) {
  Object.assign(onShow, { views, draw, source });
  for (const [name, { label }] of Object.entries(views))
    byId("tabs").append(el("a", { id: `tab-${name}` }, label));
  setUpFilters();
  setUpKeys();
  setUpTheme();
  addEventListener("hashchange", showState);
  showState();
}
