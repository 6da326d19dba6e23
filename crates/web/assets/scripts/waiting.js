// Follows the first indexing run without reloading the page, which would wipe the search box.

import { queryOne } from "./dom.js";
import { keepTyped } from "./search.js";

const INTERVAL = 2000;

export function startWaiting() {
  const panel = queryOne("[data-waiting]", HTMLElement);
  const box = queryOne("#site-query", HTMLInputElement);
  if (!panel || !box) return;
  const poll = async () => {
    try {
      const response = await fetch(location.href);
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      const progress = page.querySelector("[data-waiting]");
      if (!progress) return proceed(box);
      panel.replaceChildren(...progress.childNodes);
    } catch {
      // The server may be restarting.
    }
    setTimeout(poll, INTERVAL);
  };
  setTimeout(poll, INTERVAL);
}

/**
 * Opens the page that was asked for, or searches for what was typed meanwhile.
 * @param {HTMLInputElement} box
 */
function proceed(box) {
  if (box.value.trim() && box.value !== box.defaultValue) {
    keepTyped(box);
    box.form?.append(
      Object.assign(document.createElement("input"), { type: "hidden", name: "xrd", value: "1" }),
    );
    box.form?.submit();
  } else location.reload();
}
