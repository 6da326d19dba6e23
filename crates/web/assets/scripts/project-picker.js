// Filters the list of projects, and selects many at once.

import { queryAll, queryOne } from "./dom.js";
import { filter } from "./menus.js";

export function startProjectPicker() {
  const select = queryOne("select#project", HTMLSelectElement);
  const label = queryOne("#project-choice", HTMLElement);
  const field = queryOne("#project-filter", HTMLInputElement);
  if (!select || !label || !field) return;
  field.addEventListener("input", () => filter(select, field.value));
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
