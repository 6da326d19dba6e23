// Copies code as it is in its file: with its blank lines, and from one side of a split diff.

import { closestTarget, createElement, queryAll, queryOne, textNodesOf } from "./dom.js";
import { GUTTER } from "./lines.js";

/** The numbers in a diff's cells. */
const NUMBERS = ".d, .it";

export function startCopying() {
  document.addEventListener("pointerdown", (event) => {
    const cell = closestTarget(event, ".sides td", HTMLTableCellElement);
    cell?.closest("table")?.setAttribute("data-side", String(cell.cellIndex));
  });
  document.addEventListener("copy", (event) => {
    const selection = getSelection();
    if (!selection?.rangeCount || closestTarget(event, "input, textarea", HTMLElement)) return;
    // Firefox splits a selection around the numbers, which cannot be selected.
    const range = selection.getRangeAt(0).cloneRange();
    const last = selection.getRangeAt(selection.rangeCount - 1);
    range.setEnd(last.endContainer, last.endOffset);
    const text = codeText(range) ?? diffText(range, selection.anchorNode);
    if (!text) return;
    event.preventDefault();
    event.clipboardData?.setData("text/plain", text);
  });
}

/**
 * @param {Range} range
 * @param {Text} node
 */
function selectedPart(range, node) {
  if (!range.intersectsNode(node)) return "";
  const start = node === range.startContainer ? range.startOffset : 0;
  return node.data.slice(start, node === range.endContainer ? range.endOffset : undefined);
}

/** @param {Range} range */
function codeText(range) {
  const code = queryOne(".code", HTMLElement);
  if (!code?.offsetParent || !range.intersectsNode(code)) return undefined;
  const isSelected = (/** @type {Node} */ node) => range.intersectsNode(node);
  const blocks = queryAll(":scope > .block", HTMLElement, code).filter(isSelected);
  const lines = blocks.flatMap((block) => queryAll(":scope > div", HTMLElement, block));
  const selected = lines.filter(isSelected);
  const isCut = (/** @type {Element} */ line) => queryAll(".cut", Element, line).some(isSelected);
  warnIf(blocks.some((block) => !block.querySelector("div")) || selected.some(isCut));
  const textOf = (/** @type {Element} */ line) =>
    textNodesOf(line, GUTTER).map((node) => selectedPart(range, node));
  return selected.map((line) => textOf(line).join("")).join("\n");
}

/** @param {boolean} isIncomplete */
function warnIf(isIncomplete) {
  document.querySelector(".incomplete-copy")?.remove();
  if (!isIncomplete) return;
  const attributes = { class: "notice warning incomplete-copy", role: "alert" };
  const message = "The copy lacks text that is not loaded. Raw has all of it.";
  queryOne(".floating", HTMLElement)?.prepend(createElement("p", attributes, message));
}

/**
 * @param {Range} range
 * @param {Node | null} anchor where the selection began
 */
function diffText(range, anchor) {
  const start = (anchor instanceof Element ? anchor : anchor?.parentElement)?.closest(".diff td");
  if (!(start instanceof HTMLTableCellElement)) return undefined;
  const cells = queryAll(".diff tr:not(.hidden-lines) > td", HTMLTableCellElement).filter(
    (cell) => range.intersectsNode(cell) && isOnSide(cell, start.cellIndex),
  );
  const parts = cells.flatMap((cell) => [...cell.childNodes]);
  return parts.map((node) => partText(range, node)).join("");
}

/**
 * @param {HTMLTableCellElement} cell
 * @param {number} side
 */
function isOnSide(cell, side) {
  return cell.cellIndex === side || !cell.closest(".sides");
}

/**
 * @param {Range} range
 * @param {Node} node a child of a cell
 */
function partText(range, node) {
  if (node instanceof HTMLBRElement) return range.intersectsNode(node) ? "\n" : "";
  if (node instanceof Text) return selectedPart(range, node);
  if (!(node instanceof Element) || node.matches(NUMBERS)) return "";
  const texts = textNodesOf(node, NUMBERS);
  return texts.map((text) => selectedPart(range, text)).join("");
}
