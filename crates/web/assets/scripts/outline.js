// Says where the reader is: pins the function at the top of the screen, and marks it in the outline.

import { all, make, one } from "./dom.js";
import { blockOf, numberOf, scopesOf } from "./lines.js";
import { filter } from "./menus.js";

/** How far below the toolbar the first line that the pinned name leaves visible lies. */
const BELOW_PIN = 32;

/** @param {HTMLElement} code */
export function startOutline(code) {
  const outline = one(".outline", HTMLElement);
  const field = outline && one("input", HTMLInputElement, outline);
  field?.addEventListener("input", () => outline && filter(outline, field.value));
  const entries = all(".outline a", HTMLAnchorElement);

  const pinned = make("a", { class: "pinned", hidden: "" });
  const pin = make("div", { class: "pin" }, pinned);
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
      pinned.replaceChildren(`${line}  in `, make("b", {}, name ?? ""), "()");
    }
    // A jump leaves a few lines above its target.
    const entry = entries.findLast((own) => Number(own.hash.slice(1)) <= number + 3);
    if (entry === current || !outline) return;
    current?.removeAttribute("aria-current");
    current = entry;
    entry?.setAttribute("aria-current", "location");
    if (entry?.parentElement && !outline.matches(":hover, :focus-within")) {
      outline.scrollTop = entry.parentElement.offsetTop - outline.clientHeight / 2;
    }
  };
  let frame = 0;
  const soon = () => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(update);
  };
  addEventListener("scroll", soon, { passive: true });
  code.addEventListener("filled", soon);
  soon();
}
