// Pins the name of the function at the top of the screen, and marks it in the outline.

import { createElement, queryAll, queryOne } from "./dom.js";
import { blockOf, scopesOf, topLine } from "./lines.js";
import { filter } from "./menus.js";

/** Pixels from the toolbar to the first line that the pinned name does not cover. */
const BELOW_PIN = 32;
/** A jump leaves about this many lines above its target, which may be of the function before. */
const LEAD_LINES = 3;

/** @param {HTMLElement} code */
export function startOutline(code) {
  const outline = queryOne(".outline", HTMLElement);
  const field = outline && queryOne("input", HTMLInputElement, outline);
  field?.addEventListener("input", () => outline && filter(outline, field.value));
  const entries = queryAll(".outline a", HTMLAnchorElement);

  const pinned = createElement("a", { class: "pinned", hidden: "" });
  const pin = createElement("div", { class: "pin" }, pinned);
  code.before(pin);
  /** @type {HTMLElement | undefined} */
  let current;
  const update = () => {
    const top = topLine(code, BELOW_PIN);
    const number = top + LEAD_LINES;
    const scopes = top ? scopesOf(blockOf(code, number)) : [];
    const [line, , name] = scopes.find(([line, end]) => line < top && number <= end) ?? [];
    pinned.hidden = !line;
    if (line && pinned.hash !== `#${line}`) {
      pinned.href = `#${line}`;
      pinned.replaceChildren(`${line}  in `, createElement("b", {}, name ?? ""), "()");
    }

    const entry = entries.findLast((link) => Number(link.hash.slice(1)) <= number);
    if (entry === current || !outline) return;
    current?.removeAttribute("aria-current");
    current = entry;
    entry?.setAttribute("aria-current", "location");
    if (entry?.parentElement && !outline.matches(":hover, :focus-within")) {
      outline.scrollTop = entry.parentElement.offsetTop - outline.clientHeight / 2;
    }
  };
  let frame = 0;
  const scheduleUpdate = () => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(update);
  };
  addEventListener("scroll", scheduleUpdate, { passive: true });
  code.addEventListener("filled", scheduleUpdate);
  scheduleUpdate();
}
