// Questions by status, and how well they are answered.

import { MONTHS, datesOf } from "./charts.js";
import { saveCsv } from "./csv.js";
import { el, isWebAddress, isolated } from "./dom.js";
import {
  WALL,
  counted,
  duration,
  excerpt,
  isoTime,
  moment,
  number,
  percent,
  personName,
  wallTime,
} from "./format.js";
import { originalLink, reactionChips } from "./message.js";
import { highlighted } from "./richtext.js";
import { changed, messageAddress } from "./state.js";
import { answerFigures, grouped, largestFirst } from "./tally.js";
import {
  STATUS_NAMES,
  card,
  channelLabel,
  choice,
  details,
  empty,
  longList,
  meter,
  table,
} from "./widgets.js";

const MEANINGS = {
  unanswered:
    "No other person took these up. Bots, “same here” and the asker's own messages do not count.",
  unknown: "The export ends too soon after these, or leaves out their threads.",
  answered: "Someone took these up, but the asker did not say that it helped.",
  solved: "The asker said that it worked, gave thanks, or found the answer alone.",
};

/** People spread a question over several messages. */
const wholeText = ({ asked, rest }) => [asked, ...rest].map(({ text }) => text).join("\n");

const CSV_COLUMNS = {
  status: ({ status }) => status,
  channel: ({ asked }) => asked.conversation.channel.name,
  time: ({ asked }) => (asked.time === null ? "" : isoTime(asked.time)),
  author: ({ asked }) => asked.author.name,
  text: wholeText,
  title: ({ asked }) => asked.conversation.title,
  reactions: ({ asked }) =>
    Object.entries(asked.reactions ?? {})
      .map((pair) => pair.join(" "))
      .join(", "),
  bumps: ({ bumps }) => bumps,
  seconds_to_answer: ({ wait }) => wait,
  url: ({ asked }) => (isWebAddress(asked.url) ? asked.url : ""),
  id: ({ asked }) => asked.id,
};

/** Latest first. */
export function questionsOf(conversations) {
  const questions = conversations.flatMap((conversation) => conversation.questions);
  return questions.sort(({ asked: a }, { asked: b }) => b.time - a.time || b.position - a.position);
}

export function questionItem(question, pattern) {
  const { asked, answer, wait, bumps, reason } = question;
  const text = isolated(highlighted(excerpt(wholeText(question), 360), pattern));
  const reactions = reactionChips(asked);
  return el(
    "li.question",
    {},
    el("a.asked", { href: messageAddress(asked), "data-stop": true }, text),
    answer &&
      el(
        "p.parent",
        {},
        el("b", {}, isolated(personName(answer.author))),
        " ",
        isolated(excerpt(answer.text, 200)),
      ),
    details(
      isolated(personName(asked.author)),
      channelLabel(asked.conversation.channel),
      moment(asked.time),
      reason,
      bumps && `asked ${counted(bumps + 1, "time")}`,
      wait !== null && `answered in ${duration(wait)}`,
      reactions.length && el("span.chips", {}, reactions),
      originalLink(asked),
    ),
  );
}

function ratesTable(heading, groups, labelOf) {
  const cellsOf = ([key, { asked, rate, wait }]) => [
    labelOf(key),
    number(asked),
    meter(percent(rate), rate),
    duration(wait),
  ];
  return table([heading, "Asked", "Answered", "First answer"], groups, cellsOf, 12);
}

function rates({ channels, months }) {
  const channelLink = (channel) =>
    el("a", { href: changed({ channel: channel.index }) }, channelLabel(channel));
  const monthLink = (index) =>
    el("a", { href: changed(datesOf(MONTHS, index)) }, WALL.month(MONTHS.startOf(index)));
  return [
    card("By channel", null, ratesTable("Channel", channels, channelLink)),
    months.length > 0 && card("By month", null, ratesTable("Month", months, monthLink)),
    el(
      "p.muted",
      {},
      "Choose a channel to see its months. The rate leaves out questions of unknown status; the time is the median.",
    ),
  ];
}

const chosenStatus = ({ status }) => (Object.hasOwn(STATUS_NAMES, status) ? status : "unanswered");

export function questionsView({ conversations, state, pattern }) {
  const questions = questionsOf(conversations);
  const byStatus = grouped(questions, (question) => question.status);
  const listed = byStatus.get(chosenStatus(state)) ?? [];
  const dated = questions.filter(({ asked }) => asked.time !== null);
  const figuresOf = (groups) => [...groups].map(([key, own]) => [key, answerFigures(own)]);
  const figures = {
    counts: Object.fromEntries([...byStatus].map(([status, own]) => [status, own.length])),
    channels: figuresOf(
      largestFirst(grouped(questions, ({ asked }) => asked.conversation.channel)),
    ),
    months: figuresOf(grouped(dated, ({ asked }) => MONTHS.indexOf(wallTime(asked.time)))),
    listed,
    everyListed: () => listed,
  };
  return questionsPage(figures, state, pattern);
}

/** The web app has these figures counted by its server, and lists one page with a `pager`. */
export function questionsPage(figures, state, pattern) {
  const { counts, channels, listed, everyListed } = figures;
  if (!channels.length) return { node: empty("No questions were found.") };
  const status = chosenStatus(state);
  const option = ([value, name]) => [
    value,
    [name, el("span.count", {}, number(counts[value] ?? 0))],
  ];
  const save = async () => saveCsv(`${status}-questions.csv`, CSV_COLUMNS, await everyListed());

  const list = el(
    "section.card",
    {},
    el(
      "header",
      {},
      choice(
        "Status",
        "status",
        Object.fromEntries(Object.entries(STATUS_NAMES).map(option)),
        status,
      ),
      el("button", { onclick: save, disabled: !listed.length }, "Save as CSV"),
    ),
    el("p.muted", {}, MEANINGS[status]),
    listed.length
      ? longList("ol.items", listed, (each) => questionItem(each, pattern), 50)
      : empty("There are none."),
    figures.pager,
  );
  const columns = el("div.columns", {}, list, el("div.stack", {}, rates(figures)));
  return { node: el("div.page", {}, el("h1.unseen", {}, "Questions"), columns) };
}
