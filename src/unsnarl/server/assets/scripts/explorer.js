// The report's views, fed a page at a time from the store.

import { argumentsView } from "/report/scripts/arguments.js";
import { channelsView } from "/report/scripts/channels.js";
import { conversationsView } from "/report/scripts/conversations.js";
import { byId, el } from "/report/scripts/dom.js";
import { channelName, counted } from "/report/scripts/format.js";
import { logSheet } from "/report/scripts/log.js";
import { overviewPage } from "/report/scripts/overview.js";
import { questionsPage } from "/report/scripts/questions.js";
import { termPattern } from "/report/scripts/search.js";
import { go } from "/report/scripts/state.js";
import { empty, nothingMatches, pager } from "/report/scripts/widgets.js";
import { attempt } from "./api.js";
import { viewData } from "./excerpt.js";
import { facets } from "./facets.js";
import { openConversation, readerExtras } from "./reader.js";

const ORDER_NAMES = { best: "Best fit", latest: "Latest", oldest: "Oldest", longest: "Longest" };
const NOTHING = () => ({ node: nothingMatches() });

const pagerOf = (page) =>
  pager(page, ["← Previous", "Next →"], (first) => go({ page: String(first), at: null }));

async function overview(state) {
  const data = await viewData("overview", state);
  if (!data.conversations) return NOTHING();
  const [waiting, longest] = [data.questionsOf(data.waiting), data.conversationsOf(data.longest)];
  return overviewPage({ ...data, waiting, longest }, [], termPattern(state.q));
}

async function conversations(state) {
  const { listed, page, order, orders, conversationsOf, archive } = await viewData(
    "conversations",
    state,
  );
  byId("matches").textContent = counted(page.total, "conversation");
  const shown = conversationsOf(listed);
  if (!shown.length) return NOTHING();
  const names = Object.fromEntries(orders.map((name) => [name, ORDER_NAMES[name]]));
  const paging = { total: page.total, order, orders: names, pager: pagerOf(page) };
  const view = conversationsView({
    archive,
    conversations: shown,
    paging,
    state,
    pattern: termPattern(state.q),
  });
  let wanted = null;

  // The list has only a little of each conversation.
  async function update(current) {
    const at = Number(current.at ?? shown[0].messages[0].position);
    wanted = at;
    const whole = await openConversation(at);
    if (wanted !== at) return;
    const pane = view.node.querySelector(".reader");
    if (!whole) return pane.replaceChildren(empty("That message is no longer in the store."));
    for (const [number, message] of whole.archive.messageAt) archive.messageAt.set(number, message);
    view.update(current);
    pane.append(...readerExtras(whole));
  }

  return { ...view, update: (current) => attempt(() => update(current))() };
}

async function log(state) {
  const { listed, page, room, rooms, messagesOf, archive } = await viewData("log", state);
  if (!listed.length) return NOTHING();
  const option = (each) =>
    el("option", { value: each.index, selected: each.index === room }, channelName(each));
  const onchange = ({ target }) => go({ room: target.value, page: null, at: null });
  const picker = el(
    "select",
    { id: "log-channel", "aria-label": "Channel of the log", onchange },
    rooms.toSorted((a, b) => channelName(a).localeCompare(channelName(b))).map(option),
  );
  const turnTo = (first) => go({ room, page: String(first), at: null }, { replace: true });
  const tools = [rooms.length > 1 && picker, pager(page, ["← Earlier", "Later →"], turnTo)];
  const sought = archive.messageAt.get(Number(state.at));
  return logSheet(messagesOf(listed), sought, tools, termPattern(state.q));
}

async function questions(state) {
  const data = await viewData("questions", state);

  async function everyListed() {
    const all = [];
    for (let first = 0, total = 1; first < total;) {
      const { page, listed, questionsOf } = await viewData("question_rows", {
        ...state,
        page: first,
      });
      all.push(...questionsOf(listed));
      [first, total] = [first + page.size, page.total];
    }
    return all;
  }

  const listed = data.questionsOf(data.listed);
  const figures = { ...data, listed, everyListed, pager: pagerOf(data.page) };
  return questionsPage(figures, state, termPattern(state.q));
}

async function disputes(state) {
  const { confirmed, disputed, page, conversationsOf } = await viewData("arguments", state);
  const view = argumentsView({
    conversations: conversationsOf(confirmed),
    disputed: conversationsOf(disputed),
    pattern: termPattern(state.q),
  });
  view.node.append(pagerOf(page) ?? "");
  return view;
}

async function health(state) {
  const { archive, health, surveyed } = await viewData("channel_health", state);
  // The view looks a channel up by its place in this list.
  const sparse = Object.assign([], ...facets.channels.map((each) => ({ [each.index]: each })));
  const view = channelsView({
    archive: { ...archive, health, channels: Array.from(sparse, (each) => each ?? {}) },
    conversations: archive.conversations,
    state,
    pattern: termPattern(state.q),
  });
  const scope = el("p.muted", {}, `From the latest ${counted(surveyed, "message")}.`);
  if (facets.messages > surveyed) view.node.prepend(scope);
  return view;
}

export const EXPLORER = {
  overview: { label: "Overview", draw: overview },
  conversations: { label: "Conversations", draw: conversations },
  log: { label: "Log", draw: log },
  questions: { label: "Questions", draw: questions },
  arguments: { label: "Arguments", draw: disputes },
  channels: { label: "Channels", draw: health },
};
