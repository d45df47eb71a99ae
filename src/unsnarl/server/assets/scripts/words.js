// A text with its edits marked, in which any word can be revised.

import { el, isolated } from "/report/scripts/dom.js";
import { percent } from "/report/scripts/format.js";
import { attempt } from "./api.js";

const WORD = /([\p{L}\p{M}\p{N}]+(?:['’][\p{L}\p{M}\p{N}]+)*)/u;
const LONGEST = 5000;
const REACHES = {
  null: "everywhere, unless it is a common word",
  true: "everywhere",
  false: "in this message only",
};

/** Words and edits as `{start, end, word, edit}`, with plain strings between them. */
function pieces({ text, edits = [] }) {
  // The server counts characters, where a string's own indexes count UTF-16 units.
  const characters = [...text].slice(0, LONGEST);
  const parts = [];
  let done = 0;
  const wordsUpTo = (end) =>
    characters
      .slice(done, end)
      .join("")
      .split(WORD)
      .forEach((word, index) => {
        const start = done;
        done += [...word].length;
        parts.push(index % 2 ? { start, end: done, word } : word);
      });
  for (const edit of edits.filter(({ end }) => end <= LONGEST)) {
    wordsUpTo(edit.start);
    parts.push({ ...edit, word: characters.slice(edit.start, edit.end).join(""), edit });
    done = edit.end;
  }
  wordsUpTo(LONGEST);
  return parts;
}

const marked = ({ word, edit }) =>
  edit ? [el("del", {}, word), " ", el("ins", {}, edit.text)] : word;

export const editedText = (message, draw = marked) =>
  el(
    "div.text.edited",
    { dir: "auto" },
    pieces(message).map((piece) => (typeof piece === "string" ? piece : draw(piece))),
  );

function revisionForm({ start, end, word, edit }, save) {
  const text = el("input", { value: edit?.text ?? word, required: true, maxlength: 200 });
  const reach = el(
    "select.reach",
    { "aria-label": "Where" },
    Object.entries(REACHES).map(([value, name]) => el("option", { value }, name)),
  );
  const saveAs = (read) =>
    attempt(() => save({ start, end, text: read(), everywhere: JSON.parse(reach.value) }));
  return el(
    "form.controls",
    { onsubmit: saveAs(() => text.value) },
    el("label", {}, "“", isolated(word), "” should read ", text),
    el("button.primary", {}, "Save"),
    edit && el("button", { type: "button", onclick: saveAs(() => word) }, "Keep as written"),
    reach,
  );
}

export function wordEditor(message, save) {
  const form = el("div", {}, el("p.muted", {}, "Click a word to revise it."));
  const button = (piece) => {
    const onclick = () => {
      form.replaceChildren(revisionForm(piece, save));
      form.querySelector("input").select();
    };
    const title = piece.edit && `${percent(piece.edit.score)} sure`;
    return el("button.word", { onclick, title }, marked(piece));
  };
  return el("div.editor", {}, editedText(message, button), form);
}
