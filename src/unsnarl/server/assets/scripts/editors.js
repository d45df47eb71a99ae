// One editor for each analysis. It takes what /api/messages gives, and a function that saves.
// The present answer is pressed, and pressing it again confirms it.

import { el, isolated } from "/report/scripts/dom.js";
import { excerpt, percent } from "/report/scripts/format.js";
import { attempt } from "./api.js";
import { facets } from "./facets.js";
import { wordEditor } from "./words.js";

const LIKELIEST_CHANNELS = 4;
const STANCES = { attack: "Disputes it", support: "Backs it", neutral: "Neither" };

export const quotation = ({ author, text }, selector = "p.parent") =>
  el(selector, {}, el("b", {}, isolated(author ?? "")), " ", isolated(excerpt(text, 300)));

function option(label, isChosen, score, save) {
  const odds = score > 0 && el("span.muted", {}, ` ${percent(score)}`);
  return el("button", { "aria-pressed": String(isChosen), onclick: attempt(save) }, label, odds);
}

const options = (...buttons) => el("div.options", {}, buttons);
const parentOf = ({ id, parent, before }) =>
  parent !== id && before.findLast((each) => each.id === parent);

function threads(message, save) {
  const score = message.parent_source === "inferred" ? message.parent_score : null;
  const choose = (parent, label) =>
    option(label, parent === message.parent, parent === message.parent && score, () =>
      save({ parent }),
    );
  const earlier = message.before.map((each) => choose(each.id, quotation(each, "span.line")));
  return el(
    "div.editor",
    {},
    // The column is reversed, so that it opens scrolled to the latest.
    el("div.options.earlier", {}, earlier.reverse()),
    options(choose(message.id, "None: it starts a conversation")),
  );
}

function segments(message, save) {
  if (message.thread === message.id) return el("p.muted", {}, "It starts its conversation.");
  const { id, segment, segment_score: score, before, thread } = message;
  const choose = (opens, label, odds) =>
    option(label, opens === (segment === id), odds, () => save({ opens }));
  const own = before.filter((each) => each.thread === thread).slice(-3);
  return el(
    "div.editor",
    {},
    own.length > 0 && el("p.muted", {}, "It comes after:"),
    own.map((each) => quotation(each)),
    options(choose(false, "Same topic", 1 - (score ?? 1)), choose(true, "New topic", score)),
  );
}

function stance(message, save) {
  const parent = parentOf(message);
  if (!parent) return el("p.muted", {}, "It answers no stored message.");
  const choose = ([stance, label]) =>
    option(label, stance === message.stance, message.stance_scores?.[stance], () =>
      save({ stance }),
    );
  const context = [el("p.muted", {}, "It answers:"), quotation(parent)];
  return el("div.editor", {}, context, options(Object.entries(STANCES).map(choose)));
}

function routing({ channel: own, suggest, channel_scores: scores = {} }, save) {
  const likeliest = Object.keys(scores).sort((a, b) => scores[b] - scores[a]);
  const offered = new Set(
    [own, suggest, ...likeliest.slice(0, LIKELIEST_CHANNELS)].filter(Boolean),
  );
  const choose = (channel) =>
    option(
      [isolated(`#${channel}`), channel === own && ", where it is"],
      channel === (suggest ?? own),
      scores[channel],
      () => save({ channel }),
    );
  const others = facets.channels
    .map(({ name }) => name)
    .filter((name) => name && !offered.has(name));
  const onchange = attempt(({ target }) => target.value && save({ channel: target.value }));
  const picker = el(
    "select",
    { "aria-label": "Another channel", onchange },
    el("option", { value: "" }, "Another…"),
    others.sort().map((value) => el("option", { value }, `#${value}`)),
  );
  return options([...offered].map(choose), others.length > 0 && picker);
}

export const EDITORS = {
  threads: { label: "Replies", question: "Which message does it answer?", draw: threads },
  normalize: { label: "Spelling", question: "How should it be spelled?", draw: wordEditor },
  stance: { label: "Stance", question: "Which side does it take?", draw: stance },
  segments: { label: "Topics", question: "Does the topic change here?", draw: segments },
  routing: { label: "Channels", question: "Where does it belong?", draw: routing },
};
