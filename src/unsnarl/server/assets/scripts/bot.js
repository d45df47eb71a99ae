// What the bot said, or in shadow mode would have said.

import { el, isolated, webLink } from "/report/scripts/dom.js";
import { counted, excerpt, moment, number } from "/report/scripts/format.js";
import { card, channelLabel, choice, details, empty } from "/report/scripts/widgets.js";
import { ask, attempt, query } from "./api.js";

const STEP = 20;
const MODES = { shadow: "Shadow mode", on: "On" };
const STATES = {
  shadow: "It records the nudges that it would send, and sends none.",
  on: "It sends nudges.",
};

function quoted(message, selector) {
  if (!message) return el("p.muted", {}, "This message has been deleted.");
  const { author, text } = message;
  return el(selector, {}, el("b", {}, isolated(author)), " ", isolated(excerpt(text, 600)));
}

function advice({ suggest, words, asked_before: question, answer }) {
  if (!suggest) return [el("p", {}, "Answered before:"), quoted(question, "p"), quoted(answer, "p")];
  const reason = words.length > 0 && [", going by ", isolated(words.join(", "))];
  return el("p", {}, "Belongs in ", channelLabel({ name: suggest }), reason);
}

function nudgeItem(nudge, onJudged) {
  const verdict = (label, outcome) => {
    const onclick = attempt(async () => {
      await ask(`/api/nudges/${nudge.code}`, "PUT", { outcome });
      for (const each of verdicts) each.setAttribute("aria-pressed", each === button);
      await onJudged();
    });
    const pressed = String(nudge.outcome === outcome);
    const button = el("button", { onclick, "aria-pressed": pressed }, label);
    return button;
  };
  const verdicts = [
    verdict("Good nudge", "right"),
    nudge.suggest ? verdict("It belongs here", "belongs") : verdict("Another question", "wrong"),
  ];
  return el(
    "li.question.editor",
    {},
    details(
      channelLabel({ name: nudge.channel }),
      moment(Date.parse(nudge.time) / 1000),
      nudge.mode === "on" ? "Sent" : "Not sent",
      webLink(nudge.message?.url, "Open"),
    ),
    quoted(nudge.message, "p.subject"),
    advice(nudge),
    el(
      "div.controls",
      {},
      nudge.outcome === "moved"
        ? el("span.badge.solved", {}, "Moved")
        : el("div.choice", { role: "group", "aria-label": "Verdict" }, verdicts),
    ),
  );
}

function figures({ messages, nudges }) {
  const { on = 0, shadow = 0, moved = 0, right = 0, belongs = 0, wrong = 0 } = nudges;
  return details(
    `${counted(messages, "message")} kept`,
    `${counted(shadow, "nudge")} in shadow mode`,
    `${number(on)} sent`,
    `${number(moved + right)} good`,
    `${number(belongs + wrong)} mistaken`,
  );
}

export async function botView(state) {
  const bots = await ask("/api/bots");
  if (!bots.length) return { node: empty("No bot has used this store. See: unsnarl bot --help") };
  const { workspace } = bots.find((each) => each.workspace === state.workspace) ?? bots[0];
  const [summary, list] = [el("div.editor"), el("ol.items", { id: "nudges" })];

  const switches = Object.entries(MODES).map(([mode, label]) => {
    const save = () => ask(`/api/bots${query({ workspace })}`, "PUT", { mode }).then(renew);
    return el("button", { id: `mode-${mode}`, onclick: attempt(save) }, label);
  });

  async function renew() {
    const bot = (await ask("/api/bots")).find((each) => each.workspace === workspace);
    for (const button of switches) {
      button.setAttribute("aria-pressed", button.id === `mode-${bot.mode}` && !bot.paused);
    }
    summary.replaceChildren(el("p", {}, bot.paused ? "Paused." : STATES[bot.mode]), figures(bot));
  }

  async function showMore() {
    const page = query({ workspace, limit: STEP, offset: list.children.length });
    const found = await ask(`/api/nudges${page}`);
    list.append(...found.map((nudge) => nudgeItem(nudge, renew)));
    more.hidden = found.length < STEP;
  }

  const more = el("button.more", { onclick: attempt(showMore) }, "Show more");
  await Promise.all([renew(), showMore()]);
  const names = Object.fromEntries(bots.map((each) => [each.workspace, each.workspace]));
  const none = !list.children.length && empty("None yet. Expect a few in 1,000 messages.");
  const node = el(
    "div.page",
    {},
    el("h1.unseen", {}, "Bot"),
    bots.length > 1 && choice("Workspace", "workspace", names, workspace),
    card(workspace, el("div.choice", { role: "group", "aria-label": "Mode" }, switches), summary),
    card("Nudges", null, none, list, more),
  );
  return { node };
}
