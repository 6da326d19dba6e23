// Marks names in colours, and offers searches for the name under the pointer.

import { addressWith, onAddress, replaceAddress } from "./address.js";
import { closestTarget, queryAll, queryOne } from "./dom.js";
import { stepThroughHits } from "./find.js";
import { onKey } from "./keys.js";
import { forEachBlock } from "./lines.js";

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
  let painted = "";
  onAddress(() => {
    // Each is a digit, a colon and a name.
    const values = new URLSearchParams(location.search).getAll("colour");
    colours.clear();
    for (const value of values) colours.set(value.slice(2), value.slice(0, 1));
    if (painted !== values.join()) paint(code);
    painted = values.join();
  });
  /** @param {string} colour */
  const toggle = (colour) => {
    if (colours.get(name) === colour) colours.delete(name);
    else if (name) colours.set(name, colour);
    const values = [...colours].map(([name, colour]) => `${colour}:${name}`);
    replaceAddress(addressWith({ colour: values }), "stay");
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
  onKey("8", () => replaceAddress(addressWith({ colour: "" }), "stay"));
  /** @param {1 | -1} direction */
  const jump = (direction) => {
    if (colours.size === 0 && stepThroughHits(direction)) return;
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
    link.href = addressWith({ [link.dataset.field ?? ""]: term }, link.href).href;
  }
  dialog.showModal();
}
