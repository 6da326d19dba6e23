// The names in a file's code: a click on one, and the keys for the one that is pointed at.

import { addressWith } from "./address.js";
import { startCard } from "./card.js";
import { contentTag, fileAddress } from "./content.js";
import { jumpWithinFile, openDock } from "./dock.js";
import { beforeFollowing, closestTarget, isPlainClick, queryOne, textNodesOf } from "./dom.js";
import { onKey } from "./keys.js";
import { GUTTER, numberOf } from "./lines.js";
import { fetchPage } from "./requests.js";

const NAMES = "a[data-definition-place]";

/** @param {HTMLElement} code */
export function startNames(code) {
  // A position means something only in the content that is shown.
  beforeFollowing(`${NAMES}[href^='?']`, (name) => {
    name.href = addressWith({ v: contentTag }, name.href).href;
  });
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
    const isAnchor = name?.matches("[href^='#']");
    if (!name || !isPlainClick(event) || isAnchor || place === "undefined-in-file") return;
    event.preventDefault();
    if (place === "def") openDock(addressOf(name, "references"), name);
    else void jump(name);
  });
}

/**
 * Follows a name without loading the page again, if it is defined in this file.
 * @param {HTMLAnchorElement} name
 */
async function jump(name) {
  const card = await fetchPage(addressOf(name, "definition", "card")).catch(() => null);
  const target = card && queryOne("[data-target]", HTMLElement, card)?.dataset.target;
  const address = new URL(target ?? name.href, location.href);
  if (!(target && (await jumpWithinFile(address)))) location.assign(address);
}

/**
 * The address of a page about a name, or of a part of that page.
 * @param {HTMLElement} name
 * @param {string} route
 */
function addressOf(name, route, part = "") {
  const nodes = textNodesOf(name.closest(".block > div") ?? name, GUTTER);
  const before = nodes.slice(
    0,
    nodes.findIndex((node) => name.contains(node)),
  );
  const column = 1 + [...before.map((node) => node.data).join("")].length;
  return fileAddress(route, {
    name: name.textContent ?? "",
    at: `${numberOf(name)}:${column}`,
    part,
  });
}
