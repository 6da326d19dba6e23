// The address is the page's state. Scripts change it, and then show what it says, so Back, Forward
// and a reload need nothing of their own. Only scroll positions are kept beside it.

/**
 * Why the address is shown: the user returns to it, jumps to it, or changes it without moving.
 * @typedef {"return" | "jump" | "stay"} Cause
 */

/** These parameters are for one request, and would mislead a reload. */
const TRANSIENT = ["v", "note"];
/** Browsers limit how often history may be written. */
const SAVE_DELAY = 120;

/** @type {((cause: Cause) => void)[]} */
const listeners = [];
/** @type {Map<string, () => unknown>} */
const memories = new Map();
let saveTimer = 0;

/** @param {string} name */
export function parameter(name) {
  return new URLSearchParams(location.search).get(name) ?? "";
}

/**
 * `address`, with some parameters replaced. An empty value removes one.
 * @param {Record<string, string | string[]>} parameters
 * @param {string | URL} address
 */
export function addressWith(parameters, address = location.href) {
  const url = new URL(address, location.href);
  for (const [name, values] of Object.entries(parameters)) {
    if (!url.searchParams.has(name) && values.length === 0) continue;
    url.searchParams.delete(name);
    for (const value of [values].flat()) if (value) url.searchParams.append(name, value);
  }
  return url;
}

/**
 * Takes a step that Back undoes.
 * @param {URL} address
 * @param {Cause} cause
 */
export function pushAddress(address, cause) {
  save();
  if (address.href !== location.href) history.pushState(null, "", address);
  announce(cause);
  save();
}

/**
 * Changes the present step.
 * @param {URL} address
 * @param {Cause} cause
 */
export function replaceAddress(address, cause) {
  history.replaceState(history.state, "", address);
  announce(cause);
}

/**
 * Calls `listener` now, and whenever the address changes.
 * @param {(cause: Cause) => void} listener
 */
export function onAddress(listener) {
  listeners.push(listener);
  listener(history.state ? "return" : "jump");
}

/**
 * Keeps what `read` gives with each step.
 * @param {string} name
 * @param {() => unknown} read
 */
export function remember(name, read) {
  memories.set(name, read);
}

/** @param {string} name */
export function recalled(name) {
  return history.state?.[name];
}

function save() {
  clearTimeout(saveTimer);
  if (memories.size === 0) return;
  const kept = Object.fromEntries([...memories].map(([name, read]) => [name, read()]));
  history.replaceState({ ...history.state, ...kept }, "");
}

/** @param {Cause} cause */
function announce(cause) {
  for (const listener of listeners) listener(cause);
}

export function startAddress() {
  const lasting = addressWith(Object.fromEntries(TRANSIENT.map((name) => [name, ""])));
  if (lasting.href !== location.href) history.replaceState(history.state, "", lasting);
  addEventListener("popstate", () => {
    clearTimeout(saveTimer);
    announce(history.state ? "return" : "jump");
  });
  const saveSoon = () => {
    clearTimeout(saveTimer);
    saveTimer = window.setTimeout(save, SAVE_DELAY);
  };
  addEventListener("scroll", saveSoon, { capture: true, passive: true });
  addEventListener("click", save, { capture: true });
  addEventListener("submit", save, { capture: true });
}
