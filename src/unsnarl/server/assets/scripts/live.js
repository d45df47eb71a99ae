// Posts as they are written. A click shows one in standard spelling, ready to be revised.

import { el, isolated, webLink } from "/report/scripts/dom.js";
import { clock, excerpt, number } from "/report/scripts/format.js";
import { details, empty } from "/report/scripts/widgets.js";
import { ask, attempt, whileShown } from "./api.js";
import { wordEditor } from "./words.js";

const POLL = 400;
const MOST_ROWS = 100;
const STATES = {
  stopped: "Stopped",
  connecting: "Connecting",
  live: "Live",
  reconnecting: "Reconnecting",
};
const COUNTS = { shown: "shown", filtered: "filtered out", shed: "dropped", deleted: "deleted" };

const byline = ({ author, time }) =>
  details(isolated(excerpt(author ?? "", 40)), time && clock(Date.parse(time) / 1000));

function tuner({ sources, source, keywords }) {
  const option = ([value, label]) => el("option", { value, selected: value === source }, label);
  const picker = el("select", { "aria-label": "Source" }, Object.entries(sources).map(option));
  const words = el("input.grow", {
    value: keywords.join(", "),
    placeholder: "Keywords, with commas between",
    "aria-label": "Keywords",
  });
  const start = () =>
    ask("/api/live", "PUT", { source: picker.value, keywords: words.value.split(",") });
  return el(
    "form.controls",
    { onsubmit: attempt(start) },
    picker,
    words,
    el("button.primary", {}, "Start"),
    el("button", { type: "button", onclick: attempt(() => ask("/api/live", "DELETE")) }, "Stop"),
  );
}

export async function liveView() {
  const first = await ask("/api/live");
  const [status, list, pane] = [el("div"), el("ol.items.posts"), el("div.editor", { id: "post" })];
  let [latest, open] = [0, null];

  function show(serial, post) {
    open = serial;
    for (const row of list.querySelectorAll("button"))
      row.ariaCurrent = row.serial === serial || null;
    const save = async (revision) =>
      show(serial, await ask(`/api/live/${serial}`, "PUT", revision));
    pane.replaceChildren(
      el("div.controls", {}, byline(post), webLink(post.url, "Original ↗")),
      el("p.subject.normalized", { dir: "auto" }, post.normalized ?? post.text),
      wordEditor(post, save),
      post.corrections ? el("p.muted", {}, "Saved. This post is now kept in the store.") : "",
    );
  }

  function row({ serial, message }) {
    const onclick = attempt(async () => {
      show(serial, await ask(`/api/live/${serial}`));
      pane.scrollIntoView({ block: "nearest" });
    });
    const text = isolated(excerpt(message.text, 320));
    const button = el("button.post", { onclick, "data-stop": true }, text, byline(message));
    return el("li", {}, Object.assign(button, { serial }));
  }

  async function refresh() {
    const { posts, serials, state, error, counts } = await ask(`/api/live?after=${latest}`);
    const alive = new Set(serials);
    // Rows must not slide away from under the pointer.
    const isHeld = matchMedia("(hover: hover)").matches && list.matches(":hover");
    if (!isHeld) {
      list.prepend(...posts.map(row).reverse());
      latest = posts.at(-1)?.serial ?? latest;
    }
    list.querySelectorAll("button").forEach((each, index) => {
      if (index >= MOST_ROWS || !alive.has(each.serial)) each.parentNode.remove();
    });
    if (open && !alive.has(open)) {
      open = null;
      pane.replaceChildren(empty("That post has expired, or was deleted."));
    }
    status.replaceChildren(
      details(
        el(`span.badge${state === "live" ? ".solved" : ""}`, {}, STATES[state]),
        error,
        ...Object.entries(COUNTS).map(
          ([key, name]) => counts[key] && `${number(counts[key])} ${name}`,
        ),
        isHeld && "held while you point at it",
      ),
    );
  }

  pane.append(empty("Click a post to see it in standard spelling."));
  const limits = `At most ${first.rate} posts a second are shown, and the latest ${number(first.cap)} are held in memory. Only a post that you revise is stored.`;
  const columns = el(
    "div.columns.even.tops",
    {},
    el("section.card.editor", {}, tuner(first), status, list),
    el("section.card.pinned", {}, pane, el("p.muted", {}, limits)),
  );
  const node = el("div.page", {}, el("h1.unseen", {}, "Live"), columns);
  return { node, update: () => whileShown(node, refresh, POLL) };
}
