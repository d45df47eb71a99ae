// The search box and the filters above every view.

import { byId, el } from "./dom.js";
import { channelName, personName } from "./format.js";
import { FILTERS, go } from "./state.js";

const TYPING_PAUSE = 160;
const field = (name) => byId("filters").querySelector(`[name="${name}"]`);

function fillPicker(picker, everything, entries, nameOf) {
  const { compare } = new Intl.Collator();
  const options = entries
    .map((entry) => [nameOf(entry), entry.index])
    .sort((a, b) => compare(a[0], b[0]));
  picker.replaceChildren();
  for (const [name, value] of [[everything, ""], ...options])
    picker.append(el("option", { value }, name));
  picker.hidden = entries.length < 2;
}

export function offerFilters({ channels, people, hasTimes }) {
  fillPicker(field("channel"), "All channels", channels, channelName);
  fillPicker(field("person"), "Everyone", people, personName);
  for (const name of ["from", "to"]) field(name).parentNode.hidden = !hasTimes;
}

export function setUpFilters() {
  let timer;
  const apply = () => {
    const values = Object.fromEntries(FILTERS.map((name) => [name, field(name).value]));
    go({ ...values, at: null }, { replace: true });
  };
  byId("filters").addEventListener("input", ({ target }) => {
    clearTimeout(timer);
    timer = setTimeout(apply, target.name === "q" ? TYPING_PAUSE : 0);
  });
  byId("clear").addEventListener("click", () => {
    go(Object.fromEntries(FILTERS.map((name) => [name, null])));
    field("q").focus();
  });
  byId("more-filters").addEventListener("click", ({ target }) => {
    target.ariaExpanded = String(target.ariaExpanded !== "true");
  });
}

/** Brings the fields in line with the address, after a link or Back changed it. */
export function showFilters(state, previous) {
  for (const name of FILTERS) {
    const value = state[name] ?? "";
    if (value !== (previous[name] ?? "") && value !== field(name).value) field(name).value = value;
  }
  byId("clear").hidden = !FILTERS.some((name) => state[name]);
}

export const focusSearch = () => field("q").select();
