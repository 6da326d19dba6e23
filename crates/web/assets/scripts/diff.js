// Loads the files that a page of changes had no room for, and shows hidden lines in place.

import { addressWith, replaceAddress } from "./address.js";
import { closestTarget, isPlainClick, queryAll, queryOne } from "./dom.js";
import { failureNotice } from "./failure.js";
import { fetchPage } from "./requests.js";

export function startDiff() {
  const files = queryOne("#difftable", HTMLElement);
  if (!files) return;
  const observer = new IntersectionObserver(
    (changes) => {
      for (const { target, isIntersecting } of changes) {
        if (!isIntersecting || !(target instanceof HTMLElement)) continue;
        observer.unobserve(target);
        void load(target, target.dataset.source ?? "", target, () => {});
      }
    },
    { rootMargin: "300px 0px" },
  );
  for (const file of queryAll("[data-deferred]", HTMLElement, files)) observer.observe(file);

  files.addEventListener("click", (event) => {
    const link = closestTarget(event, "a[data-expands]", HTMLAnchorElement);
    const file = closestTarget(event, "article", HTMLElement);
    if (!link || !file || !isPlainClick(event)) return;
    event.preventDefault();
    const { position = "", source = "" } = file.dataset;
    const anchor = document.getElementById(link.hash.slice(1)) ?? file;
    void load(file, addressWith({ expand: position }, source).href, anchor, () => {
      const expanded = new URLSearchParams(location.search).getAll("expand");
      replaceAddress(addressWith({ expand: [...expanded, position] }), "stay");
      queryOne(`#${file.id} .diff`, HTMLElement)?.focus({ preventScroll: true });
    });
  });
}

/**
 * Replaces a file's card.
 * @param {HTMLElement} file
 * @param {string} address
 * @param {HTMLElement} anchor stays where it is on the screen, if it is there
 * @param {() => void} then
 */
async function load(file, address, anchor, then) {
  file.querySelector(".failure")?.remove();
  try {
    const fetched = (await fetchPage(address)).querySelector("article");
    if (!fetched) throw new Error("The server sent another page.");
    const { top } = anchor.getBoundingClientRect();
    file.replaceWith(fetched);
    const moved = document.getElementById(anchor.id)?.getBoundingClientRect().top ?? top;
    if (anchor !== file) scrollBy(0, moved - top);
    then();
  } catch (error) {
    const notice = failureNotice(error, () => load(file, address, anchor, then));
    file.querySelector("header")?.after(notice);
    if (anchor !== file) notice.scrollIntoView({ block: "nearest" });
  }
}
