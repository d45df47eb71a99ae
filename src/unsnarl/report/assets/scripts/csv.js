// Saves rows as a CSV file.

import { el } from "./dom.js";

function csvCell(value) {
  const text = String(value ?? "");
  // A spreadsheet runs a cell that opens with one of these, even after spaces or in quotes.
  const inert = /^[\s\0]*[=+\-@＝＋－＠]|^[\t\r\n]/.test(text) ? `'${text}` : text;
  return `"${inert.replaceAll('"', '""')}"`;
}

/** `columns` maps each heading to a function of an item. */
export function saveCsv(filename, columns, items) {
  const cellsOf = (item) => Object.values(columns).map((cell) => cell(item));
  const lines = [Object.keys(columns), ...items.map(cellsOf)].map(
    (cells) => `${cells.map(csvCell).join(",")}\r\n`,
  );
  // Without the byte order mark, Excel does not read the file as UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  el("a", { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
