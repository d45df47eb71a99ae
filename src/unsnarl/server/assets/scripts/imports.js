// Dropping in an export, and the receipts of earlier ones.

import { el, isolated } from "/report/scripts/dom.js";
import { counted, moment, number } from "/report/scripts/format.js";
import { glossaryCard, receiptCards } from "/report/scripts/receipt.js";
import { card } from "/report/scripts/widgets.js";
import { UNREACHABLE, ask, attempt, query, refusal } from "./api.js";
import { facets, renewFacets } from "./facets.js";
import { importedText, jobLine, jobList } from "./jobs.js";

/** Only XMLHttpRequest tells how far an upload has got. */
function upload(file, options, limit, list) {
  const request = new XMLHttpRequest();
  const line = jobLine(`Upload: ${file.name}`, () => request.abort());
  const fail = (error) => line.show({ state: "failed", error });
  list.prepend(line.node);
  if (file.size > limit) return fail("This is over the limit. `unsnarl import` has none.");
  line.show({ state: "uploading" });
  request.upload.onprogress = ({ loaded, total }) =>
    line.show({ state: "uploading", done: loaded, total });
  request.onload = () =>
    request.status === 202 ? line.node.remove() : fail(refusal(request.status, request.response));
  request.onerror = () => fail(file.type ? UNREACHABLE : "It cannot be sent. Zip a folder first.");
  request.onabort = () => line.show({ state: "cancelled" });
  request.responseType = "json";
  request.open("POST", `/api/imports${query({ name: file.name, ...options })}`);
  request.send(file);
}

function dropZone(limit, list) {
  const isPrivate = el("input", { type: "checkbox" });
  const zone = el("input", { placeholder: "UTC", size: 14 });
  const order = el(
    "select",
    {},
    Object.entries({ "": "guess", true: "3 April", false: "March 4" }).map(([value, name]) =>
      el("option", { value }, name),
    ),
  );
  const send = (files) => {
    const options = {
      include_private: isPrivate.checked,
      timezone: zone.value.trim(),
      day_first: order.value,
    };
    for (const file of files) upload(file, options, limit, list);
  };
  const onchange = ({ target }) => {
    send(target.files);
    target.value = "";
  };
  const ondrop = (event) => {
    event.preventDefault();
    send(event.dataTransfer.files);
  };
  return [
    el(
      "label.drop",
      { ondrop, ondragover: (event) => event.preventDefault() },
      el("input.unseen", { type: "file", multiple: true, onchange }),
      el("strong", {}, "Drop an export here, or choose a file"),
      el(
        "span.muted",
        {},
        `Slack, Discord, WhatsApp, Telegram, IRC, CSV and more, up to ${number(limit / 1e6)} MB. Zip a folder first. Overlaps are safe.`,
      ),
    ),
    el(
      "div.controls.muted",
      {},
      el("label", {}, isPrivate, " Keep private channels"),
      el("label", {}, "Time zone ", zone),
      el("label", {}, "03/04 means ", order),
    ),
  ];
}

function receipt(each) {
  const sources = Object.entries(each.sources);
  const names = sources.map(([name]) => name).join(", ");
  return el(
    "details.receipt",
    {},
    el(
      "summary",
      {},
      el("b", {}, isolated(names || "Import")),
      el("span.muted", {}, ` ${moment(each.time)} · ${importedText(each.imported)}`),
    ),
    el("div.stack", {}, receiptCards({ ...each, sources })),
  );
}

export async function importView() {
  const [headline, receipts, notice] = [el("header.headline"), el("div"), el("p.controls")];
  const finish = attempt(() => ask("/api/analysis", "POST"));

  async function renew(isBusy) {
    const [{ imports, unfinished }] = await Promise.all([ask("/api/imports"), renewFacets()]);
    const size = `The store has ${counted(facets.messages, "message")}. `;
    headline.replaceChildren(
      el("h1", {}, facets.messages ? "Add an export" : "Start with an export"),
      facets.messages
        ? el("p", {}, size, el("a", { href: "#view=overview" }, "Explore them"))
        : el(
            "p",
            {},
            "It is read by this server, and sent nowhere else. To look around without one, run ",
            el("code", {}, "unsnarl serve --demo"),
          ),
    );
    notice.hidden = isBusy || !unfinished;
    receipts.replaceChildren(imports.length ? card("Receipts", null, imports.map(receipt)) : "");
  }

  notice.hidden = true;
  notice.append(
    "Some messages still wait to be analysed.",
    el("button", { onclick: finish }, "Finish"),
  );
  const jobs = jobList(({ kind }) => kind !== "retrain", renew);
  const { max_upload: limit } = await ask("/api/imports");
  const uploads = el("section.card.editor", {}, dropZone(limit, jobs.node), jobs.node, notice);
  const node = el("div.page.narrow", {}, headline, uploads, receipts, glossaryCard());
  return { node, update: jobs.follow };
}
