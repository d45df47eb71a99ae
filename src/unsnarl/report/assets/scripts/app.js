// Starts the report. Each of its views is drawn from the whole archive, which the page holds.

import { openArchive } from "./archive.js";
import { channelsView } from "./channels.js";
import { argumentsView } from "./arguments.js";
import { conversationsView } from "./conversations.js";
import { byId, el } from "./dom.js";
import { offerFilters } from "./filterbar.js";
import { counted, number } from "./format.js";
import { logView } from "./log.js";
import { overviewView } from "./overview.js";
import { questionsView } from "./questions.js";
import { leftOutNotice, receiptView } from "./receipt.js";
import { matching, termPattern } from "./search.js";
import { setUpSpelling, showSpelling } from "./spelling.js";
import { showViews } from "./shell.js";
import { viewAddress } from "./state.js";
import { answerFigures } from "./tally.js";
import { empty } from "./widgets.js";
import { setUpZone, showZone } from "./zone.js";

const VIEWS = {
  overview: { label: "Overview", draw: overviewView },
  conversations: { label: "Conversations", draw: conversationsView },
  log: { label: "Log", draw: logView },
  questions: { label: "Questions", draw: questionsView },
  channels: { label: "Channels", draw: channelsView },
  arguments: { label: "Arguments", draw: argumentsView },
  receipt: { label: "Receipt", draw: receiptView },
};

function showWaiting(conversations) {
  const { unanswered } = answerFigures(conversations.flatMap(({ questions }) => questions));
  const count = [number(unanswered), el("span.unseen", {}, " unanswered")];
  const badge = el("span.badge.unanswered", { id: "waiting", hidden: !unanswered }, count);
  byId("tab-questions").replaceChildren(VIEWS.questions.label, badge);
}

function drawView(name, state) {
  showSpelling(archive, state);
  showZone(archive, state);
  const matches = matching(archive, state);
  const conversations = matches.filter(({ system }) => !system);
  const isBlank = archive.conversations.every(({ system }) => system && name !== "log");
  showWaiting(conversations);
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

const archive = openArchive(JSON.parse(byId("data").textContent));

byId("left-out").textContent = leftOutNotice(archive);
byId("left-out").hidden = !archive.leftOut.messages;
const hasTimes = archive.conversations.some(({ start }) => start !== null);
offerFilters({ ...archive, hasTimes });
setUpZone(hasTimes);
setUpSpelling([...archive.messageAt.values()].some(({ normalized }) => normalized));
showViews(VIEWS, drawView, archive.sources[0]);
