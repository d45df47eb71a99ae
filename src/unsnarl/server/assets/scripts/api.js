// Talking to the server.

import { byId } from "/report/scripts/dom.js";

export const UNREACHABLE = "The server does not answer. Is `unsnarl serve` still running?";

/** The server's answer. A refusal is thrown, with the server's own words. */
export async function ask(path, method = "GET", body = undefined) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(path, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error(UNREACHABLE);
  });
  // The server has a new token, and its page asks for that.
  if (response.status === 401) location.reload();
  const answer = await response.json().catch(() => null);
  if (!response.ok) throw new Error(refusal(response.status, answer));
  return answer;
}

/** A proxy's refusal has no words of ours. */
export const refusal = (status, answer) => answer?.detail ?? `The request failed (HTTP ${status}).`;

export function query(settings) {
  const given = Object.entries(settings).filter(([, value]) => (value ?? "") !== "");
  return `?${new URLSearchParams(given)}`;
}

export function complain({ message }) {
  const note = byId("trouble");
  note.textContent = message;
  note.showPopover();
}

/** An event handler whose failure the user gets to see. */
export const attempt = (action) => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  try {
    await action(event);
  } catch (error) {
    complain(error);
  }
};

/** Calls `refresh` again and again, for as long as `node` is on the page. */
export async function whileShown(node, refresh, pause) {
  while (node.isConnected) {
    await attempt(refresh)();
    await new Promise((resume) => setTimeout(resume, pause));
  }
}
