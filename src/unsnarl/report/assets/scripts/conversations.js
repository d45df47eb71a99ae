// The list of conversations, and the one that is open.

import { el, isolated } from "./dom.js";
import { counted, day, duration, excerpt, moment, number, personName } from "./format.js";
import { fullMessage } from "./message.js";
import { highlighted } from "./richtext.js";
import { argumentTree } from "./stance.js";
import { changed, go, messageAddress } from "./state.js";
import {
  STATUS_NAMES,
  channelLabel,
  choice,
  details,
  longList,
  nothingMatches,
  statusBadge,
} from "./widgets.js";

export const ORDERS = {
  latest: (a, b) => b.end - a.end || b.index - a.index,
  oldest: (a, b) => a.start - b.start || a.index - b.index,
  longest: (a, b) => b.size - a.size,
};
const ORDER_LABELS = { latest: "Latest", oldest: "Oldest", longest: "Longest" };

/** The question of a conversation that most needs attention. */
function leadingQuestion({ questions }) {
  return Object.keys(STATUS_NAMES).flatMap((status) =>
    questions.filter((each) => each.status === status),
  )[0];
}

/** The first match in a conversation, with a little of what comes before it; or else its opening. */
function preview({ messages }, pattern) {
  const found = ({ text, written, normalized }) =>
    [text, written, normalized].find((each) => each && pattern?.test(each));
  const message = (pattern && messages.find(found)) ?? messages[0];
  const text = found(message) ?? message.text;
  const skipped = pattern ? Math.max(text.search(pattern) - 24, 0) : 0;
  return [message, (skipped ? "…" : "") + excerpt(text.slice(skipped), 140)];
}

export function conversationItem(conversation, pattern, addressOf = messageAddress) {
  const { index, title, channel, size, end } = conversation;
  const question = leadingQuestion(conversation);
  const [shown, text] = preview(conversation, pattern);
  const link = el(
    "a.item",
    { href: addressOf(shown), "data-conversation": index, "data-stop": true },
    el(
      "span.title",
      {},
      isolated(highlighted(title, pattern)),
      question && statusBadge({ status: question.status }),
    ),
    el(
      "span.preview",
      {},
      el("b", {}, isolated(personName(shown.author))),
      " ",
      isolated(highlighted(text, pattern)),
    ),
    details(channelLabel(channel), counted(size, "message"), day(end)),
  );
  return el("li", {}, link);
}

/** A table of contents, for a conversation that changes its topic. */
function topicList(messages) {
  const link = ({ position, topic }) =>
    el("li", {}, el("a", { href: changed({ at: position }) }, isolated(topic)));
  const links = messages.filter(({ topic }) => topic).map(link);
  const summary = el("summary", {}, `${counted(links.length, "topic")}, inferred`);
  const list = el("ol", {}, links);
  return links.length ? [el("details.topics", { open: links.length <= 8 }, summary, list)] : [];
}

function reader(message, pattern, showsTree) {
  const { title, channel, messages, size, start, end, personCount } = message.conversation;
  const people = new Set(messages.map(({ author }) => author).filter(({ name }) => name !== null));
  const draw = (each, index) => fullMessage(each, messages[index - 1], pattern);
  return [
    el(
      "header",
      {},
      el("a.back", { href: changed({ at: null }) }, "← All conversations"),
      el("h2", { tabindex: -1 }, isolated(highlighted(title, pattern))),
      details(
        channelLabel(channel),
        counted(size, "message"),
        people.size && counted(personCount ?? people.size, "person", "people"),
        moment(start),
        end > start && `lasted ${duration(end - start)}`,
        el("a", { href: `#view=log&at=${message.position}` }, "Show in the log"),
      ),
    ),
    argumentTree(message.conversation, showsTree) ?? "",
    ...topicList(messages),
    ...longList("ol.messages", messages, draw, 200, messages.indexOf(message)),
  ];
}

/** The web app gives one page of conversations, already in order, and says so in `paging`. */
export function conversationsView({ archive, conversations, state, pattern, paging }) {
  if (!conversations.length) return { node: nothingMatches() };
  const order = Object.hasOwn(ORDERS, state.order) ? state.order : "latest";
  const sorted = paging ? conversations : conversations.toSorted(ORDERS[order]);
  const total = paging?.total ?? sorted.length;
  const chosen = ({ at }) => archive.messageAt.get(Number(at));
  const draw = (each) =>
    conversationItem(each, pattern, ({ position }) => changed({ at: position }));

  const list = el(
    "section.list",
    { "aria-label": "Conversations" },
    el(
      "header",
      {},
      el(
        "h1",
        {},
        number(total),
        el("span.muted", {}, total === 1 ? " conversation" : " conversations"),
      ),
      choice("Order", "order", paging?.orders ?? ORDER_LABELS, paging?.order ?? order),
    ),
    longList("ol.items", sorted, draw, 60, sorted.indexOf(chosen(state)?.conversation)),
    paging?.pager,
  );
  const pane = el("section.reader", { "aria-label": "Open conversation", tabindex: 0 });
  const node = el("div.split", {}, list, pane);
  let item = null;

  // Where the list and the reader sit side by side, moving through the list opens each in turn.
  list.addEventListener("step", ({ target }) => {
    if (pane.offsetParent)
      go({ at: new URLSearchParams(target.hash.slice(1)).get("at") }, { replace: true });
  });

  function update(current) {
    const message = chosen(current) ?? chosen({ at: sorted[0].messages[0].position });
    const { conversation } = message;
    const previous = item;
    node.classList.toggle("reading", Boolean(chosen(current)));
    pane.replaceChildren(...reader(message, pattern, Boolean(current.tree)));
    pane.scrollTop = 0;
    item?.removeAttribute("aria-current");
    item = list.querySelector(`[data-conversation="${conversation.index}"]`);
    item?.setAttribute("aria-current", "true");

    if (!pane.offsetParent) return previous?.focus();
    if (list.offsetParent) item?.scrollIntoView({ block: "nearest" });
    else pane.querySelector("h2").focus();
    if (message === conversation.messages[0]) return;
    const target = pane.querySelector(`[data-position="${message.position}"]`);
    target.classList.add("sought");
    target.scrollIntoView({ block: "center" });
    if (document.activeElement === document.body) target.focus();
  }

  return { node, update, updates: ["at", "tree"] };
}
