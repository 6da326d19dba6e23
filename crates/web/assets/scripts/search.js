// Shows results while the query is typed, and keeps the address and the browser's history in step.

import { addressWith } from "./address.js";
import { createElement, queryAll, queryOne } from "./dom.js";
import { failureNotice } from "./failure.js";
import { isOn } from "./preferences.js";
import { base, Debouncer, fetchPage, parametersOf } from "./requests.js";

const FIELDS = ["full", "defs", "refs", "path", "hist", "type"];
/** The filters that have no control in the form. They belong to one search in some projects. */
const HIDDEN_FILTERS = "input[type=hidden]:is([name=lang], [name=folder], [name=shallow])";
const DELAY = 140;
/** After a pause of this many milliseconds, typing starts a new entry in the history. */
const PAUSE = 1500;

export function startSearch() {
  const form = queryOne("form.search", HTMLFormElement);
  const outcome = queryOne("#search-outcome", HTMLElement);
  if (!form || !outcome) return;
  const debouncer = new Debouncer();
  let shown = location.pathname + location.search;
  /** The address of the live results, while they have the newest entry in the history. */
  let live = "";
  let lastInput = 0;
  let continuesEntry = false;

  /** @param {Node[]} nodes */
  const show = (nodes) => {
    outcome.replaceChildren(...nodes);
    outcome.ariaBusy = "false";
  };
  /** @param {string} reason */
  const showFailure = (reason) => {
    const notice = failureNotice(reason, () => debouncer.run(0, search, showFailure));
    show([createElement("div", { class: "page" }, notice)]);
  };
  /** @param {AbortSignal} signal */
  const search = async (signal) => {
    const address = addressOf(form);
    outcome.ariaBusy = "true";
    const page = await fetchPage(addressWith({ xrd: "1", live: "1" }, address), signal);
    show([...(page.querySelector("#search-outcome")?.childNodes ?? [])]);
    document.title = page.title;
    const status = queryOne("#search-status", HTMLElement);
    if (status) status.textContent = outcome.querySelector(".pagetitle")?.textContent ?? "";
    // Reloading must show this list too, even if it has a single hit.
    const kept = address.includes("?") ? addressWith({ xrd: "1" }, address) : address;
    history[continuesEntry ? "replaceState" : "pushState"](null, "", kept);
    shown = location.pathname + location.search;
    live = address;
    continuesEntry = true;
  };
  /** The list keeps its entry in the history, so that Back from a single hit leads to it. */
  const goToResults = () => {
    const hit = queryOne("[data-single-hit]", HTMLElement)?.dataset.singleHit;
    if (hit) location.assign(hit);
    else location.replace(live);
  };

  form.addEventListener("input", ({ target, timeStamp }) => {
    if (!(target instanceof Element && target.hasAttribute("name"))) return;
    const changesProjects = target.matches("[name=project], [name=group]");
    if (changesProjects || !addressOf(form).includes("?")) {
      for (const filter of queryAll(HIDDEN_FILTERS, HTMLInputElement)) filter.remove();
    }
    // A reading that was chosen by a link holds for that text.
    const reading = queryOne("form.search [name=read]", HTMLInputElement);
    if (reading && target.matches("#site-query, [name=regex]")) reading.value = "auto";
    const isTyping = target.matches("input[type=text]");
    continuesEntry &&= isTyping && timeStamp - lastInput < PAUSE;
    lastInput = isTyping ? timeStamp : 0;
    if (isOn("live")) debouncer.run(DELAY, search, showFailure);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    debouncer.cancel();
    const address = addressOf(form);
    if (address === live) goToResults();
    else {
      // If it fails, that page says why.
      const fail = () => location.assign(address);
      debouncer.run(0, (signal) => search(signal).then(goToResults), fail);
    }
  });
  addEventListener("popstate", () => {
    if (shown !== location.pathname + location.search) location.reload();
  });
}

/** Keeps the text of the header's search box with the page's entry in the history. */
export function startHeaderSearch() {
  const box = queryOne("header #site-query", HTMLInputElement);
  if (!box) return;
  box.form?.addEventListener("submit", () => keepTyped(box));
  const typed = history.state?.typed;
  if (typeof typed === "string") box.value = typed;
}

/** @param {HTMLInputElement} box */
export function keepTyped(box) {
  history.replaceState({ ...history.state, typed: box.value }, "");
}

/**
 * The address of what the form asks for, without its empty fields.
 * @param {HTMLFormElement} form
 */
function addressOf(form) {
  const parameters = parametersOf(form);
  return FIELDS.some((name) => parameters.has(name)) ? `${base}/search?${parameters}` : `${base}/`;
}
