// Marks names in colours, and offers searches for the name under the pointer.

import { closestTarget, queryAll, queryOne } from "./dom.js";
import { onKey } from "./keys.js";
import { forEachBlock } from "./lines.js";
import { withParameters } from "./requests.js";
import { step } from "./stepping.js";

const NAMES = "a[data-definition-place]";
const COLOURS = ["0", "1", "2", "3", "4", "5"];
const HOVER_DELAY = 200;

/** @param {HTMLElement} code */
export function startMarks(code) {
  /** @type {Map<string, string>} */
  const colours = new Map();
  let name = "";
  let hoverTimer = 0;

  /** @param {HTMLElement} within */
  const paint = (within) => {
    for (const link of queryAll(NAMES, HTMLElement, within)) {
      const colour = colours.get(link.textContent ?? "");
      if (colour) link.dataset.colour = colour;
      else link.removeAttribute("data-colour");
    }
  };
  /** @param {string} colour */
  const toggle = (colour) => {
    if (colours.get(name) === colour) colours.delete(name);
    else colours.set(name, colour);
    paint(code);
  };
  const showOccurrences = () => {
    for (const link of code.querySelectorAll(".same")) link.classList.remove("same");
    for (const link of code.querySelectorAll(NAMES)) {
      if (link.textContent === name) link.classList.add("same");
    }
  };
  /** @param {Event} event */
  const point = (event) => {
    const link = closestTarget(event, NAMES, HTMLElement);
    clearTimeout(hoverTimer);
    if (!link) return;
    name = link.textContent ?? "";
    hoverTimer = window.setTimeout(showOccurrences, HOVER_DELAY);
  };
  code.addEventListener("mouseover", point);
  code.addEventListener("focusin", point);
  forEachBlock(code, (block) => colours.size > 0 && paint(block));

  for (const colour of COLOURS) onKey(String(Number(colour) + 2), () => toggle(colour));
  onKey("8", () => {
    colours.clear();
    paint(code);
  });
  /** @param {1 | -1} direction */
  const jump = (direction) => {
    showOccurrences();
    step(colours.size > 0 ? ".code [data-colour]" : ".code .same", direction);
  };
  onKey("n", () => jump(1));
  onKey("b", () => jump(-1));

  const dialog = queryOne("dialog.symbol", HTMLDialogElement);
  if (!dialog) return;
  onKey("1", () => name && describe(dialog, name));
  dialog.addEventListener("keydown", (event) => event.key === "1" && dialog.close());
  dialog.addEventListener("click", (event) => {
    const colour = closestTarget(event, "[data-colour]", HTMLElement)?.dataset.colour;
    if (colour) toggle(colour);
  });
}

/**
 * @param {HTMLDialogElement} dialog
 * @param {string} name
 */
function describe(dialog, name) {
  queryOne("h2", HTMLElement, dialog)?.replaceChildren(name);
  const term = name.replace(/[^\p{L}\p{N}_.]/gu, "\\$&");
  for (const link of queryAll("a[data-field]", HTMLAnchorElement, dialog)) {
    link.href = withParameters(link.href, { [link.dataset.field ?? ""]: term }).href;
  }
  dialog.showModal();
}
