// A channel as it was written, coloured by conversation, and the same messages untangled.

import { el, isolated, svg } from "./dom.js";
import { channelName, counted, day, number } from "./format.js";
import { authorLabel, dayBreak, linkLabel, messageBody, timeLabel } from "./message.js";
import { go, messageAddress } from "./state.js";
import { drawStrands } from "./strands.js";
import { grouped } from "./tally.js";
import { choice, details, nothingMatches, pager } from "./widgets.js";

const PAGE = 150;
const GLIDE = { duration: 650, easing: "cubic-bezier(.3, 0, .1, 1)" };

/** Each channel's messages in their original order, the most tangled channel first. */
function logsOf(conversations) {
  const messages = conversations
    .flatMap((each) => each.messages)
    .sort((a, b) => a.position - b.position);
  const resumptions = (log) =>
    log.filter((message, index) => {
      const { conversation } = message;
      return conversation.messages[0] !== message && log[index - 1].conversation !== conversation;
    }).length;
  return [...grouped(messages, ({ conversation }) => conversation.channel)]
    .map(([channel, log]) => ({ channel, log, tangle: resumptions(log) }))
    .sort((a, b) => b.tangle - a.tangle);
}

function logRow(message, previous, pattern) {
  const { conversation } = message;
  const isNamed = !conversation.system && conversation !== previous?.conversation;
  const title =
    isNamed &&
    el("a", { href: messageAddress(message), "data-stop": true }, isolated(conversation.title));
  const node = el(
    `div.row.hue-${conversation.hue}${message.system ? ".system" : ""}`,
    { "data-conversation": conversation.index },
    timeLabel(message) ?? el("span"),
    authorLabel(message, pattern),
    el("div.said", {}, messageBody(message, pattern)),
    el("div.belongs", {}, title, !message.system && linkLabel(message, { brief: true })),
  );
  return { message, conversation, node };
}

/** `above` is a message whose day has been named already. */
function withDays(rows, above) {
  return rows.map(({ message, node }, index) => [
    dayBreak(message, rows[index - 1]?.message ?? above),
    node,
  ]);
}

function strandHeading(conversation, rows) {
  if (conversation.system) return null;
  const [shown, total] = [rows.length, conversation.size];
  const size =
    shown < total ? `${number(shown)} of ${counted(total, "message")}` : counted(total, "message");
  const link = el(
    "a",
    { href: messageAddress(conversation.messages[0]), "data-stop": true },
    isolated(conversation.title),
  );
  return el(
    `h2.strand.hue-${conversation.hue}`,
    {},
    link,
    details(size, day(rows[0].message.time)),
  );
}

/** Moves rows to their new places in sight of the reader, who can then see where each one went. */
function glide(rows, canvas, rearrange) {
  const before = rows.map(({ node }) => node.offsetTop);
  rearrange();
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const shifts = rows.map(({ node }, index) => before[index] - node.offsetTop);
  rows.forEach(({ node }, index) =>
    node.animate({ translate: [`0 ${shifts[index]}px`, "0 0"] }, GLIDE),
  );
  for (const node of canvas.parentNode.querySelectorAll("svg, .strand, .day")) {
    node.animate({ opacity: [0, 0, 1] }, GLIDE.duration);
  }
}

/** Pointing at a message, or focusing it, brings out the rest of its conversation. */
function spotlight({ currentTarget: sheet, target, type }) {
  const lit = type === "pointerleave" ? undefined : target.closest(".row")?.dataset.conversation;
  if (lit === sheet.lit) return;
  sheet.lit = lit;
  for (const node of sheet.querySelectorAll("[data-conversation]")) {
    node.classList.toggle("lit", node.dataset.conversation === lit);
  }
}

function channelPicker(logs, chosen) {
  const option = ({ channel, log }) =>
    el("option", { value: log[0].position, selected: log === chosen }, channelName(channel));
  const onchange = ({ target }) => go({ page: target.value, at: null });
  return el(
    "select",
    { id: "log-channel", "aria-label": "Channel of the log", onchange },
    logs.map(option),
  );
}

export function logView({ archive, matches, state, pattern }) {
  const logs = logsOf(matches);
  if (!logs.length) return { node: nothingMatches() };
  const sought = archive.messageAt.get(Number(state.at));
  const anchor = sought ?? archive.messageAt.get(Number(state.page));
  const { log } = logs.find(({ channel }) => channel === anchor?.conversation.channel) ?? logs[0];
  const first = PAGE * Math.floor(Math.max(log.indexOf(anchor), 0) / PAGE);
  const turnTo = (index) => go({ page: log[index].position, at: null }, { replace: true });
  const tools = [
    logs.length > 1 && channelPicker(logs, log),
    pager({ first, size: PAGE, total: log.length }, ["← Earlier", "Later →"], turnTo),
  ];
  return logSheet(log.slice(first, first + PAGE), sought, tools, pattern);
}

/** One page of a channel, scrolled to the message that is `sought`. */
export function logSheet(messages, sought, tools, pattern) {
  const rows = messages.map((message, index) => logRow(message, messages[index - 1], pattern));
  const strands = [...grouped(rows, ({ conversation }) => conversation)];

  const canvas = svg("svg", { class: "strands", "aria-hidden": "true" });
  const lines = el("div");
  const sheet = el(
    "div.sheet",
    { onpointerover: spotlight, onpointerleave: spotlight, onfocusin: spotlight },
    canvas,
    lines,
  );
  const modes = choice("Arrangement", "mode", { written: "As written", untangled: "Untangled" });
  const toolbar = el("div.toolbar", {}, modes, tools);
  let arranged = null;
  new ResizeObserver(() => lines.isConnected && drawStrands(canvas, arranged)).observe(lines);

  function arrange(untangled) {
    const parts = untangled
      ? strands.map(([conversation, own]) => [
          strandHeading(conversation, own),
          withDays(own, own[0].message),
        ])
      : withDays(rows);
    arranged = untangled ? strands.flatMap(([, own]) => own) : rows;
    sheet.classList.toggle("untangled", untangled);
    lines.replaceChildren(...parts.flat(Infinity).filter(Boolean));
    [...modes.children].forEach(
      (button, index) => (button.ariaPressed = String(index === Number(untangled))),
    );
    drawStrands(canvas, arranged);
  }

  function update({ mode }) {
    const rearrange = () => arrange(mode === "untangled");
    if (arranged) return glide(rows, canvas, rearrange);
    rearrange();
    const target = rows.find(({ message }) => message === sought)?.node;
    target?.classList.add("sought");
    target?.scrollIntoView({ block: "center" });
  }

  return {
    node: el("div.page.log", {}, el("h1.unseen", {}, "Log"), toolbar, sheet),
    update,
    updates: ["mode"],
  };
}
