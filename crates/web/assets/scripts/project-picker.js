// Filters the list of projects, and selects many at once.

import { queryAll, queryOne } from "./dom.js";
import { failureNotice } from "./failure.js";
import { filter } from "./menus.js";
import { base, Debouncer, fetchPage } from "./requests.js";

const TYPING_PAUSE = 150;

/**
 * Adds the projects that match `text` to a list that holds only some.
 * @param {HTMLSelectElement} select
 * @param {string} text
 * @param {AbortSignal} signal
 */
async function addMatches(select, text, signal) {
  const page = await fetchPage(`${base}/?${new URLSearchParams({ filter: text })}`, signal);
  const known = new Set([...select.options].map((option) => option.value));
  for (const { value } of queryAll("select#project option", HTMLOptionElement, page)) {
    if (!known.has(value)) select.append(new Option(value, value));
    known.add(value);
  }
  filter(select, text);
}

export function startProjectPicker() {
  const select = queryOne("select#project", HTMLSelectElement);
  const label = queryOne("#project-choice", HTMLElement);
  const field = queryOne("#project-filter", HTMLInputElement);
  if (!select || !label || !field) return;
  const fetching = new Debouncer();
  field.addEventListener("input", () => {
    filter(select, field.value);
    if (!("more" in select.dataset)) return;
    const ask = () =>
      fetching.run(TYPING_PAUSE, (signal) => addMatches(select, field.value, signal), showFailure);
    /** @param {string} reason */
    const showFailure = (reason) => select.after(failureNotice(reason, ask));
    ask();
  });
  // A plain click adds or removes one project. By itself, the browser would choose only that one.
  select.addEventListener("mousedown", (event) => {
    const { target } = event;
    if (!(target instanceof HTMLOptionElement) || event.shiftKey) return;
    event.preventDefault();
    const isChosen = !target.selected;
    // A project is listed under each of its groups.
    for (const option of select.options)
      if (option.value === target.value) option.selected = isChosen;
    select.focus({ preventScroll: true });
    select.dispatchEvent(new Event("input", { bubbles: true }));
  });
  select.addEventListener("input", () => {
    const names = [...new Set([...select.selectedOptions].map((option) => option.value))];
    label.textContent =
      names.length > 1 ? `${names.length} projects` : (names[0] ?? "All projects");
  });
  for (const button of queryAll("[data-select]", HTMLButtonElement)) {
    button.addEventListener("click", () => {
      const how = button.dataset.select;
      for (const option of select.options) {
        if (how === "none") option.selected = false;
        else if (!option.hidden) option.selected = how === "all" || !option.selected;
      }
      select.dispatchEvent(new Event("input", { bubbles: true }));
    });
  }
}
