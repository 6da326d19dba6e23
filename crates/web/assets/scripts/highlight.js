// Wraps the occurrences of a text in a line in `<mark>`, across the elements of its tokens.

import { createElement, textNodesOf } from "./dom.js";
import { GUTTER } from "./lines.js";

/**
 * Matches as the server does: literally, and in any case unless it has an upper-case letter.
 * @param {string} text
 */
export function patternOf(text) {
  const escaped = text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return new RegExp(escaped, /\p{Uppercase}/u.test(text) ? "gu" : "giu");
}

/**
 * Each mark has the number of its occurrence in the line as `data-hit`.
 * @param {Element} line
 * @param {RegExp} pattern
 */
export function highlight(line, pattern) {
  const nodes = textNodesOf(line, GUTTER);
  const text = nodes.map((node) => node.data).join("");
  const hits = [...text.matchAll(pattern)].entries();
  let hit = hits.next().value;
  let offset = 0;
  for (let node of nodes) {
    const end = offset + node.length;
    while (hit && hit[1].index < end) {
      const [number, { index, 0: found }] = hit;
      const marked = node.splitText(Math.max(index - offset, 0));
      const markEnd = Math.min(index + found.length, end);
      node = marked.splitText(markEnd - Math.max(index, offset));
      offset = markEnd;
      const mark = createElement("mark", { "data-hit": String(number) });
      marked.replaceWith(mark);
      mark.append(marked);
      if (index + found.length > end) break;
      hit = hits.next().value;
    }
    offset = end;
  }
}

/** @param {Element} within */
export function removeHighlights(within) {
  for (const mark of within.querySelectorAll("mark")) mark.replaceWith(...mark.childNodes);
  within.normalize();
}
