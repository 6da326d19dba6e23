// The tree of files beside a file or folder. A folder is fetched when it first opens.

import { queryOne } from "./dom.js";
import { failureNotice } from "./failure.js";
import { fetchPage } from "./requests.js";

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
  container.querySelector(":scope > .failure")?.remove();
  try {
    container.append(...(await fetchPage(source)).body.children);
  } catch (error) {
    container.dataset.source = source;
    container.append(failureNotice(error, () => fill(container)));
  }
}
