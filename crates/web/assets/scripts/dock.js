// Shows the pages about a symbol in a panel below the code, and follows their links in place.

import { closestTarget, createElement, isPlainClick, queryAll, queryOne } from "./dom.js";
import { goTo } from "./lines.js";
import { Debouncer, fetchPage } from "./requests.js";

const ANSWER = "#symbol-answer";
const debouncer = new Debouncer();
/** @type {{ element: HTMLElement, pageLink: HTMLAnchorElement, opener?: HTMLElement } | undefined} */
let dock;

/** On a page about a symbol, a branch of the call tree opens without a jump. */
export function startSymbolPage() {
  const container = queryOne(ANSWER, HTMLElement)?.parentElement;
  container?.addEventListener("click", (event) => {
    const link = closestTarget(event, "a.toggle[href*='#']", HTMLAnchorElement);
    if (!link || !isPlainClick(event)) return;
    event.preventDefault();
    load(container, link.href, () => {
      history.replaceState(null, "", link.href);
      document.getElementById(link.id)?.focus({ preventScroll: true });
    });
  });
}

/**
 * @param {string} address
 * @param {HTMLElement} opener gets the focus back
 */
export function openDock(address, opener) {
  const { element } = show(address, () => element.focus({ preventScroll: true }));
  if (dock) dock.opener = opener;
  opener.scrollIntoView({ block: "nearest" });
}

/** Opens the panel again, if a link in it led here. */
export function restoreDock() {
  const { address, target, scrolled } = loadState();
  if (target !== location.href) return;
  const { element } = show(address, () => {
    queryOne(".symbol-body", HTMLElement, element)?.scrollTo(0, scrolled);
    markCurrent(element, target)?.focus({ preventScroll: true });
  });
}

/**
 * @param {string} address
 * @param {() => void} then
 */
function show(address, then) {
  dock ??= makeDock();
  dock.pageLink.href = address;
  load(dock.element, address, then);
  return dock;
}

/**
 * Replaces the answer in `container` with that of another page.
 * @param {HTMLElement} container
 * @param {string} address
 * @param {() => void} then
 */
function load(container, address, then) {
  container.ariaBusy = "true";
  /** @param {Element} answer */
  const replace = (answer) => {
    container.querySelector(`${ANSWER}, :scope > .notice`)?.replaceWith(answer);
    container.ariaBusy = null;
    then();
  };
  /** @param {string} reason */
  const fail = (reason) =>
    replace(createElement("p", { class: "notice error", role: "alert" }, reason));
  debouncer.run(
    0,
    async (signal) => {
      const answer = (await fetchPage(address, signal)).querySelector(ANSWER);
      if (answer) replace(answer);
      else fail("The server sent another page.");
    },
    fail,
  );
}

function makeDock() {
  const pageLink = createElement("a", labelled("Open as a page"), icon("link"));
  const closer = createElement(
    "button",
    { ...labelled("Close the panel"), type: "button" },
    icon("close"),
  );
  const element = createElement(
    "section",
    { class: "dock", "aria-label": "Symbol", tabindex: "-1" },
    createElement("p", { class: "notice", role: "status" }, "Looking…"),
    createElement("div", { class: "dock-buttons" }, pageLink, closer),
  );
  closer.addEventListener("click", close);
  element.addEventListener("click", (event) => {
    const link = closestTarget(event, `${ANSWER} a`, Element);
    const href = link?.getAttribute("href");
    if (!link || !href || !isPlainClick(event)) return;
    const address = new URL(href, location.href);
    const scrolled = queryOne(".symbol-body", HTMLElement, element)?.scrollTop ?? 0;
    if (link.matches("[data-stays]")) {
      event.preventDefault();
      show(address.href, () => {
        if (link.matches(".toggle"))
          queryOne(".symbol-body", HTMLElement, element)?.scrollTo(0, scrolled);
        (document.getElementById(link.id) ?? element).focus({ preventScroll: true });
      });
    } else if (address.pathname === location.pathname && address.hash) {
      event.preventDefault();
      goTo(address.hash);
      markCurrent(element, address.href)?.focus({ preventScroll: true });
    } else {
      saveState({ address: pageLink.href, target: address.href, scrolled });
    }
  });
  document.addEventListener("keydown", closeOnEscape);
  queryOne("main", HTMLElement)?.append(element);
  return { element, pageLink };
}

/** @param {KeyboardEvent} event */
function closeOnEscape(event) {
  const isForAnother = closestTarget(event, "input, dialog[open], details.menu", HTMLElement);
  if (event.key === "Escape" && !isForAnother) close();
}

function close() {
  debouncer.cancel();
  saveState({});
  if (dock?.element.contains(document.activeElement)) dock.opener?.focus({ preventScroll: true });
  dock?.element.remove();
  dock = undefined;
  document.removeEventListener("keydown", closeOnEscape);
}

/**
 * Marks the row that leads to `address`, and returns it.
 * @param {HTMLElement} within
 * @param {string} address
 */
function markCurrent(within, address) {
  const rows = queryAll("a.use", HTMLAnchorElement, within);
  const current = rows.find((row) => row.href === address);
  for (const row of rows) row.ariaCurrent = row === current ? "location" : null;
  return current;
}

/** @param {object} state */
function saveState(state) {
  try {
    sessionStorage.srcdexDock = JSON.stringify(state);
  } catch {
    // Without storage, the panel lasts as long as the page.
  }
}

function loadState() {
  try {
    return JSON.parse(sessionStorage.srcdexDock ?? "{}");
  } catch {
    return {};
  }
}

/** @param {string} label */
function labelled(label) {
  return { class: "button quiet", "aria-label": label, title: label };
}

/** @param {string} name */
function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.classList.add("icon");
  svg.ariaHidden = "true";
  svg.appendChild(document.createElementNS(namespace, "use")).setAttribute("href", `#icon-${name}`);
  return svg;
}
