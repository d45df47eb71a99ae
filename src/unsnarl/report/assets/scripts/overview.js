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

const conversationsAmong = (messages) => new Set(messages.map(({ conversation }) => conversation));

/** A table of groups of messages, each of which leads to its conversations. */
function shares(heading, filter, groups, labelOf) {
  const cellsOf = ([key, messages]) => [
    el("a", { href: viewAddress("conversations", { [filter]: key.index }) }, labelOf(key)),
    meter(number(messages.length), messages.length / groups[0][1].length),
    number(conversationsAmong(messages).size),
  ];
  return table([heading, "Messages", "Conversations"], groups, cellsOf, ROWS);
}

function highlights(conversations, questions, pattern) {
  const unanswered = questions.filter(({ status }) => status === "unanswered").slice(0, HIGHLIGHTS);
  const longest = conversations.toSorted(ORDERS.longest).slice(0, HIGHLIGHTS);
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
  const channels = largestFirst(grouped(messages, ({ conversation }) => conversation.channel));
  const people = largestFirst(grouped(named, ({ author }) => author));
  const questions = questionsOf(conversations);
  const { unanswered, rate, wait } = answerFigures(questions);
  const { sources } = archive;

  const node = el(
    "div.page",
    {},
    el(
      "header.headline",
      {},
      el(
        "h1",
        {},
        `${counted(messages.length, "message")}, untangled into ${counted(conversations.length, "conversation")}`,
      ),
      details(
        sources.length &&
          (sources.length === 1 ? isolated(sources[0]) : counted(sources.length, "source")),
        dated.length && period(...timeSpan(dated)),
        counted(channels.length, "channel"),
        people.length && counted(people.length, "person", "people"),
        el("a", { href: viewAddress("log") }, "See them untangle"),
      ),
    ),
    el(
      "div.figures",
      {},
      figure(number(questions.length), "questions asked", viewAddress("questions")),
      figure(percent(rate), "got an answer", viewAddress("questions", { status: "answered" })),
      figure(
        duration(wait),
        "to the first answer (median)",
        viewAddress("questions", { status: "answered" }),
      ),
      figure(number(unanswered), "still unanswered", viewAddress("questions")),
    ),
    dated.length > 0 &&
      el(
        "div.columns",
        {},
        card("Activity", null, activityChart(dated)),
        card("The week", null, weekChart(dated)),
      ),
    el("div.columns.even", {}, highlights(conversations, questions, pattern)),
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
