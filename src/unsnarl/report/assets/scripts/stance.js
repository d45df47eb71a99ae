// The side that a reply takes, and the tree of such replies in one conversation.

import { el, isolated } from "./dom.js";
import { counted, excerpt, personName } from "./format.js";
import { changed } from "./state.js";
import { longList } from "./widgets.js";

const SIDE_VERBS = { attack: "Disputes", support: "Backs" };
const DEEPEST_INDENT = 8;

export function stanceBadge({ side }) {
  if (!side) return null;
  const [name, score] = side;
  const title = `Inferred: ${Math.min(score, 99)}% likely to ${name} the message that it answers`;
  return el(`span.badge.${name}`, { title }, SIDE_VERBS[name]);
}

/** The web app has counted them, as it sends only a part of each conversation. */
export function sideCount(conversation, name) {
  const isTaken = ({ side }) => side?.[0] === name;
  return conversation[`${name}s`] ?? conversation.messages.filter(isTaken).length;
}

export function sideSummary(conversation) {
  const [attacks, supports] = Object.keys(SIDE_VERBS).map((name) => sideCount(conversation, name));
  return `${counted(attacks, "attack")}, ${counted(supports, "support")}`;
}

/** The replies that take a side and all that leads to them, depth first, each with its depth. */
function argumentRows({ messages }) {
  const above = ({ parent, position }) => (parent?.position < position ? parent : null);
  const shown = new Set();
  for (let message of messages.filter(({ side }) => side))
    for (; message && !shown.has(message); message = above(message)) shown.add(message);
  const below = new Map([null, ...shown].map((message) => [message, []]));
  for (const message of messages) if (shown.has(message)) below.get(above(message)).push(message);

  const rows = [];
  const waiting = below.get(null).map((message) => [message, 0]).reverse();
  while (waiting.length) {
    const [message, depth] = waiting.pop();
    rows.push([message, depth]);
    for (const reply of below.get(message).toReversed()) waiting.push([reply, depth + 1]);
  }
  return rows;
}

function argumentRow([message, depth]) {
  return el(
    `li.edge.${message.side?.[0] ?? "plain"}`,
    { "--depth": Math.min(depth, DEEPEST_INDENT), "aria-level": depth + 1 },
    el(
      "a",
      { href: changed({ at: message.position, tree: null }) },
      stanceBadge(message),
      el("b", {}, isolated(personName(message.author))),
      isolated(excerpt(message.text, 200)),
    ),
  );
}

export function argumentTree(conversation, open) {
  const rows = argumentRows(conversation);
  if (!rows.length) return null;
  return el(
    "details.argument",
    { open },
    el("summary", {}, "Argument tree ", el("span.muted", {}, sideSummary(conversation))),
    longList("ol", rows, argumentRow, 100),
  );
}
