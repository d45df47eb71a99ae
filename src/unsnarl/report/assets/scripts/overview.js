// The first page: how much was said, when, where and by whom, and what needs attention.

import { activityChart, weekChart } from "./charts.js";
import { ORDERS, conversationItem } from "./conversations.js";
import { el, isolated } from "./dom.js";
import { counted, duration, number, percent, period, personName } from "./format.js";
import { questionItem, questionsOf } from "./questions.js";
import { chosenPeriod } from "./search.js";
import { viewAddress } from "./state.js";
import { answerFigures, grouped, largestFirst, timeSpan } from "./tally.js";
import { card, channelLabel, details, empty, meter, nothingMatches, table } from "./widgets.js";

const HIGHLIGHTS = 4;
const ROWS = 8;

function figure(value, label, href) {
  return el("a.figure", { href }, el("strong", {}, value), el("span", {}, label));
}

/** A table of channels or people, each of which leads to its conversations. */
function shares(heading, filter, groups, labelOf) {
  const cellsOf = ([key, messages, conversations]) => [
    el("a", { href: viewAddress("conversations", { [filter]: key.index }) }, labelOf(key)),
    meter(number(messages), messages / groups[0][1]),
    number(conversations),
  ];
  return table([heading, "Messages", "Conversations"], groups, cellsOf, ROWS);
}

function highlights(unanswered, longest, pattern) {
  return [
    card(
      "Waiting for an answer",
      el("a", { href: viewAddress("questions") }, "All questions"),
      unanswered.length
        ? el(
            "ol.items",
            {},
            unanswered.map((each) => questionItem(each, pattern)),
          )
        : empty("No question is known to be waiting."),
    ),
    card(
      "Longest conversations",
      el("a", { href: viewAddress("conversations", { order: "longest" }) }, "All conversations"),
      el(
        "ol.items",
        {},
        longest.map((each) => conversationItem(each, pattern)),
      ),
    ),
  ];
}

export function overviewView({ archive, conversations, state, pattern }) {
  if (!conversations.length) return { node: nothingMatches() };
  const messages = conversations.flatMap((each) => each.messages).filter(({ system }) => !system);
  const [since, until] = chosenPeriod(state);
  const dated = messages.filter(({ time }) => time !== null && time >= since && time < until);
  const named = messages.filter(({ author }) => author.name !== null);
  const channels = sizesBy(messages, ({ conversation }) => conversation.channel);
  const people = sizesBy(named, ({ author }) => author);
  const questions = questionsOf(conversations);
  const figures = {
    messages: messages.length,
    conversations: conversations.length,
    channels,
    channelCount: channels.length,
    people,
    personCount: people.length,
    answers: answerFigures(questions),
    span: dated.length ? timeSpan(dated) : null,
    activity: dated,
    week: dated,
    waiting: questions.filter(({ status }) => status === "unanswered").slice(0, HIGHLIGHTS),
    longest: conversations.toSorted(ORDERS.longest).slice(0, HIGHLIGHTS),
  };
  return overviewPage(figures, archive.sources, pattern);
}

/** Each key with its count of messages and of conversations, the largest first. */
function sizesBy(messages, keyOf) {
  return largestFirst(grouped(messages, keyOf)).map(([key, own]) => [
    key,
    own.length,
    new Set(own.map(({ conversation }) => conversation)).size,
  ]);
}

/** The web app has these figures counted by its server. */
export function overviewPage(figures, sources, pattern) {
  const { messages, conversations, channels, people, span, answers } = figures;
  const { asked, unanswered, rate, wait } = answers;
  const node = el(
    "div.page",
    {},
    el(
      "header.headline",
      {},
      el(
        "h1",
        {},
        `${counted(messages, "message")}, untangled into ${counted(conversations, "conversation")}`,
      ),
      details(
        sources.length &&
          (sources.length === 1 ? isolated(sources[0]) : counted(sources.length, "source")),
        span && period(...span),
        counted(figures.channelCount, "channel"),
        people.length && counted(figures.personCount, "person", "people"),
        el("a", { href: viewAddress("log") }, "See them untangle"),
      ),
    ),
    el(
      "div.figures",
      {},
      figure(number(asked), "questions asked", viewAddress("questions")),
      figure(percent(rate), "got an answer", viewAddress("questions", { status: "answered" })),
      figure(
        duration(wait),
        "to the first answer (median)",
        viewAddress("questions", { status: "answered" }),
      ),
      figure(number(unanswered), "still unanswered", viewAddress("questions")),
    ),
    span &&
      el(
        "div.columns",
        {},
        card("Activity", null, activityChart(figures.activity)),
        card("The week", null, weekChart(figures.week)),
      ),
    el("div.columns.even", {}, highlights(figures.waiting, figures.longest, pattern)),
    el(
      "div.columns.even",
      {},
      card("Channels", null, shares("Channel", "channel", channels, channelLabel)),
      people.length > 0 &&
        card(
          "People",
          null,
          shares("Person", "person", people, (each) => isolated(personName(each))),
        ),
    ),
  );
  return { node };
}
