// Keyboard shortcuts: single keys, outside fields and dialogs.

import { closestTarget, queryOne } from "./dom.js";
import { isOn } from "./preferences.js";

/** @type {Map<string, () => void>} */
const actions = new Map();

/**
 * Gives `key` an action, in place of any that it had.
 * @param {string} key
 * @param {() => void} action
 */
export function onKey(key, action) {
  actions.set(key, action);
}

export function startKeys() {
  document.addEventListener("keydown", (event) => {
    const action = actions.get(event.key);
    const isTyping = closestTarget(event, "input, select, textarea, dialog[open]", HTMLElement);
    if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    if (!isOn("keys")) return;
    event.preventDefault();
    action();
  });
  onKey("/", () => {
    const box = queryOne("#site-query", HTMLInputElement);
    box?.focus();
    box?.select();
  });
  onKey("?", () => queryOne("#key-list", HTMLDialogElement)?.showModal());
}
