// The names in a file's code: a click on one, and the keys for the one that is pointed at.

import { startCard } from "./card.js";
import { openDock, restoreDock } from "./dock.js";
import { closestTarget, isPlainClick, queryOne } from "./dom.js";
import { onKey } from "./keys.js";
import { goTo, numberOf } from "./lines.js";
import { base, fetchPage } from "./requests.js";

const NAMES = "a[data-definition-place]";
/** The elements in a line that are not source text. */
const GUTTER = ".l, .hl, .fold, .blame";

/** @param {HTMLElement} code */
export function startNames(code) {
  // A revision that only git has is not indexed, so positions in it mean nothing.
  if (code.dataset.navigable === undefined) return;
  const showCard = startCard(code, NAMES, (name) => addressOf(name, "definition", "card"));
  /** @type {HTMLElement | null} */
  let pointed = null;
  /** @param {Event} event */
  const point = (event) => {
    pointed = closestTarget(event, NAMES, HTMLElement) ?? pointed;
  };
  code.addEventListener("mouseover", point);
  code.addEventListener("focusin", point);
  onKey("i", () => pointed?.isConnected && showCard(pointed));
  for (const [key, route] of Object.entries({ r: "references", c: "callers" })) {
    onKey(key, () => pointed?.isConnected && openDock(addressOf(pointed, route), pointed));
  }

  code.addEventListener("click", (event) => {
    const name = closestTarget(event, NAMES, HTMLAnchorElement);
    const place = name?.dataset.definitionPlace;
    if (!name || !isPlainClick(event) || place === "undefined-in-file") return;
    event.preventDefault();
    if (place === "def") openDock(addressOf(name, "references"), name);
    else void jump(name);
  });
  restoreDock();
}

/**
 * Follows a name without loading the page again, if it is defined in this file.
 * @param {HTMLAnchorElement} name
 */
async function jump(name) {
  const card = await fetchPage(addressOf(name, "definition", "card")).catch(() => null);
  const target = card && queryOne("[data-target]", HTMLElement, card)?.dataset.target;
  const address = new URL(target ?? name.href, location.href);
  if (target && address.pathname === location.pathname) goTo(address.hash);
  else location.assign(address);
}

/**
 * The address of a page about a name, or of a part of that page.
 * @param {HTMLElement} name
 * @param {string} route
 */
function addressOf(name, route, part = "") {
  let column = 1;
  for (let node = name.previousSibling; node; node = node.previousSibling) {
    const isGutter = node instanceof Element && node.matches(GUTTER);
    if (!isGutter) column += [...(node.textContent ?? "")].length;
  }
  const revision = new URLSearchParams(location.search).get("r") ?? "";
  const values = {
    name: name.textContent ?? "",
    at: `${numberOf(name)}:${column}`,
    r: revision,
    part,
  };
  const parameters = new URLSearchParams(Object.entries(values).filter(([, value]) => value));
  return `${base}/${route}${location.pathname.slice(`${base}/xref`.length)}?${parameters}`;
}
