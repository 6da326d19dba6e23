// Shows results while the query is typed, and keeps the address in step.

import { createElement, queryOne } from "./dom.js";
import { isOn } from "./preferences.js";
import { base, Debouncer, fetchPage, parametersOf, withParameters } from "./requests.js";

const FIELDS = ["full", "defs", "refs", "path", "hist", "type"];
const DELAY = 140;

export function startSearch() {
  const form = queryOne("form.search", HTMLFormElement);
  const outcome = queryOne("#search-outcome", HTMLElement);
  if (!form || !outcome) return;
  const debouncer = new Debouncer();
  let shown = location.pathname + location.search;
  // What is typed without a break makes one entry in the browser's history.
  let isTyping = false;

  /** @param {Node[]} nodes */
  const show = (nodes) => {
    outcome.replaceChildren(...nodes);
    outcome.ariaBusy = "false";
  };
  /** @param {AbortSignal} signal */
  const search = async (signal) => {
    const address = addressOf(form);
    outcome.ariaBusy = "true";
    const page = await fetchPage(withParameters(address, { xrd: "1", live: "1" }), signal);
    show([...(page.querySelector("#search-outcome")?.childNodes ?? [])]);
    document.title = page.title;
    const status = queryOne("#search-status", HTMLElement);
    if (status) status.textContent = outcome.querySelector(".pagetitle")?.textContent ?? "";
    // Reloading must show this list too, even if it has a single hit.
    const kept = address.includes("?") ? withParameters(address, { xrd: "1" }) : address;
    history[isTyping ? "replaceState" : "pushState"](null, "", kept);
    shown = location.pathname + location.search;
    isTyping = true;
  };

  form.addEventListener("input", ({ target }) => {
    const isParameter = target instanceof Element && target.hasAttribute("name");
    if (!isParameter || !isOn("live")) return;
    debouncer.run(DELAY, search, (reason) => {
      show([
        createElement(
          "div",
          { class: "page" },
          createElement("p", { class: "notice error" }, reason),
        ),
      ]);
    });
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    debouncer.cancel();
    location[isTyping ? "replace" : "assign"](addressOf(form));
  });
  addEventListener("popstate", () => {
    if (shown !== location.pathname + location.search) location.reload();
  });
}

/**
 * The address of what the form asks for, without its empty fields.
 * @param {HTMLFormElement} form
 */
function addressOf(form) {
  const parameters = parametersOf(form);
  return FIELDS.some((name) => parameters.has(name)) ? `${base}/search?${parameters}` : `${base}/`;
}
