// The tree of files beside a file or folder. A folder is fetched when it first opens.

import { make, one } from "./dom.js";
import { fetchPage, reasonOf } from "./requests.js";

export function startTree() {
  const tree = one(".tree", HTMLElement);
  if (!tree) return;
  // The event does not bubble, so it is caught on its way down.
  const opened = (/** @type {Event} */ { target }) => {
    if (target instanceof HTMLDetailsElement && target.open) void fill(target);
  };
  tree.addEventListener("toggle", opened, { capture: true });
  const visible = new IntersectionObserver(async (changes) => {
    if (!changes.some((change) => change.isIntersecting)) return;
    visible.disconnect();
    await fill(tree);
    const current = one("[aria-current]", HTMLElement, tree);
    if (current) tree.scrollTop = current.offsetTop - tree.clientHeight / 2;
  });
  visible.observe(tree);
}

/** @param {HTMLElement} holder */
async function fill(holder) {
  const { source } = holder.dataset;
  if (!source) return;
  delete holder.dataset.source;
  try {
    holder.append(...(await fetchPage(source)).body.children);
  } catch (error) {
    holder.append(make("p", { class: "muted" }, reasonOf(error)));
  }
}
