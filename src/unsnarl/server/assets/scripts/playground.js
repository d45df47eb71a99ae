// Paste some text or chat, and see what each analysis makes of it. Nothing is stored.

import { HUES } from "/report/scripts/archive.js";
import { el, isolated } from "/report/scripts/dom.js";
import { excerpt, percent } from "/report/scripts/format.js";
import { card, details, meter } from "/report/scripts/widgets.js";
import { ask, attempt, query } from "./api.js";
import { quotation } from "./editors.js";
import { earlierQuestions } from "./reader.js";
import { editedText } from "./words.js";

const EXAMPLE = `ada: anyone kno why my pump keeps stalling?
bo: is the meetup still on tmrw?
cy: @ada u probly have air in the line, bleed it
di: @bo no, that's wrong, it moved to friday
ada: @cy exactly, that fixed it. thx!`;

let draft = EXAMPLE;

const fact = (name, ...value) => el("div", {}, el("dt", {}, name), el("dd", {}, value));

function scores(byLabel, prefix = "") {
  const likeliest = Object.entries(byLabel)
    .sort((a, b) => b[1] - a[1])
    .slice(0, 3);
  const line = ([label, score]) => [isolated(prefix + label), meter(percent(score), score)];
  return el("div.scores", {}, likeliest.map(line));
}

function spelling({ text, edits }) {
  const change = ({ start, end, text: standard, score }) =>
    isolated(`${[...text].slice(start, end).join("")} → ${standard} ${percent(score)}`);
  return edits.length > 0 && fact("Spelling", details(...edits.map(change)));
}

function reply(message, byId) {
  const { id, parent, parent_score: score, thread_score: threadScore } = message;
  if (parent === id) return fact("Reply", `Starts a conversation: ${percent(score)}`);
  const odds = details(
    `this message ${percent(score)}`,
    `this conversation ${percent(threadScore)}`,
  );
  return fact("Answers", quotation(byId.get(parent)), odds);
}

function channel({ channel_scores: byChannel, suggest_reason: reason }) {
  if (Object.keys(byChannel).length < 2)
    return fact("Channel", el("span.muted", {}, "It needs a store with two channels or more."));
  const words =
    reason?.words.length > 0 && details("Because of", isolated(reason.words.join(", ")));
  const like = ({ text }) => el("p.parent", {}, "Like: ", isolated(excerpt(text, 160)));
  return fact("Channel", scores(byChannel, "#"), words, reason?.messages.map(like));
}

function result(message, byId, hues) {
  const { id, author, parent, stance, segment, segment_score: cut } = message;
  const isReply = parent && parent !== id;
  return el(
    `li.result.hue-${hues.get(message.thread ?? segment) % HUES}`,
    {},
    author && el("b", {}, isolated(author)),
    editedText(message),
    el(
      "dl.facts",
      {},
      message.edits && spelling(message),
      parent && reply(message, byId),
      isReply && stance && fact("Stance", el("b", {}, stance), scores(message.stance_scores)),
      cut > 0 &&
        parent !== id &&
        fact("Topic", `${segment === id ? "A new one" : "The same"}: ${percent(cut)} for a change`),
      !isReply && message.channel_scores && channel(message),
    ),
  );
}

export function playgroundView() {
  const text = el(
    "textarea",
    { rows: 12, maxlength: 20000, "aria-label": "Text or chat", dir: "auto" },
    draft,
  );
  const [results, similar] = [el("ol.results"), el("section.asked-before")];

  const run = attempt(async () => {
    draft = text.value;
    // The first time, the models have to load.
    results.replaceChildren(el("li.muted", {}, "Analysing…"));
    const messages = await ask("/api/playground", "POST", { text: draft }).finally(() =>
      results.replaceChildren(),
    );
    const byId = new Map(messages.map((each) => [each.id, each]));
    const strands = new Set(messages.map(({ thread, segment }) => thread ?? segment));
    const hues = new Map([...strands].map((strand, index) => [strand, index]));
    results.replaceChildren(...messages.map((each) => result(each, byId, hues)));
    const opening = excerpt(messages[0]?.text ?? "", 500);
    similar.replaceChildren(
      ...earlierQuestions(await ask(`/api/asked-before${query({ text: opening })}`)),
    );
  });

  const form = el(
    "form.card.editor.pinned",
    { onsubmit: run },
    el("h2", {}, "Paste text, or chat as “name: message”"),
    text,
    el(
      "div.controls",
      {},
      el("button.primary", {}, "Analyse"),
      el("span.muted", {}, "Nothing is stored."),
    ),
  );
  const columns = el("div.columns.even.tops", {}, form, card("Results", null, results, similar));
  return { node: el("div.page", {}, el("h1.unseen", {}, "Playground"), columns), update: run };
}
