// Moves through a page by key: its results or entries, and the changes of a diff.

import { queryAll } from "./dom.js";
import { onKey } from "./keys.js";

const ITEMS =
  "td.f a, a.s, #dirlist .name a, #revisions .revision a, .home .listing td:first-child a";

export function startStepping() {
  onKey("j", () => step(ITEMS, 1));
  onKey("k", () => step(ITEMS, -1));
  onKey("n", () => step(".diff .chunk", 1));
  onKey("b", () => step(".diff .chunk", -1));
}

/**
 * Gives the focus to the next match of `selector` after what has it, or the one before.
 * @param {string} selector
 * @param {1 | -1} direction
 */
export function step(selector, direction) {
  const items = queryAll(selector, HTMLElement).filter((item) => !item.closest("[hidden]"));
  const from = document.activeElement ?? document.body;
  const side = direction > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  if (direction < 0) items.reverse();
  const next = items.find((item) => from.compareDocumentPosition(item) & side);
  if (!next) return;
  if (!(next instanceof HTMLAnchorElement)) next.tabIndex = -1;
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: next instanceof HTMLAnchorElement ? "nearest" : "start" });
}
