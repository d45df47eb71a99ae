// Search and filters. They choose whole conversations, so a match is always read in its context.

import { DAY, wallTime } from "./format.js";

const lowered = new WeakMap();

function searchable(conversation) {
  if (!lowered.has(conversation)) {
    const parts = conversation.messages.flatMap((message) => [
      message.written ?? message.text,
      message.normalized ?? "",
      message.author.name ?? "",
      ...(message.attachments ?? []),
    ]);
    lowered.set(conversation, [conversation.title, ...parts].join("\n").toLowerCase());
  }
  return lowered.get(conversation);
}

function searchTerms(query = "") {
  return [...query.toLowerCase().matchAll(/"([^"]+)"|[^\s"]+/g)].map((term) => term[1] ?? term[0]);
}

/** Finds the terms of a query in a text, for `split`; null when there are none. */
export function termPattern(query) {
  const terms = searchTerms(query).map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return terms.length ? new RegExp(`(${terms.join("|")})`, "i") : null;
}

/** The dates of the filters, as [since, until) in seconds of wall time. */
export function chosenPeriod({ from, to }) {
  const [since, last] = [from, to].map((date) => Date.parse(date) / 1000);
  return [Number.isNaN(since) ? -Infinity : since, Number.isNaN(last) ? Infinity : last + DAY];
}

export function matching(archive, state) {
  const [channel, person] = [archive.channels[state.channel], archive.people[state.person]];
  const [since, until] = chosenPeriod(state);
  const inPeriod = ({ time }) => time !== null && wallTime(time) >= since && wallTime(time) < until;
  const terms = searchTerms(state.q);
  return archive.conversations.filter(
    (each) =>
      (!channel || each.channel === channel) &&
      (!person || each.messages.some((message) => message.author === person)) &&
      (!(state.from || state.to) || each.messages.some(inPeriod)) &&
      terms.every((term) => searchable(each).includes(term)),
  );
}
