// A message's text with its code, links, quotations and search matches marked.

import { el, webLink } from "./dom.js";
import { withEmoji } from "./emoji.js";
import { counted } from "./format.js";

const MARKUP =
  /```(?:[\w+-]{1,16}\n|\n)?([^]*?)\n?```\n?|`([^`\n]+)`|(https?:\/\/[^\s<>"`]+)|^> (.*)\n?/gim;
const FOLDED_LENGTH = 1200;
const FOLDED_LINES = 16;

export function highlighted(text, pattern) {
  if (!pattern) return text;
  return text.split(pattern).map((part, index) => (index % 2 ? el("mark", {}, part) : part));
}

/** Where an address ends and the sentence around it goes on. */
function addressLength(url) {
  const trailing = url.includes("(") ? ".,;:!?'*]" : ".,;:!?'*])";
  let length = url.length;
  while (trailing.includes(url[length - 1])) length -= 1;
  return length;
}

function marked(text, pattern) {
  const parts = [];
  let done = 0;
  for (const match of text.matchAll(MARKUP)) {
    const [whole, block, code, url, quoted] = match;
    parts.push(highlighted(withEmoji(text.slice(done, match.index)), pattern));
    const taken = url ? url.slice(0, addressLength(url)) : whole;
    if (url) parts.push(webLink(taken, highlighted(taken, pattern)));
    else if (quoted !== undefined) parts.push(el("blockquote", {}, highlighted(quoted, pattern)));
    else parts.push(el(code ? "code" : "pre", { dir: "ltr" }, highlighted(code ?? block, pattern)));
    done = match.index + taken.length;
  }
  return [parts, highlighted(withEmoji(text.slice(done)), pattern)];
}

/** A long text is folded, unless that could hide what was searched for. */
export function richText({ text, cut }, pattern) {
  const note =
    cut && el("p.muted", {}, `${counted(cut, "more character")} left out of this report.`);
  const body = el("div.text", { dir: "auto" }, marked(text, pattern), note || null);
  const isLong = text.length > FOLDED_LENGTH || text.split("\n").length > FOLDED_LINES;
  if (!isLong || pattern?.test(text)) return body;
  body.classList.add("folded");
  const toggle = ({ target }) => {
    const isFolded = body.classList.toggle("folded");
    target.textContent = isFolded ? "Show all" : "Show less";
    target.ariaExpanded = String(!isFolded);
  };
  return [body, el("button.link", { onclick: toggle, "aria-expanded": "false" }, "Show all")];
}
