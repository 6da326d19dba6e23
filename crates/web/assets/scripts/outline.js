// Pins the name of the function at the top of the screen, and marks it in the outline.

import { createElement, queryAll, queryOne } from "./dom.js";
import { blockOf, numberOf, scopesOf } from "./lines.js";
import { filter } from "./menus.js";

/** Pixels from the toolbar to the first line that the pinned name does not cover. */
const BELOW_PIN = 32;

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
    const { left, top } = pin.getBoundingClientRect();
    const number = numberOf(document.elementFromPoint(left + 2, top + BELOW_PIN));
    const scopes = number ? scopesOf(blockOf(code, number)) : [];
    const [line, , name] = scopes.find(([line, end]) => line < number && number <= end) ?? [];
    pinned.hidden = !line;
    if (line && pinned.hash !== `#${line}`) {
      pinned.href = `#${line}`;
      pinned.replaceChildren(`${line}  in `, createElement("b", {}, name ?? ""), "()");
    }
    // A jump leaves a few lines above its target.
    const entry = entries.findLast((link) => Number(link.hash.slice(1)) <= number + 3);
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
