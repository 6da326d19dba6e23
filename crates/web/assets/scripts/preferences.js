// The user's preferences. They are kept in the browser, and exposed to the styles as data attributes.

import { queryAll, queryOne } from "./dom.js";

const preferences = document.documentElement.dataset;

/** @param {string} name */
export function isOn(name) {
  return preferences[name] !== "off";
}

/**
 * @param {string} name
 * @param {string} value
 */
function choose(name, value) {
  preferences[name] = value;
  try {
    // Another tab may have stored other choices since this page was loaded.
    const stored = JSON.parse(localStorage.srcdex ?? "{}");
    localStorage.srcdex = JSON.stringify({ ...stored, [name]: value });
  } catch {
    // Without storage, the choice lasts as long as the page.
  }
}

export function startPreferences() {
  queryOne("[data-switch-theme]", HTMLElement)?.addEventListener("click", () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const next = (preferences.theme || system) === "dark" ? "light" : "dark";
    choose("theme", next === system ? "" : next);
  });
  for (const select of queryAll("[data-preference]", HTMLSelectElement)) {
    const name = select.dataset.preference ?? "";
    select.value = preferences[name] ?? "";
    select.addEventListener("change", () => choose(name, select.value));
  }
  for (const button of queryAll("[data-panel]", HTMLElement)) startPanel(button);
}

/**
 * A panel stands beside the code unless it was turned off. In a narrow window it opens over it.
 * @param {HTMLElement} button
 */
function startPanel(button) {
  const name = button.dataset.panel ?? "";
  const panel = queryOne(`.side.${name}`, HTMLElement);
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
