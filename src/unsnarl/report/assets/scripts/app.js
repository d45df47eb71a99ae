// Starts the report, and shows the view that the address asks for.
//
// A view is a function that returns `{node}`. It may add `update(state)`, which is called once the
// node is on the page, and again in place of a redraw when only settings in `updates` change.

import { openArchive } from "./archive.js";
import { channelsView } from "./channels.js";
import { argumentsView } from "./arguments.js";
import { setUpKeys, setUpTheme } from "./controls.js";
import { conversationsView } from "./conversations.js";
import { byId, el } from "./dom.js";
import { setUpFilters, showFilters } from "./filterbar.js";
import { counted, number } from "./format.js";
import { logView } from "./log.js";
import { overviewView } from "./overview.js";
import { questionsView } from "./questions.js";
import { leftOutNotice, receiptView } from "./receipt.js";
import { matching, termPattern } from "./search.js";
import { setUpSpelling, showSpelling } from "./spelling.js";
import { readState, viewAddress } from "./state.js";
import { answerFigures } from "./tally.js";
import { empty } from "./widgets.js";

const VIEWS = {
  overview: { label: "Overview", draw: overviewView },
  conversations: { label: "Conversations", draw: conversationsView },
  log: { label: "Log", draw: logView },
  questions: { label: "Questions", draw: questionsView },
  channels: { label: "Channels", draw: channelsView },
  arguments: { label: "Arguments", draw: argumentsView },
  receipt: { label: "Receipt", draw: receiptView },
};

function showTabs(current, conversations) {
  const { unanswered } = answerFigures(conversations.flatMap(({ questions }) => questions));
  byId("waiting").replaceChildren(number(unanswered), el("span.unseen", {}, " unanswered"));
  byId("waiting").hidden = !unanswered;
  for (const name of Object.keys(VIEWS)) {
    const tab = byId(`tab-${name}`);
    tab.href = viewAddress(name);
    tab.ariaCurrent = name === current ? "page" : null;
  }
  document.title = [VIEWS[current].label, archive.sources[0], "unsnarl"]
    .filter(Boolean)
    .join(" · ");
}

function drawView(state) {
  const name = Object.hasOwn(VIEWS, state.view) ? state.view : "overview";
  const matches = matching(archive, state);
  const conversations = matches.filter(({ system }) => !system);
  const isBlank = archive.conversations.every(({ system }) => system && name !== "log");
  showTabs(name, conversations);
  byId("filters").hidden = name === "receipt" || isBlank;
  byId("matches").textContent = counted(conversations.length, "conversation");
  if (isBlank && name !== "receipt") {
    const receiptLink = el("a", { href: viewAddress("receipt") }, "The receipt");
    return {
      node: empty(["There are no messages to show. ", receiptLink, " says what was read."]),
    };
  }
  return VIEWS[name].draw({
    archive,
    matches,
    conversations,
    state,
    pattern: termPattern(state.q),
  });
}

function showState() {
  const [previous, state] = [onShow.state, readState()];
  const differing = Object.keys({ ...previous, ...state }).filter(
    (name) => previous[name] !== state[name],
  );
  showFilters(state, previous);
  showSpelling(state);
  onShow.state = state;
  if (onShow.view?.updates && differing.every((name) => onShow.view.updates.includes(name))) {
    onShow.view.update(state);
    return;
  }
  const focused = document.activeElement;
  onShow.view = drawView(state);
  byId("view").replaceChildren(onShow.view.node);
  byId("view").scrollTop = 0;
  if (differing.includes("view") || differing.includes("page")) scrollTo(0, 0);
  if (!focused.isConnected) {
    const twin = focused.id && byId(focused.id);
    (twin && !twin.disabled ? twin : byId("view")).focus({ preventScroll: true });
  }
  onShow.view.update?.(state);
}

const archive = openArchive(JSON.parse(byId("data").textContent));
const onShow = { state: {}, view: null };

for (const [name, { label }] of Object.entries(VIEWS))
  byId("tabs").append(el("a", { id: `tab-${name}` }, label));
byId("tab-questions").append(el("span.badge.unanswered", { id: "waiting" }));
byId("left-out").textContent = leftOutNotice(archive);
byId("left-out").hidden = !archive.leftOut.messages;
setUpFilters(archive);
setUpSpelling(archive);
setUpKeys();
setUpTheme();
addEventListener("hashchange", showState);
showState();
// The view scrolls, not the window, so it needs the focus for Space and the arrow keys to work.
if (document.activeElement === document.body) byId("view").focus({ preventScroll: true });
