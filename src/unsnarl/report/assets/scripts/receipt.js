// The account of the run: what was read, what was left out or guessed, and by which models.

import { el, isolated } from "./dom.js";
import { counted, day, number, zoneName } from "./format.js";
import { card, longList } from "./widgets.js";

const GLOSSARY = [
  ["Recorded", "The platform itself stored which message this one answers."],
  [
    "Inferred 70%",
    "A model chose the message that this one answers, and expects to be right 70 times in 100.",
  ],
  [
    "Conversation 90%",
    "The chance that it is in the right conversation, even if it answers another message there.",
  ],
  ["Doubtful", "That chance is under 60%."],
  [
    "Titles and questions",
    "Found from the wording, by rules for English and Russian. Some will be wrong.",
  ],
];
const PRIVACY = [
  "Privacy",
  "This file holds the text of the chat. It loads nothing and sends nothing.",
];

/** What the report's own size limit left out, or nothing. */
export function leftOutNotice({ leftOut: { messages, conversations, until }, limits }) {
  if (!messages) return "";
  const which = conversations
    ? `, with the ${counted(conversations, "oldest conversation")}${until === null ? "" : ` (up to ${day(until)})`}`
    : " from the end of one very long conversation";
  return (
    `Left out of this report and its figures: ${counted(messages, "message")}${which}. ` +
    `A report holds ${number(limits.messages)} messages and ${number(limits.characters)} characters. ` +
    "To explore all of it, run “unsnarl import” on the export and then “unsnarl serve”. " +
    "Or make another report with --channel, --since or --until."
  );
}

function facts(heading, pairs) {
  const draw = ([name, value]) =>
    el("div", {}, el("dt", {}, isolated(name)), el("dd", {}, isolated(value)));
  return pairs.length > 0 && card(heading, null, longList("dl.facts", pairs, draw, 30));
}

function remarks(heading, lines) {
  const draw = (line) => el("li", {}, isolated(line));
  return lines.length > 0 && card(heading, null, longList("ul.remarks", lines, draw, 30));
}

export function receiptCards(receipt) {
  const reasons = (label, counts) =>
    Object.entries(counts).map(([reason, count]) => [`${label}: ${reason}`, count]);
  const counts = [
    ["Messages read", receipt.messages],
    ["System rows", receipt.system],
    ["Repeats", receipt.repeats],
    ...reasons("Left out", receipt.left_out),
    ...reasons("Skipped", receipt.skipped),
  ];
  return [
    facts("Sources", receipt.sources),
    facts(
      "Records",
      counts.map(([name, count]) => [name, number(count)]),
    ),
    remarks("Damaged records", receipt.skipped_at),
    remarks("Guesses", receipt.guesses),
    remarks("Notes", receipt.notes),
    facts("Models", Object.entries(receipt.models)),
  ];
}

export const glossaryCard = (...more) =>
  facts("How to read it", [...GLOSSARY, ["Times", `All are in ${zoneName}.`], ...more]);

export function receiptView({ archive: { receipt, version } }) {
  const node = el(
    "div.page.narrow",
    {},
    el(
      "header.headline",
      {},
      el("h1", {}, "How this report was made"),
      el("p.muted", {}, `By unsnarl ${version}.`),
    ),
    receipt && receiptCards(receipt),
    glossaryCard(PRIVACY),
  );
  return { node };
}
