// A file that is too long for one page: blocks of lines are fetched as they near the screen, and
// dropped when many others have come since.

import { addressWith } from "./address.js";
import { hasChanged } from "./content.js";
import { createElement, queryAll, queryOne } from "./dom.js";
import { failureNotice } from "./failure.js";
import { BLOCK_LINES, LINE_HEIGHT } from "./lines.js";
import { fetchPage } from "./requests.js";

/** Browsers cannot scroll much further than this many pixels. */
const MAX_HEIGHT = 12_000_000;
const MAX_LOADED_BLOCKS = 40;
/** A block that is only scrolled past is not fetched. */
const DELAY = 40;

/** @param {HTMLElement} code */
export function startLongFile(code) {
  const { source, lines } = code.dataset;
  if (!source) return;
  const count = Number(lines);
  const lineHeight = Math.min(LINE_HEIGHT, MAX_HEIGHT / count);
  const filled = queryAll(".block", HTMLElement, code);
  /** @type {Set<Element>} */
  const near = new Set();
  /** @type {HTMLElement | undefined} */
  let failure;

  /** @param {HTMLElement} block */
  const empty = (block) => {
    const lines = Math.min(BLOCK_LINES, count + 1 - Number(block.dataset.first));
    block.replaceChildren();
    block.className = "block";
    block.style.height = `${lines * lineHeight}px`;
    return block;
  };
  /** @param {HTMLElement} block */
  const fill = async (block) => {
    if (!near.has(block) || filled.includes(block)) return;
    filled.push(block);
    try {
      const page = await fetchPage(addressWith({ from: block.dataset.first ?? "" }, source));
      const fetched = queryOne(".block", HTMLElement, page);
      if (!fetched) throw new Error("The server sent another page.");
      block.replaceChildren(...fetched.children);
      block.dataset.scopes = fetched.dataset.scopes;
      block.className = fetched.className;
      block.style.height = "";
      block.dispatchEvent(new Event("filled", { bubbles: true }));
    } catch (error) {
      filled.splice(filled.indexOf(block), 1);
      // The block itself is taller than the screen, so a message in it might not be seen.
      failure?.remove();
      failure = failureNotice(error, fillNear);
      queryOne(".floating", HTMLElement)?.prepend(failure);
      void hasChanged();
    }
    const oldest =
      filled.length > MAX_LOADED_BLOCKS ? filled.findIndex((other) => !near.has(other)) : -1;
    if (oldest >= 0) filled.splice(oldest, 1).forEach(empty);
  };

  const fillNear = () => {
    for (const block of near) if (block instanceof HTMLElement) void fill(block);
  };

  const observer = new IntersectionObserver(
    (changes) => {
      for (const { target, isIntersecting } of changes) {
        near[isIntersecting ? "add" : "delete"](target);
        if (isIntersecting && target instanceof HTMLElement) setTimeout(fill, DELAY, target);
      }
    },
    { rootMargin: "4000px 0px" },
  );
  const blocks = document.createDocumentFragment();
  for (let first = 1; first <= count; first += BLOCK_LINES) {
    const loaded = filled.find((block) => block.dataset.first === String(first));
    const block =
      loaded ?? empty(createElement("div", { class: "block", "data-first": String(first) }));
    observer.observe(blocks.appendChild(block));
  }
  code.replaceChildren(blocks);
  for (const paging of queryAll(".centre .pages", HTMLElement)) paging.remove();
  // Any line can now be reached without another page.
  for (const link of queryAll(".outline a", HTMLAnchorElement)) link.href = link.hash;
}
