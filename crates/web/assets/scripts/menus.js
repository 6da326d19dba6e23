// Closes menus and dialogs as people expect, and fills a menu when it first opens.

import { closestTarget, queryAll, queryOne } from "./dom.js";
import { failureNotice } from "./failure.js";
import { fetchPage } from "./requests.js";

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
    startList(list);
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
 * A list that is fetched when its menu opens. The field beside it filters it.
 * @param {HTMLElement} list
 */
function startList(list) {
  const menu = list.closest("details");
  const field = menu && queryOne("input[type=text]", HTMLInputElement, menu);
  if (!field) return;
  const fill = async () => {
    try {
      const page = await fetchPage(list.dataset.source ?? "");
      list.replaceChildren(...page.querySelectorAll("li"));
      filter(list, field.value);
    } catch (error) {
      list.after(failureNotice(error, fill));
    }
  };
  /** @type {Promise<void> | undefined} */
  let filling;
  menu.addEventListener("toggle", () => {
    filling ??= fill();
    if (menu.open) field.focus();
  });
  field.addEventListener("input", () => filter(list, field.value));
  field.addEventListener("keydown", async (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    await filling;
    const links = queryAll("li:not([hidden]) > a", HTMLAnchorElement, list);
    const typed = field.value.trim();
    const exact = links.find((link) => link.firstChild?.textContent?.trim() === typed);
    // What no entry has may still be a commit.
    const chosen = exact ?? links[0];
    if (chosen) chosen.click();
    else field.form?.requestSubmit();
  });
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
