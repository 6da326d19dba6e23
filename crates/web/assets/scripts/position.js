// Scrolling a file. A position is a line, since the blocks above it may not have their height yet.

import { onAddress, recalled, remember } from "./address.js";
import { unfold } from "./folding.js";
import { blockOf, forEachBlock, lineAt, topLine } from "./lines.js";

/**
 * What to do once the block of a line has come.
 * @type {{ number: number, action: (line: HTMLElement) => void } | undefined}
 */
let pending;

/**
 * @param {HTMLElement} code
 * @param {number} number
 * @param {(line: HTMLElement) => void} action
 */
function withLine(code, number, action) {
  const line = lineAt(code, number);
  pending = line ? undefined : { number, action };
  if (line) action(line);
  else blockOf(code, number)?.scrollIntoView();
}

/**
 * Scrolls to a line.
 * @param {HTMLElement} code
 * @param {number} number
 * @param {ScrollLogicalPosition} block
 */
export function reveal(code, number, block) {
  unfold(code, number);
  withLine(code, number, (line) => {
    const left = code.scrollLeft;
    line.scrollIntoView({ block });
    code.scrollLeft = block === "start" ? 0 : left;
  });
}

/** @param {HTMLElement} code */
export function startPosition(code) {
  history.scrollRestoration = "manual";
  remember("position", () => {
    if (pending) return { number: pending.number, top: innerHeight / 4, left: 0 };
    const number = topLine(code);
    const top = lineAt(code, number)?.getBoundingClientRect().top ?? innerHeight / 4;
    return { number, top, left: code.scrollLeft, y: scrollY };
  });
  forEachBlock(code, (block) => {
    if (pending && block === blockOf(code, pending.number)) {
      withLine(code, pending.number, pending.action);
    }
  });
  onAddress((cause) => {
    const position = recalled("position");
    if (cause !== "return" || !position) return;
    if (!position.number) return scrollTo(0, position.y);
    withLine(code, position.number, (line) => {
      line.scrollIntoView();
      scrollBy(0, line.getBoundingClientRect().top - position.top);
      code.scrollLeft = position.left;
    });
  });
}
