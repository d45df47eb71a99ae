// Channel health: what each channel is about, which overlap or divide, and what is misplaced.

import { el, isolated } from "./dom.js";
import { counted, excerpt, moment, number, percent, period, personName } from "./format.js";
import { originalLink } from "./message.js";
import { highlighted } from "./richtext.js";
import { changed, messageAddress } from "./state.js";
import { card, channelLabel, details, empty, longList, meter } from "./widgets.js";

const MATRIX_CHANNELS = 24;
const DRIFTED = 0.5;

const namedChannel = (name) => channelLabel({ name });
const openerCount = ({ fits }) => [...fits.values()].reduce((sum, count) => sum + count, 0);
const secondsOf = (time) => Date.parse(time) / 1000;

function wordChips(words) {
  const chip = (word) => el("span.chip", {}, isolated(word));
  return el("span.chips", {}, words.map(chip));
}

function misplacedItem({ message, suggest, score, own_score, reason }, pattern) {
  const precedent = ({ text }) => el("p.parent", {}, isolated(excerpt(text, 200)));
  const text = isolated(highlighted(excerpt(message.text, 280), pattern));
  return el(
    "li.question.misplaced",
    {},
    el("a.asked", { href: messageAddress(message), "data-stop": true }, text),
    details(
      isolated(personName(message.author)),
      [channelLabel(message.conversation.channel), ` ${percent(own_score)}`],
      moment(message.time),
      originalLink(message),
    ),
    el(
      "p",
      {},
      el("b", {}, "Fits ", namedChannel(suggest)),
      ` ${percent(Math.min(score, 0.99))} `,
      wordChips(reason?.words ?? []),
    ),
    reason?.messages.map(precedent),
  );
}

function misplacedCard({ archive, conversations, pattern }) {
  const { misplaced, too_early: tooEarly, beyond_limit: beyondLimit } = archive.health;
  const shown = new Set(conversations);
  const listed = misplaced
    .map((entry) => ({ ...entry, message: archive.messageAt.get(entry.position) }))
    .filter(({ message }) => shown.has(message?.conversation));
  const note = tooEarly
    ? ` ${counted(tooEarly, "opener")} came before there was enough history to judge by.`
    : "";
  const limit = beyondLimit
    ? ` Only the first 256 channels to appear are known, which leaves out ${counted(beyondLimit, "opener")}.`
    : "";
  return card(
    "Likely misplaced",
    null,
    el(
      "p.muted",
      {},
      "Each with the words and earlier messages that point elsewhere. These are guesses: ",
      `about 1 in 100 rightly placed openers gets one too.${note}${limit}`,
    ),
    listed.length
      ? longList("ol.items", listed, (each) => misplacedItem(each, pattern), 8)
      : empty("None was found."),
  );
}

function adviceItem(badge, heading, ...lines) {
  return el("li.question", {}, el("p", {}, el("span.badge", {}, badge), " ", heading), lines);
}

function mergeAdvice({ channels, shares }) {
  const [first, second] = channels;
  const [there, back] = shares.map(percent);
  return adviceItem(
    "Merge?",
    [namedChannel(first), " and ", namedChannel(second)],
    details(`${there} of the first's openers fit the second best, and ${back} the other way`),
  );
}

function splitAdvice({ name, topics }) {
  const topic = ({ share, words }) => el("p", {}, `${percent(share)} `, wordChips(words));
  return adviceItem("Split?", [namedChannel(name), " holds two topics"], topics.map(topic));
}

function driftAdvice({ name, periods }) {
  return adviceItem(
    "Drifted",
    [namedChannel(name), " has changed its subjects"],
    el("p", {}, "At first ", wordChips(periods[0].words)),
    el("p", {}, "Lately ", wordChips(periods.at(-1).words)),
  );
}

