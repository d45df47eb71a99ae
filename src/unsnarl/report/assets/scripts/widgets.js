// Small parts that several views use.

import { el, isolated } from "./dom.js";
import { channelName, number } from "./format.js";
import { go } from "./state.js";

export const STATUS_NAMES = {
  unanswered: "Unanswered",
  unknown: "Unknown",
  answered: "Answered",
  solved: "Solved",
};

export function statusBadge({ status, reason }) {
  return el(`span.badge.${status}`, {}, STATUS_NAMES[status], reason && `: ${reason}`);
}

export const channelLabel = (channel) => el("span.channel", {}, isolated(channelName(channel)));

/** Facts in a line, with dots between them. */
export function details(...facts) {
  return el(
    "span.details",
    {},
    facts.filter(Boolean).map((fact) => el("span", {}, fact)),
  );
}

export function card(heading, aside, ...children) {
  return el("section.card", {}, el("header", {}, el("h2", {}, heading), aside), children);
}

export const empty = (text) => el("p.empty", {}, text);
export const nothingMatches = () =>
  empty("Nothing matches. Try fewer words, or clear the filters.");

/** Buttons that choose the value of one setting. */
export function choice(label, setting, options, chosen) {
  const button = ([value, name]) => {
    const onclick = () => go({ [setting]: value }, { replace: true });
    const pressed = String(value === chosen);
    return el("button", { id: `${setting}-${value}`, "aria-pressed": pressed, onclick }, name);
  };
  return el(
    "div.choice",
    { role: "group", "aria-label": label },
    Object.entries(options).map(button),
  );
}

/**
 * Fills `list` a step at a time, starting around item `around`, and returns the buttons that
 * show more before and after. However long the list, the page stays small.
 */
export function inSteps(list, items, draw, step, around = 0) {
  let first = around < step ? 0 : around - (step >> 1);
  let last = first;
  const earlier = el("button.more", { onclick: () => focusFirst(grow(-1)) });
  const later = el("button.more", { onclick: () => focusFirst(grow(1)) });

  function grow(direction) {
    const [from, to] = direction > 0 ? [last, last + step] : [Math.max(first - step, 0), first];
    const drawn = items.slice(from, to).map((item, index) => draw(item, from + index));
    list[direction > 0 ? "append" : "prepend"](...drawn);
    [first, last] = [Math.min(first, from), Math.max(last, from + drawn.length)];
    [earlier.hidden, later.hidden] = [first === 0, last === items.length];
    earlier.textContent = `Show earlier (${number(first)} left)`;
    later.textContent = `Show more (${number(items.length - last)} left)`;
    return drawn;
  }

  grow(1);
  return [earlier, later];
}

function focusFirst([node]) {
  node?.querySelector("a, button")?.focus();
}

export function longList(selector, items, draw, step, around) {
  const list = el(selector);
  const [earlier, later] = inSteps(list, items, draw, step, around);
  return [earlier, list, later];
}

/** `cellsOf` gives a row's heading, then its figures. */
export function table(headings, rows, cellsOf, step) {
  const body = el("tbody");
  const draw = (row) => {
    const [heading, ...cells] = cellsOf(row);
    return el(
      "tr",
      {},
      el("th", { scope: "row" }, heading),
      cells.map((cell) => el("td", {}, cell)),
    );
  };
  const [, more] = inSteps(body, rows, draw, step);
  const head = el(
    "thead",
    {},
    el(
      "tr",
      {},
      headings.map((name) => el("th", { scope: "col" }, name)),
    ),
  );
  return [el("table", {}, head, body), more];
}

/** A figure with a bar beside it, filled to `share`. */
export function meter(label, share) {
  return el("span.meter", {}, el("span.bar", { "--share": share ?? 0 }), el("span", {}, label));
}

/** Turns the pages of a list. `turnTo` is given the index of a page's first item. */
export function pager({ first, size, total }, [back, forth], turnTo) {
  if (total <= size) return null;
  const turn = (id, label, index) =>
    el(
      "button",
      { id, disabled: index < 0 || index >= total, onclick: () => turnTo(index) },
      label,
    );
  const range = `${number(first + 1)}–${number(Math.min(first + size, total))} of ${number(total)}`;
  const slider = { id: "page", type: "range", "aria-label": "Page", "aria-valuetext": range };
  const onchange = ({ target }) => turnTo(target.valueAsNumber);
  return el(
    "div.pager",
    {},
    turn("earlier", back, first - size),
    el("input", { ...slider, step: size, max: total - 1, value: first, onchange }),
    turn("later", forth, first + size),
    el("span.muted", {}, range),
  );
}
