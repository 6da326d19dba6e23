// Shows the pages about a symbol in a panel below the code, and follows their links in place.

import { all, around, isPlainClick, make, one } from "./dom.js";
import { goTo } from "./lines.js";
import { fetchPage, Latest } from "./requests.js";

const ANSWER = "#symbol-answer";
const latest = new Latest();
/** @type {{ element: HTMLElement, whole: HTMLAnchorElement, opener?: HTMLElement } | undefined} */
let dock;

/** On a page about a symbol, a branch of the call tree opens without a jump. */
export function startSymbolPage() {
  const holder = one(ANSWER, HTMLElement)?.parentElement;
  holder?.addEventListener("click", (event) => {
    const link = around(event, "a.toggle[href*='#']", HTMLAnchorElement);
    if (!link || !isPlainClick(event)) return;
    event.preventDefault();
    load(holder, link.href, () => {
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
  const { address, target, scrolled } = kept();
  if (target !== location.href) return;
  const { element } = show(address, () => {
    one(".symbol-body", HTMLElement, element)?.scrollTo(0, scrolled);
    markCurrent(element, target)?.focus({ preventScroll: true });
  });
}

/**
 * @param {string} address
 * @param {() => void} then
 */
function show(address, then) {
  dock ??= makeDock();
  dock.whole.href = address;
  load(dock.element, address, then);
  return dock;
}

/**
 * Replaces the answer in `holder` with that of another page.
 * @param {HTMLElement} holder
 * @param {string} address
 * @param {() => void} then
 */
function load(holder, address, then) {
  holder.ariaBusy = "true";
  /** @param {Element} answer */
  const replace = (answer) => {
    holder.querySelector(`${ANSWER}, :scope > .notice`)?.replaceWith(answer);
    holder.ariaBusy = null;
    then();
  };
  /** @param {string} reason */
  const fail = (reason) => replace(make("p", { class: "notice error", role: "alert" }, reason));
  latest.run(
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
  const whole = make("a", labelled("Open as a page"), icon("link"));
  const closer = make("button", { ...labelled("Close the panel"), type: "button" }, icon("close"));
  const element = make(
    "section",
    { class: "dock", "aria-label": "Symbol", tabindex: "-1" },
    make("p", { class: "notice", role: "status" }, "Looking…"),
    make("div", { class: "dock-buttons" }, whole, closer),
  );
  closer.addEventListener("click", close);
  element.addEventListener("click", (event) => {
    const link = around(event, `${ANSWER} a`, Element);
    const href = link?.getAttribute("href");
    if (!link || !href || !isPlainClick(event)) return;
    const address = new URL(href, location.href);
    const scrolled = one(".symbol-body", HTMLElement, element)?.scrollTop ?? 0;
    if (link.matches("[data-stays]")) {
      event.preventDefault();
      show(address.href, () => {
        if (link.matches(".toggle"))
          one(".symbol-body", HTMLElement, element)?.scrollTo(0, scrolled);
        (document.getElementById(link.id) ?? element).focus({ preventScroll: true });
      });
    } else if (address.pathname === location.pathname && address.hash) {
      event.preventDefault();
      goTo(address.hash);
      markCurrent(element, address.href)?.focus({ preventScroll: true });
    } else {
      keep({ address: whole.href, target: address.href, scrolled });
    }
  });
  document.addEventListener("keydown", closeOnEscape);
  one("main", HTMLElement)?.append(element);
  return { element, whole };
}

/** @param {KeyboardEvent} event */
function closeOnEscape(event) {
  const isForAnother = around(event, "input, dialog[open], details.menu", HTMLElement);
  if (event.key === "Escape" && !isForAnother) close();
}

function close() {
  latest.cancel();
  keep({});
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
  const rows = all("a.use", HTMLAnchorElement, within);
  const current = rows.find((row) => row.href === address);
  for (const row of rows) row.ariaCurrent = row === current ? "location" : null;
  return current;
}

/** @param {object} state */
function keep(state) {
  try {
    sessionStorage.srcdexDock = JSON.stringify(state);
  } catch {
    // Without storage, the panel lasts as long as the page.
  }
}

function kept() {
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
  const space = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(space, "svg");
  svg.classList.add("icon");
  svg.ariaHidden = "true";
  svg.appendChild(document.createElementNS(space, "use")).setAttribute("href", `#icon-${name}`);
  return svg;
}
