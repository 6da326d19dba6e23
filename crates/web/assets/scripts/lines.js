// Finding the lines of a file. They lie in blocks, of which a long file has only some at a time.

import { queryAll, queryOne } from "./dom.js";

/** @typedef {[line: number, end: number, name: string]} Scope */

export const BLOCK_LINES = 200;
export const LINE_HEIGHT = 20;
/** The elements in a line that are not source text. */
export const GUTTER = ".l, .hl, .fold, .blame, .cut";

/**
 * @param {HTMLElement} code
 * @param {number} number
 */
export function blockOf(code, number) {
  const first = number - ((number - 1) % BLOCK_LINES);
  const block = code.querySelector(`:scope > [data-first="${first}"]`);
  return block instanceof HTMLElement ? block : null;
}

/**
 * @param {HTMLElement} code
 * @param {number} number
 */
export function lineAt(code, number) {
  const line = blockOf(code, number)?.children[(number - 1) % BLOCK_LINES];
  return line instanceof HTMLDivElement ? line : null;
}

/**
 * The number of the line that holds `element`, or 0.
 * @param {Element | null} element
 */
export function numberOf(element) {
  return Number(element?.closest(".block > div")?.querySelector(".l, .hl")?.textContent ?? 0);
}

/**
 * The lines from `first` to `last` that are in the page.
 * @param {HTMLElement} code
 * @param {number} first
 * @param {number} last
 */
export function linesBetween(code, first, last) {
  return queryAll(":scope > .block", HTMLElement, code).flatMap((block) => {
    const start = Number(block.dataset.first);
    if (start > last || start + BLOCK_LINES <= first) return [];
    const lines = queryAll(":scope > div", HTMLElement, block);
    return lines.slice(Math.max(first - start, 0), last - start + 1);
  });
}

/**
 * The functions that touch a block.
 * @param {HTMLElement | null} block
 * @returns {Scope[]}
 */
export function scopesOf(block) {
  return JSON.parse(block?.dataset.scopes ?? "[]");
}

/**
 * Calls `action` with each block that has its lines, now and whenever one gets them.
 * @param {HTMLElement} code
 * @param {(block: HTMLElement) => void} action
 */
export function forEachBlock(code, action) {
  queryAll(":scope > .block:not(:empty)", HTMLElement, code).forEach(action);
  code.addEventListener("filled", ({ target }) => target instanceof HTMLElement && action(target));
}

/**
 * The number of the first line below the bars, or 0 if the code is hidden.
 * @param {HTMLElement} code
 */
export function topLine(code, margin = 0) {
  const bars = [".site", ".toolbar"].map((bar) => queryOne(bar, HTMLElement));
  const edge = Math.max(...bars.map((bar) => bar?.getBoundingClientRect().bottom ?? 0)) + margin;
  const isBelow = (/** @type {Element} */ element) => element.getBoundingClientRect().bottom > edge;
  const block = queryAll(":scope > .block", HTMLElement, code).find(isBelow);
  if (!block) return 0;
  const lines = queryAll(":scope > div", HTMLElement, block);
  const passed = Math.max(edge - block.getBoundingClientRect().top, 0) / LINE_HEIGHT;
  return numberOf(lines.find(isBelow) ?? null) || Number(block.dataset.first) + Math.floor(passed);
}
