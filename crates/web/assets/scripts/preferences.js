// What a reader has chosen. It is kept in the browser, and shown to the styles as data attributes.

import { all, one } from "./dom.js";

const chosen = document.documentElement.dataset;

/** @param {string} name */
export function isOn(name) {
  return chosen[name] !== "off";
}

/**
 * @param {string} name
 * @param {string} value
 */
function choose(name, value) {
  chosen[name] = value;
  try {
    localStorage.srcdex = JSON.stringify(chosen);
  } catch {
    // Without storage, the choice lasts as long as the page.
  }
}

export function startPreferences() {
  one("[data-switch-theme]", HTMLElement)?.addEventListener("click", () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const next = (chosen.theme || system) === "dark" ? "light" : "dark";
    choose("theme", next === system ? "" : next);
  });
  for (const select of all("[data-preference]", HTMLSelectElement)) {
    const name = select.dataset.preference ?? "";
    select.value = chosen[name] ?? "";
    select.addEventListener("change", () => choose(name, select.value));
  }
  for (const button of all("[data-panel]", HTMLElement)) startPanel(button);
}

/**
 * A panel stands beside the code unless it was turned off. In a narrow window it opens over it.
 * @param {HTMLElement} button
 */
function startPanel(button) {
  const name = button.dataset.panel ?? "";
  const panel = one(`.side.${name}`, HTMLElement);
  if (!panel) return;
  const narrow = matchMedia(`(max-width: ${panel.matches(".blamed .tree") ? 1700 : 1100}px)`);
  const announce = () => {
    button.ariaExpanded = String(narrow.matches ? panel.classList.contains("opened") : isOn(name));
  };
  button.addEventListener("click", () => {
    if (narrow.matches) panel.classList.toggle("opened");
    else choose(name, isOn(name) ? "off" : "");
    announce();
  });
  document.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element) || button.contains(target)) return;
    if (target.closest("a") || !panel.contains(target)) panel.classList.remove("opened");
    announce();
  });
  announce();
}
