// Shows the lines around a file's matches in place, rather than on a page of their own.

import { closestTarget, isPlainClick } from "./dom.js";
import { failureNotice } from "./failure.js";
import { fetchPage } from "./requests.js";

export function startContext() {
  /** @type {WeakMap<Element, Node[]>} */
  const collapsed = new WeakMap();
  document.addEventListener("click", async (event) => {
    const link = closestTarget(event, "a[data-context]", HTMLAnchorElement);
    const lines = link?.closest("tr")?.querySelector("code.con");
    if (!link || !lines || !isPlainClick(event)) return;
    event.preventDefault();
    const before = collapsed.get(lines);
    link.ariaExpanded = String(!before);
    if (before) {
      collapsed.delete(lines);
      lines.replaceChildren(...before);
      return;
    }
    lines.querySelector(".failure")?.remove();
    collapsed.set(lines, [...lines.childNodes]);
    try {
      const page = await fetchPage(`${link.href}&part=rows`);
      // A file that no longer matches keeps its rows, below the notice that says so.
      const kept = page.querySelector(".row") ? [] : [...lines.childNodes];
      if (collapsed.has(lines)) lines.replaceChildren(...page.body.childNodes, ...kept);
    } catch (error) {
      collapsed.delete(lines);
      link.ariaExpanded = "false";
      lines.prepend(failureNotice(error, () => link.click()));
    }
  });
}
