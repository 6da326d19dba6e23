// Keeps the sideways scrollbar of the code on the screen, however far below the file ends.

import { createElement, queryOne } from "./dom.js";

/** @param {HTMLElement} code */
export function startScrollbar(code) {
  const width = createElement("div", {});
  const attributes = { class: "scrollbar", "aria-hidden": "true", tabindex: "-1", hidden: "" };
  const bar = createElement("div", attributes, width);
  queryOne(".floating", HTMLElement)?.append(bar);
  // A block has its width only while it is near the screen.
  const observer = new ResizeObserver(() => {
    bar.hidden = code.scrollWidth <= code.clientWidth;
    width.style.width = `${code.scrollWidth}px`;
  });
  for (const element of [code, ...code.children]) observer.observe(element);
  // The bar's echo of the code would stop a scroll that is still going on.
  let copied = 0;
  code.addEventListener("scroll", () => {
    bar.scrollLeft = code.scrollLeft;
    copied = bar.scrollLeft;
  });
  bar.addEventListener("scroll", () => {
    if (bar.scrollLeft !== copied) code.scrollLeft = bar.scrollLeft;
  });
}
