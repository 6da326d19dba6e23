// Closes menus and dialogs as people expect, and fills a menu when it first opens.

import { closestTarget, createElement, queryAll, queryOne } from "./dom.js";
import { fetchPage, reasonOf } from "./requests.js";

export function startMenus() {
  const openMenus = () => queryAll("details.menu[open]", HTMLDetailsElement);
  document.addEventListener("click", (event) => {
    const clicked = closestTarget(event, "details.menu", HTMLDetailsElement);
    for (const menu of openMenus()) menu.open = menu === clicked;
    if (event.target instanceof HTMLDialogElement && isOutside(event.target, event)) {
      event.target.close();
    }
    closestTarget(event, "[data-close]", HTMLElement)?.closest("dialog")?.close();
  });
  document.addEventListener("keydown", (event) => {
    for (const menu of event.key === "Escape" ? openMenus() : []) {
      menu.open = false;
      queryOne("summary", HTMLElement, menu)?.focus();
    }
  });
  for (const list of queryAll(".menu [data-source]", HTMLElement)) {
    list.closest("details")?.addEventListener("toggle", () => fill(list), { once: true });
  }
}

/**
 * @param {HTMLElement} dialog
 * @param {MouseEvent} click
 */
function isOutside(dialog, { clientX, clientY }) {
  const { left, right, top, bottom } = dialog.getBoundingClientRect();
  return clientX < left || clientX > right || clientY < top || clientY > bottom;
}

/**
 * Fetches a list, which the field beside it then filters.
 * @param {HTMLElement} list
 */
async function fill(list) {
  const field = list.parentElement && queryOne("input", HTMLInputElement, list.parentElement);
  field?.focus();
  field?.addEventListener("input", () => filter(list, field.value));
  try {
    const page = await fetchPage(list.dataset.source ?? "");
    list.replaceChildren(...page.querySelectorAll("li"));
    filter(list, field?.value ?? "");
  } catch (error) {
    list.append(createElement("li", { class: "muted" }, reasonOf(error)));
  }
}

/**
 * Hides the items of a list that lack `text`.
 * @param {HTMLElement} list
 * @param {string} text
 */
export function filter(list, text) {
  const wanted = text.trim().toLowerCase();
  for (const item of queryAll("li, option", HTMLElement, list)) {
    item.hidden = !item.textContent?.toLowerCase().includes(wanted);
  }
}
