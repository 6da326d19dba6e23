// Shows the pages about a symbol in a panel below the code. The parameter `panel` says which.

import { addressWith, onAddress, parameter, pushAddress, recalled, remember } from "./address.js";
import { hasChanged } from "./content.js";
import { closestTarget, createElement, isPlainClick, queryAll, queryOne } from "./dom.js";
import { failureNotice } from "./failure.js";
import { base, Debouncer, fetchPage, parametersOf } from "./requests.js";
import { addressOfPlace } from "./selection.js";

const ANSWER = "#symbol-answer";
/** Anyone can write an address, and only these pages are safe to put into this one. */
const ROUTES = /^(definition|references|callers|callees|hierarchy)(\/|$)/;
const debouncer = new Debouncer();
/** @type {{ element: HTMLElement, pageLink: HTMLAnchorElement } | undefined} */
let dock;
/** The value of `panel` that is shown. */
let shown = "";
/** @type {HTMLElement | undefined} */
let opener;
/**
 * What the click that changes the panel wants done when it has loaded, and the address to load.
 * @type {{ then: () => void, source: URL } | undefined}
 */
let request;

/** On a page about a symbol, a branch of the call tree opens without a jump. */
export function startSymbolPage() {
  const container = queryOne(ANSWER, HTMLElement)?.parentElement;
  if (!container) return;
  let query = location.search;
  let focused = "";
  container.addEventListener("click", (event) => {
    const link = closestTarget(event, "a.toggle[href*='#']", HTMLAnchorElement);
    if (!link || !isPlainClick(event)) return;
    event.preventDefault();
    focused = link.id;
    pushAddress(new URL(link.href), "stay");
  });
  onAddress(() => {
    if (query === location.search) return;
    query = location.search;
    const focus = () => document.getElementById(focused)?.focus({ preventScroll: true });
    load(container, location.href, focus);
  });
}

export function startDock() {
  remember("panel", () => body()?.scrollTop);
  onAddress((cause) => {
    const page = new URL(`${base}/${parameter("panel")}`, location.href);
    const isSafe =
      page.origin === location.origin && ROUTES.test(panelOf(page).split("?")[0] ?? "");
    const panel = isSafe && page.pathname.startsWith(`${base}/`) ? panelOf(page) : "";
    const scrolled = cause === "return" ? recalled("panel") : carriedScroll(panel);
    const restore = () => {
      if (scrolled) body()?.scrollTo(0, scrolled);
      const row = markCurrent();
      if (cause === "jump") row?.focus({ preventScroll: true });
    };
    if (panel === shown) return restore();
    shown = panel;
    if (!panel) return remove();
    dock ??= makeDock();
    dock.pageLink.href = page.href;
    load(dock.element, request?.source ?? page, request?.then ?? restore);
  });
}

/**
 * @param {URL} address
 * @param {HTMLElement} name gets the focus back
 */
export function openDock(address, name) {
  opener = name;
  const focus = () => dock?.element.focus({ preventScroll: true });
  if (panelOf(address) === shown) focus();
  show(address, focus);
  name.scrollIntoView({ block: "nearest" });
}

/**
 * @param {URL} source
 * @param {() => void} then
 */
function show(source, then) {
  request = { source, then };
  pushAddress(addressWith({ panel: panelOf(source) }), "stay");
  request = undefined;
}

/** @param {URL} address */
function panelOf(address) {
  const { pathname, search } = addressWith({ v: "" }, address);
  return pathname.slice(base.length + 1) + search;
}

function body() {
  return queryOne(".dock .symbol-body", HTMLElement);
}

/**
 * Replaces the answer in `container` with that of another page.
 * @param {HTMLElement} container
 * @param {string | URL} address
 * @param {() => void} then
 */
function load(container, address, then) {
  container.ariaBusy = "true";
  /** @param {Element} answer */
  const replace = (answer) => {
    const old = container.querySelector(`${ANSWER}, :scope > .notice`);
    if (old) old.replaceWith(answer);
    else container.append(answer);
    container.ariaBusy = null;
  };
  debouncer.run(
    0,
    async (signal) => {
      const answer = (await fetchPage(address, signal)).querySelector(ANSWER);
      if (!answer) throw new Error("The server sent another page.");
      replace(answer);
      then();
    },
    (reason) => replace(failureNotice(reason, () => load(container, address, then))),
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
    event.preventDefault();
    const address = new URL(href, location.href);
    if (!link.matches("[data-stays]")) return void leaveFor(address);
    const scrolled = link.matches(".toggle") ? body()?.scrollTop : 0;
    show(address, () => {
      body()?.scrollTo(0, scrolled ?? 0);
      (document.getElementById(link.id) ?? element).focus({ preventScroll: true });
    });
  });
  element.addEventListener("submit", (event) => {
    const form = closestTarget(event, "form", HTMLFormElement);
    if (!form) return;
    event.preventDefault();
    const address = new URL(`?${parametersOf(form)}`, form.action);
    show(address, () => element.focus({ preventScroll: true }));
  });
  document.addEventListener("keydown", closeOnEscape);
  queryOne("main", HTMLElement)?.append(element);
  return { element, pageLink };
}

/**
 * Goes to a place in this file or another, and keeps the panel.
 * @param {URL} address
 */
async function leaveFor(address) {
  if (await jumpWithinFile(address)) return;
  try {
    sessionStorage.srcdexDock = JSON.stringify({ panel: shown, scrolled: body()?.scrollTop });
  } catch {
    // Without storage, the panel starts at its top.
  }
  const showsFile = /\/(xref|switch)\//.test(address.pathname);
  location.assign(showsFile ? addressWith({ panel: shown }, address) : address);
}

/**
 * Goes to `address` without loading it, if it is a line of the very text that is shown.
 * @param {URL} address
 */
export async function jumpWithinFile(address) {
  const isSameRevision = (address.searchParams.get("r") ?? "") === parameter("r");
  const isHere = address.pathname === location.pathname && isSameRevision && address.hash;
  if (!isHere || (await hasChanged())) return false;
  const mark = address.searchParams.get("mark") ?? parameter("mark");
  pushAddress(addressWith({ mark }, addressOfPlace(address.hash)), "jump");
  return true;
}

/**
 * How far the panel was scrolled when one of its links led here.
 * @param {string} panel
 */
function carriedScroll(panel) {
  try {
    const carried = JSON.parse(sessionStorage.srcdexDock ?? "{}");
    sessionStorage.removeItem("srcdexDock");
    return carried.panel === panel ? carried.scrolled : undefined;
  } catch {
    return undefined;
  }
}

/** @param {KeyboardEvent} event */
function closeOnEscape(event) {
  const isForAnother = closestTarget(
    event,
    "input, .find, dialog[open], details.menu",
    HTMLElement,
  );
  if (event.key === "Escape" && !isForAnother) close();
}

function close() {
  pushAddress(addressWith({ panel: "" }), "stay");
}

function remove() {
  debouncer.cancel();
  if (dock?.element.contains(document.activeElement)) opener?.focus({ preventScroll: true });
  dock?.element.remove();
  dock = undefined;
  document.removeEventListener("keydown", closeOnEscape);
}

/** Marks the row that leads to the selected line, and returns it. */
function markCurrent() {
  const rows = queryAll(".dock a.use", HTMLAnchorElement);
  const current = rows.find(
    (row) => row.pathname === location.pathname && row.hash === location.hash,
  );
  for (const row of rows) row.ariaCurrent = row === current ? "location" : null;
  return current;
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