function adviceCard(channels, overlaps) {
  const names = new Set(channels.map(({ name }) => name));
  const advice = [
    ...overlaps.filter((pair) => pair.channels.some((name) => names.has(name))).map(mergeAdvice),
    ...channels.filter(({ topics }) => topics.length).map(splitAdvice),
    ...channels.filter(({ periods }) => periods.at(-1)?.drift >= DRIFTED).map(driftAdvice),
  ];
  return card(
    "Worth a look",
    null,
    advice.length
      ? longList("ol.items", advice, (item) => item, 8)
      : empty("No channels clearly overlap, divide or drift."),
  );
}

function periodItem({ start, end, words, drift }, index) {
  return el(
    "li",
    {},
    details(
      start && end ? period(secondsOf(start), secondsOf(end)) : `Part ${index + 1}`,
      index > 0 && meter(`${percent(drift)} drift`, drift),
    ),
    wordChips(words),
  );
}

function channelItem(channel, archive) {
  const { name, messages, about, fits, periods } = channel;
  const openers = openerCount(channel);
  const index = archive.channels.find((each) => each.name === name)?.index;
  return el(
    "li.question",
    {},
    el(
      "p",
      {},
      el("a", { href: changed({ channel: index }) }, namedChannel(name)),
      " ",
      wordChips(about),
    ),
    details(
      counted(messages, "message"),
      counted(openers, "opener"),
      openers && `${percent((fits.get(name) ?? 0) / openers)} fit here best`,
    ),
    periods.length > 0 && el("ol.periods", {}, periods.map(periodItem)),
  );
}

function confusionRow(channel, row, columns) {
  const openers = openerCount(channel);
  const cell = ({ name }) => {
    const count = channel.fits.get(name) ?? 0;
    const title = `${number(count)} of ${number(openers)} in #${channel.name} fit #${name} best`;
    const selector = name === channel.name ? "td.own" : "td";
    const share = count / openers;
    return el(selector, { title, "--share": share }, share >= 0.005 && Math.round(100 * share));
  };
  const heading = el("th", { scope: "row" }, `${row + 1} `, namedChannel(channel.name));
  return el("tr", {}, heading, el("td.size", {}, number(openers)), columns.map(cell));
}

function confusionCard(channels) {
  const scored = channels.filter(openerCount);
  const shown = scored.slice(0, MATRIX_CHANNELS);
  if (shown.length < 2) return null;
  const column = ({ name }, index) => el("th", { scope: "col", title: `#${name}` }, index + 1);
  const headings = ["Posted in", "Openers"].map((name) => el("th", { scope: "col" }, name));
  const matrix = el(
    "table.confusion",
    {},
    el("thead", {}, el("tr", {}, headings, shown.map(column))),
    el(
      "tbody",
      {},
      shown.map((channel, row) => confusionRow(channel, row, shown)),
    ),
  );
  return card(
    "Where openers fit best",
    scored.length > shown.length && el("span.muted", {}, `The ${shown.length} busiest channels`),
    el("p.muted", {}, "In percent of each row. Every opener was judged from earlier messages only."),
    el("div.sideways", { tabindex: 0, role: "group", "aria-label": "Confusion matrix" }, matrix),
  );
}

export function channelsView(view) {
  const { archive, state } = view;
  // A Map, since a channel may be called "constructor".
  const every = archive.health.channels.map((each) => ({
    ...each,
    fits: new Map(Object.entries(each.fits)),
  }));
  if (!every.length) return { node: empty("These messages were not routed, or have no channels.") };
  const chosen = archive.channels[state.channel];
  const channels = every.filter(({ name }) => !chosen || name === chosen.name);
  const node = el(
    "div.page",
    {},
    el("h1.unseen", {}, "Channels"),
    el(
      "div.columns",
      {},
      card(
        "What each channel is about",
        null,
        longList("ol.items", channels, (each) => channelItem(each, archive), 6),
      ),
      el("div.stack", {}, adviceCard(channels, archive.health.overlaps)),
    ),
    confusionCard(every),
    every.length > 1 && misplacedCard(view),
  );
  return { node };
}
