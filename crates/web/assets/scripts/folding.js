// Folds the bodies of functions.

import { closestTarget, createElement } from "./dom.js";
import { forEachBlock, lineAt, linesBetween, scopesOf } from "./lines.js";

/**
 * The last line of each folded function, by its first.
 * @type {Map<number, number>}
 */
const folded = new Map();

/** @param {HTMLElement} code */
export function startFolding(code) {
  forEachBlock(code, (block) => {
    for (const [line, end, name] of scopesOf(block)) {
      const row = block.children[line - Number(block.dataset.first)];
      const button = createElement("button", {
        class: "fold",
        type: "button",
        "aria-expanded": "true",
      });
      button.ariaLabel = `Body of ${name}`;
      Object.assign(button.dataset, { line, end });
      if (end > line + 1) row?.querySelector(".l, .hl")?.after(button);
      if (folded.has(line)) setFolded(code, line, end, true);
    }
  });
  code.addEventListener("click", (event) => {
    const { line, end } = closestTarget(event, ".fold", HTMLElement)?.dataset ?? {};
    if (line) setFolded(code, Number(line), Number(end), !folded.has(Number(line)));
  });
}

/**
 * Opens the fold that hides a line.
 * @param {HTMLElement} code
 * @param {number} number
 */
export function unfold(code, number) {
  for (const [line, end] of folded) {
    if (line < number && number <= end) setFolded(code, line, end, false);
  }
}

/**
 * @param {HTMLElement} code
 * @param {number} line
 * @param {number} end
 * @param {boolean} isFolded
 */
function setFolded(code, line, end, isFolded) {
  if (isFolded) folded.set(line, end);
  else folded.delete(line);
  const head = lineAt(code, line);
  head?.classList.toggle("folded", isFolded);
  head?.querySelector(".fold")?.setAttribute("aria-expanded", String(!isFolded));
  for (const row of linesBetween(code, line + 1, end)) {
    row.hidden = isFolded;
    // The block no longer has the fixed height of a full one.
    row.parentElement?.classList.remove("full");
  }
}
