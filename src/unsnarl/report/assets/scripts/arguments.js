// The most disputed conversations, and the answers that were confirmed.

import { el, isolated } from "./dom.js";
import { counted, day, excerpt, personName } from "./format.js";
import { highlighted } from "./richtext.js";
import { sideCount, sideSummary } from "./stance.js";
import { messageAddress, viewAddress } from "./state.js";
import { card, channelLabel, details, empty, longList } from "./widgets.js";

/** One attack is a correction. A dispute takes two. */
const FEWEST_ATTACKS = 2;

function disputeItem({ conversation }, pattern) {
  const { title, channel, messages, size, end } = conversation;
  const href = viewAddress("conversations", { at: messages[0].position, tree: "open" });
  const link = el(
    "a.item",
    { href, "data-stop": true },
    el("span.title", {}, isolated(highlighted(title, pattern))),
    details(
      sideSummary(conversation),
      counted(size, "message"),
      channelLabel(channel),
      day(end),
    ),
  );
  return el("li", {}, link);
}

function confirmationItem({ question, answer, reply, byAsker }, pattern) {
  const quoted = ({ author, text }) =>
    el(
      "p.parent",
      {},
      el("b", {}, isolated(personName(author))),
      " ",
      isolated(excerpt(text, 200)),
    );
  const asked = isolated(highlighted(excerpt(question.text, 240), pattern));
  return el(
    "li.question",
    {},
    el("a.asked", { href: messageAddress(answer), "data-stop": true }, asked),
    quoted(answer),
    quoted(reply),
    details(
      byAsker ? "Confirmed by the asker" : "Seconded by another person",
      channelLabel(question.conversation.channel),
      day(reply.time),
    ),
  );
}

export function argumentsView({ conversations, disputed = conversations, pattern }) {
  const size = ({ conversation }) => conversation.size;
  const disputes = disputed
    .map((conversation) => ({ conversation, attacks: sideCount(conversation, "attack") }))
    .filter(({ attacks }) => attacks >= FEWEST_ATTACKS)
    .sort((a, b) => b.attacks - a.attacks || size(a) - size(b));
  const confirmations = conversations
    .flatMap((conversation) => conversation.confirmations)
    .sort((a, b) => b.byAsker - a.byAsker || b.reply.position - a.reply.position);
  const listing = (heading, meaning, items, draw) =>
    card(
      heading,
      null,
      el("p.muted", {}, meaning),
      items.length
        ? longList("ol.items", items, (each) => draw(each, pattern), 30)
        : empty("None were found."),
    );
  const columns = el(
    "div.columns",
    {},
    listing(
      "Confirmed answers",
      "A reply backed the answer, and the asker did not reject it afterwards.",
      confirmations,
      confirmationItem,
    ),
    listing(
      "Most disputed",
      "By how many replies reject or correct their parent. These are a model's guesses about English replies, and no measure of people.",
      disputes,
      disputeItem,
    ),
  );
  return { node: el("div.page", {}, el("h1.unseen", {}, "Arguments"), columns) };
}
