// The tree of files beside a file or folder. A folder is fetched when it first opens.

import { createElement, queryOne } from "./dom.js";
import { fetchPage, reasonOf } from "./requests.js";

export function startTree() {
  const tree = queryOne(".tree", HTMLElement);
  if (!tree) return;
  // `toggle` does not bubble, so it is handled in the capture phase.
  const opened = (/** @type {Event} */ { target }) => {
    if (target instanceof HTMLDetailsElement && target.open) void fill(target);
  };
  tree.addEventListener("toggle", opened, { capture: true });
  const visible = new IntersectionObserver(async (changes) => {
    if (!changes.some((change) => change.isIntersecting)) return;
    visible.disconnect();
    await fill(tree);
    const current = queryOne("[aria-current]", HTMLElement, tree);
    if (current) tree.scrollTop = current.offsetTop - tree.clientHeight / 2;
  });
  visible.observe(tree);
}

/** @param {HTMLElement} container */
async function fill(container) {
  const { source } = container.dataset;
  if (!source) return;
  delete container.dataset.source;
  try {
    container.append(...(await fetchPage(source)).body.children);
  } catch (error) {
    container.append(createElement("p", { class: "muted" }, reasonOf(error)));
  }
}
