// Completes the word, field name or value at the caret of a search field.

import { createElement, queryAll } from "./dom.js";
import { Listbox } from "./listbox.js";
import { isOn } from "./preferences.js";
import { Debouncer, fetchJson, parametersOf } from "./requests.js";

/**
 * @typedef {object} Completions
 * @property {[number, number]} replace in characters
 * @property {{ text: string, kind: string, count: number }[]} completions
 */

const DELAY = 60;

export function startCompletion() {
  queryAll("input[data-completes]", HTMLInputElement).forEach(attach);
}

/** @param {HTMLInputElement} field */
function attach(field) {
  const list = createElement("ul", {
    id: `${field.id}-completions`,
    class: "popup choices",
    role: "listbox",
  });
  list.ariaLabel = "Completions";
  field.after(list);
  const listbox = new Listbox(field, list);
  const debouncer = new Debouncer();
  const close = () => {
    debouncer.cancel();
    listbox.show([]);
  };

  /** @param {AbortSignal} signal */
  const complete = async (signal) => {
    const parameters = parametersOf(field.form);
    const caret = [...field.value.slice(0, field.selectionStart ?? 0)].length;
    parameters.set("field", field.name);
    parameters.set("caret", String(caret));
    parameters.set("n", "8");
    /** @type {Completions} */
    const { replace, completions } = await fetchJson("complete", parameters, signal);
    const characters = [...field.value];
    const [before, typed, after] = [[0, replace[0]], replace, [replace[1]]].map((range) =>
      characters.slice(...range).join(""),
    );
    // A word that is the best of its completions is finished, and the list would hide results.
    const offered = completions[0]?.text === typed ? [] : completions;
    const options = offered.map(({ text, kind, count }) => ({
      content: [text, createElement("small", {}, count > 0 ? count.toLocaleString("en") : kind)],
      choose: () => {
        field.value = `${before}${text}${after}`;
        const end = field.value.length - (after?.length ?? 0);
        field.setSelectionRange(end, end);
        field.dispatchEvent(new Event("input", { bubbles: true }));
        if (!text.endsWith(":")) close();
      },
    }));
    listbox.show(options);
  };

  field.addEventListener("input", () => {
    if (field.value.trim() && isOn("completion")) debouncer.run(DELAY, complete, close);
    else close();
  });
  field.addEventListener("blur", close);
  field.addEventListener("keydown", (event) => {
    const { key } = event;
    if (key === "Tab" && !event.shiftKey && listbox.choose()) event.preventDefault();
    if (key === "Escape" && list.hidden) field.blur();
    if (["Escape", "ArrowLeft", "ArrowRight", "Home", "End"].includes(key)) close();
  });
}
