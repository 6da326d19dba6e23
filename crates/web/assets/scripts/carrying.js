// Links to another view or revision of the file take the reader's place along.

import { addressWith, parameter } from "./address.js";
import { contentTag } from "./content.js";
import { beforeFollowing, closestTarget, queryOne } from "./dom.js";
import { onKey } from "./keys.js";
import { topLine } from "./lines.js";
import { parametersOf } from "./requests.js";
import { selectedLines } from "./selection.js";

/** @param {HTMLElement} code */
export function startCarrying(code) {
  const marks = () => ({
    mark: parameter("mark"),
    colour: new URLSearchParams(location.search).getAll("colour"),
  });
  const scrolledTo = () => (topLine(code) > 1 ? String(topLine(code)) : "");
  /** @param {string} lines */
  const view = (lines) => ({
    ...marks(),
    a: parameter("a"),
    plain: parameter("plain"),
    v: contentTag,
    fi: lines,
  });

  beforeFollowing("a[data-keeps-lines]", (link) => {
    const lines = selectedLines();
    const place = { fi: code.dataset.source ? lines : "", from: lines ? "" : scrolledTo() };
    link.href = addressWith({ ...marks(), ...place, panel: parameter("panel") }, link.href).href;
    link.hash = lines;
  });
  beforeFollowing("a[data-keeps-view]", (link) => {
    const lines = selectedLines() || (link.matches("[data-permalink]") ? "" : scrolledTo());
    link.href = addressWith(view(lines), link.href).href;
  });
  beforeFollowing("a[data-line-history]", (link) => {
    link.href = addressWith({ lines: selectedLines() }, link.href).href;
  });
  document.addEventListener("submit", (event) => {
    const form = closestTarget(event, "form[data-keeps-view]", HTMLFormElement);
    if (!form || event.defaultPrevented) return;
    event.preventDefault();
    const address = `${form.action}?${parametersOf(form)}`;
    location.assign(addressWith(view(selectedLines() || scrolledTo()), address));
  });
  onKey("y", () => queryOne("a[data-permalink]", HTMLElement)?.click());
}
