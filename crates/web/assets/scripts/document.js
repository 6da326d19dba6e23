// A Markdown file shows its document, unless the address is about its lines.

import { onAddress, parameter } from "./address.js";
import { decoded, queryOne } from "./dom.js";

/** The server puts this before every anchor of a document. */
const ANCHOR_PREFIX = "readme-";

export function startDocument() {
  if (!document.querySelector(".document, .readme")) return;
  const centre = queryOne(".centre:has(> .document)", HTMLElement);
  onAddress((cause) => {
    const fragment = decoded(location.hash.slice(1));
    const anchor = fragment.startsWith(ANCHOR_PREFIX) ? fragment : ANCHOR_PREFIX + fragment;
    const namesLines = /^L?\d+(-L?\d+)?$/.test(fragment);
    const wantsSource = namesLines || ["plain", "a", "fi", "h", "from", "mark"].some(parameter);
    centre?.classList.toggle("rendered", !wantsSource);
    const target = document.getElementById(anchor) ?? document.getElementsByName(anchor)[0];
    if (cause === "jump" && !namesLines) target?.scrollIntoView();
  });
}
