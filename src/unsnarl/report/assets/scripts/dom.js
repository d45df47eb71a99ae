// Builds elements. Strings only ever become text nodes, so nothing from a chat is parsed as markup.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    // The security policy forbids style attributes, but not styles set through the object model.
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else node.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

/** `el("p.note.wide", {title: "…"}, "text", child)`. Empty children are skipped. */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  return filled(node, attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Text from the chat, whose direction must not spill into what surrounds it. */
export const isolated = (...text) => el("bdi", {}, text);

export const isWebAddress = (url) => /^https?:\/\//i.test(url ?? "");

/** A link out of the report, or nothing unless the address is http(s). */
export function webLink(url, ...children) {
  if (!isWebAddress(url)) return null;
  return el("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, children);
}

export const byId = (id) => document.getElementById(id);
