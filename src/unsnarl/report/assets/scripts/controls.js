// Keyboard shortcuts, and the switch between light and dark.

import { byId } from "./dom.js";
import { focusSearch } from "./filterbar.js";
import { go, readState, viewAddress } from "./state.js";

/** Moves the focus along the items of the view, and tells the item that it was reached. */
function stepThrough(direction) {
  const stops = [...document.querySelectorAll("[data-stop]")].filter((stop) => stop.offsetParent);
  const current = stops.includes(document.activeElement)
    ? document.activeElement
    : stops.find((stop) => stop.ariaCurrent);
  const next = current
    ? stops[stops.indexOf(current) + direction]
    : stops.find((stop) => stop.getBoundingClientRect().top > 0);
  next?.focus();
  next?.dispatchEvent(new Event("step", { bubbles: true }));
}

function toggleUntangled() {
  const { view, mode } = readState();
  if (view === "log") go({ mode: mode === "untangled" ? null : "untangled" }, { replace: true });
  else location.hash = viewAddress("log", { mode: "untangled" });
}

export function setUpKeys() {
  const actions = {
    "/": focusSearch,
    "?": () => byId("keys").showModal(),
    j: () => stepThrough(1),
    k: () => stepThrough(-1),
    u: toggleUntangled,
  };
  [...byId("tabs").children].forEach((tab, index) => (actions[index + 1] = () => tab.click()));

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (document.querySelector("dialog[open]")) return;
    const isTyping = target.matches("input, select, textarea");
    if (target.type === "search" && (key === "Escape" || key === "Enter") && !event.isComposing) {
      byId("view").focus({ preventScroll: true });
    } else if (actions[key] && byId("use-keys").checked && !isTyping) {
      actions[key]();
    } else return;
    event.preventDefault();
  });
  byId("show-keys").addEventListener("click", actions["?"]);
  byId("hide-keys").addEventListener("click", () => byId("keys").close());
  byId("skip").addEventListener("click", () => byId("view").focus());
}

/** The page follows the system's setting until the button is pressed. */
export function setUpTheme() {
  const button = byId("theme");
  button.ariaPressed = String(matchMedia("(prefers-color-scheme: dark)").matches);
  button.addEventListener("click", () => {
    const dark = button.ariaPressed !== "true";
    button.ariaPressed = String(dark);
    document.documentElement.style.colorScheme = dark ? "dark" : "light";
  });
}
