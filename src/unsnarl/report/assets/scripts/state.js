// What is on show is kept in the address after "#", so that Back and bookmarks work.

export const FILTERS = ["q", "channel", "person", "from", "to"];

export const readState = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function address(state) {
  const set = Object.entries(state).filter(([, value]) => (value ?? "") !== "");
  return `#${new URLSearchParams(set)}`;
}

/** The address of what is on show, with some changes. Null takes a setting away. */
export const changed = (changes) => address({ ...readState(), ...changes });

/** The address of another view under the same filters. */
export function viewAddress(view, settings = {}) {
  const state = readState();
  return address({
    view,
    spelling: state.spelling,
    zone: state.zone,
    ...Object.fromEntries(FILTERS.map((name) => [name, state[name]])),
    ...settings,
  });
}

export function go(changes, { replace = false } = {}) {
  if (replace) location.replace(changed(changes));
  else location.hash = changed(changes);
}

export function messageAddress({ position }) {
  return viewAddress("conversations", { at: position });
}
