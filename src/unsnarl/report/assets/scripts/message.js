// The parts of one message.

import { HUES } from "./archive.js";
import { el, isolated, webLink } from "./dom.js";
import { emojiNamed } from "./emoji.js";
import { clock, day, excerpt, isoTime, moment, personName, zoneName } from "./format.js";
import { highlighted, richText } from "./richtext.js";
import { otherSpelling } from "./spelling.js";
import { stanceBadge } from "./stance.js";
import { messageAddress } from "./state.js";
import { statusBadge } from "./widgets.js";

const DOUBTFUL_BELOW = 60;

export function timeLabel({ time }, format = clock) {
  if (time === null) return null;
  const title = `${moment(time)}, ${zoneName}`;
  return el("time", { datetime: isoTime(time), title }, format(time));
}

export function authorLabel({ author, bot }, pattern) {
  const name = isolated(highlighted(personName(author), pattern));
  return el("span.author", {}, name, bot && el("span.badge", {}, "bot"));
}

export const originalLink = ({ url }) => webLink(url, "Original ↗");

/** Says whether a link was recorded or inferred, and how sure the inference is. */
export function linkLabel(message, { brief = false } = {}) {
  const { parent, parentScore, threadScore } = message;
  const starts = parent === message;
  if (message.corrected) return el("span.source", {}, "corrected");
  if (parentScore === null) return starts ? null : el("span.source", {}, "recorded");
  // A model is never certain, however its score rounds.
  const [link, thread] = [parentScore, threadScore].map((score) => `${Math.min(score, 99)}%`);
  const title = starts
    ? `Inferred: ${link} likely to start a conversation`
    : `Inferred: ${link} likely to answer that message, ${thread} likely to be in this conversation`;
  const label = starts ? `inferred start ${link}` : `inferred ${link}`;
  const isDoubtful = threadScore < DOUBTFUL_BELOW;
  const more = brief || starts ? isDoubtful && " · doubtful" : ` · conversation ${thread}`;
  return el(`span.source.inferred${isDoubtful ? ".doubtful" : ""}`, { title }, label, more);
}

export function reactionChips({ reactions = {} }) {
  const chip = ([name, count]) => el("span.chip", {}, isolated(emojiNamed(name)), ` ${count}`);
  return Object.entries(reactions).map(chip);
}

export function messageBody(message, pattern) {
  const files = (message.attachments ?? []).map((name) =>
    el("span.chip", {}, "File: ", isolated(highlighted(name, pattern))),
  );
  const chips = [...files, ...reactionChips(message)];
  return [
    message.text ? richText(message, pattern) : !files.length && el("div.muted", {}, "(no text)"),
    otherSpelling(message, pattern),
    chips.length > 0 && el("div.chips", {}, chips),
  ];
}

/** A line for the day, where it differs from that of the message before. */
export function dayBreak(message, previous) {
  const date = day(message.time);
  return date && date !== day(previous?.time ?? null) ? el("p.day", {}, date) : null;
}

/** What a message answers, unless that is simply the message above. */
function parentLine(message, previous) {
  const { parent } = message;
  if (parent === message || parent === previous) return null;
  if (!parent) return el("p.parent", {}, "Answers a message that is not shown here");
  return el(
    "a.parent",
    { href: messageAddress(parent) },
    el("span.unseen", {}, "Answers "),
    el("b", {}, isolated(personName(parent.author))),
    " ",
    isolated(excerpt(parent.text, 140)),
  );
}

function avatar({ author }) {
  const [initial] = author.name?.match(/[\p{L}\p{N}]/u) ?? ["·"];
  return el(
    `span.avatar.hue-${author.index % HUES}`,
    { "aria-hidden": "true" },
    initial.toUpperCase(),
  );
}

/** A message as it is read in its conversation. */
export function fullMessage(message, previous, pattern) {
  const header = el(
    "header",
    {},
    authorLabel(message, pattern),
    timeLabel(message),
    message.question && statusBadge(message.question),
    message.isAnswer && el("span.badge.answered", {}, "First answer"),
    message.verdict && el("span.badge.solved", {}, message.verdict),
    stanceBadge(message),
    el("span.provenance", {}, linkLabel(message), originalLink(message), message.tool?.()),
  );
  return el(
    "li",
    {},
    message.topic && el("h3.topic", {}, isolated(highlighted(message.topic, pattern))),
    dayBreak(message, previous),
    el(
      "article.message",
      { "data-position": message.position, tabindex: -1 },
      avatar(message),
      el("div", {}, header, parentLine(message, previous), messageBody(message, pattern)),
    ),
  );
}
