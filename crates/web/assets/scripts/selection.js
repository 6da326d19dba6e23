// The lines that the address names: `#12`, `#12-20`, `#L12-L20` or `#name`.

import { addressWith, onAddress, parameter, pushAddress, replaceAddress } from "./address.js";
import { closestTarget, decoded, isPlainClick, queryOne } from "./dom.js";
import { onKey } from "./keys.js";
import { forEachBlock, LINE_HEIGHT, lineAt, linesBetween, numberOf, topLine } from "./lines.js";
import { reveal } from "./position.js";

const RANGE = /^L?(\d+)(?:C\d+)?(?:-L?(\d+)(?:C\d+)?)?$/;
let first = 0;
let last = 0;

/** As `12` or `12-20`. Empty if none are. */
export function selectedLines() {
  return first ? rangeOf(first, last) : "";
}

export function firstSelectedLine() {
  return first;
}

/**
 * @param {number} from
 * @param {number} to
 */
function rangeOf(from, to) {
  return from === to ? `${from}` : `${Math.min(from, to)}-${Math.max(from, to)}`;
}

/**
 * The address of another place in this file.
 * @param {string} place a fragment, with or without its `#`
 */
export function addressOfPlace(place) {
  const address = addressWith({ fi: "", h: "", from: "" });
  address.hash = place;
  return address;
}

/** @param {HTMLElement} code */
export function startSelection(code) {
  const count = Number(code.dataset.lines);
  const paint = () => {
    for (const line of code.querySelectorAll(".selected")) line.classList.remove("selected");
    for (const line of linesBetween(code, first, last)) line.classList.add("selected");
    queryOne("[data-line-history]", HTMLElement)?.toggleAttribute("hidden", !first);
  };
  forEachBlock(code, () => first && paint());
  onAddress((cause) => {
    const carried = parameter("fi") || parameter("h");
    const name = decoded(location.hash.slice(1)) || carried;
    const isHidden = code.offsetParent === null;
    const range = RANGE.exec(name);
    const named = numberOf(document.getElementsByName(name)[0] ?? null);
    const ends = range ? [Number(range[1]), Number(range[2] ?? range[1])] : [named, named];
    first = isHidden ? 0 : Math.min(...ends, count);
    last = first && Math.min(Math.max(...ends), count);
    paint();
    if (cause !== "jump") return;
    if (first) reveal(code, first, "start");
    else if (parameter("from")) reveal(code, Number(parameter("from")), "start");
    // In a long file, only the server knows where a name is.
    const isElsewhere = name && !first && code.dataset.source && !document.getElementById(name);
    if (isElsewhere && name !== carried) location.replace(addressWith({ fi: name }));
  });

  code.addEventListener("click", (event) => {
    const number = numberOf(closestTarget(event, ".l, .hl", HTMLElement));
    if (!number || !(isPlainClick(event) || event.shiftKey)) return;
    event.preventDefault();
    // A phone has no Shift, so a second tap ends the range.
    const isTap = event instanceof PointerEvent && event.pointerType === "touch";
    if (first && (event.shiftKey || (isTap && first === last))) {
      replaceAddress(addressOfPlace(rangeOf(first, number)), "stay");
    } else pushAddress(addressOfPlace(`${number}`), "stay");
  });
  document.addEventListener("click", (event) => {
    const link = closestTarget(event, ":is(.outline, .pin, .code) a[href^='#']", HTMLAnchorElement);
    if (!link || event.defaultPrevented || !isPlainClick(event)) return;
    event.preventDefault();
    pushAddress(addressOfPlace(link.hash), "jump");
  });
  /** @param {number} by */
  const move = (by) => {
    const from = by > 0 ? last : first;
    const top = lineAt(code, from)?.getBoundingClientRect().top ?? -1;
    const isOnScreen = top >= 0 && top < innerHeight;
    const number = isOnScreen ? from + by : topLine(code, scrollY > 0 ? 2 * LINE_HEIGHT : 0);
    const bounded = Math.min(Math.max(number, 1), count);
    replaceAddress(addressOfPlace(`${bounded}`), "stay");
    reveal(code, bounded, "nearest");
  };
  onKey("j", () => move(1));
  onKey("k", () => move(-1));
}
