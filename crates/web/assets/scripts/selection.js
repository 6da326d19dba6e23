// The lines that the address names: `#12`, `#12-20` or `#name`. It also makes permanent links.

import { closestTarget, isPlainClick, queryOne } from "./dom.js";
import { unfold } from "./folding.js";
import { onKey } from "./keys.js";
import { blockOf, forEachBlock, lineAt, linesBetween, numberOf } from "./lines.js";
import { withParameters } from "./requests.js";

/** @param {HTMLElement} code */
export function startSelection(code) {
  const parameters = new URLSearchParams(location.search);
  const count = Number(code.dataset.lines);
  let [first, last] = [0, 0];
  let isScrollPending = false;

  const paint = () => {
    for (const line of code.querySelectorAll(".selected")) line.classList.remove("selected");
    for (const line of linesBetween(code, first, last)) line.classList.add("selected");
    for (const link of document.querySelectorAll("a[data-keeps-lines]")) {
      if (link instanceof HTMLAnchorElement) link.hash = location.hash;
    }
  };
  /** @param {ScrollLogicalPosition} block */
  const reveal = (block) => {
    unfold(code, first);
    const line = lineAt(code, first);
    isScrollPending = !line;
    (line ?? blockOf(code, first))?.scrollIntoView({ block, inline: "start" });
  };
  /**
   * @param {number} from
   * @param {number} to
   */
  const select = (from, to) => {
    [first, last] = [Math.min(from, to), Math.max(from, to)];
    history.replaceState(null, "", first === last ? `#${first}` : `#${first}-${last}`);
    paint();
  };
  /** @param {boolean} scrolls */
  const follow = (scrolls) => {
    const carried = parameters.get("fi") ?? parameters.get("h") ?? "";
    const name = decoded(location.hash.slice(1)) || carried;
    const range = /^(\d+)(?:-(\d+))?$/.exec(name);
    const named = numberOf(document.getElementsByName(name)[0] ?? null);
    const ends = range ? [Number(range[1]), Number(range[2] ?? range[1])] : [named, named];
    [first, last] = [Math.min(...ends, count), Math.max(...ends)];
    paint();
    if (first && scrolls) reveal("start");
    // In a long file, only the server knows where a name is.
    const isElsewhere = name && !first && code.dataset.source && !document.getElementById(name);
    if (isElsewhere && name !== carried)
      location.replace(withParameters(location.href, { fi: name }));
  };

  code.addEventListener("click", (event) => {
    const number = numberOf(closestTarget(event, ".l, .hl", HTMLElement));
    if (!number || !(isPlainClick(event) || event.shiftKey)) return;
    event.preventDefault();
    select(event.shiftKey && first ? first : number, number);
  });
  /** @param {number} by */
  const move = (by) => {
    const number = Math.min(Math.max((by > 0 ? last : first) + by, 1), count);
    select(number, number);
    reveal("nearest");
  };
  onKey("j", () => move(1));
  onKey("k", () => move(-1));
  onKey("y", () => queryOne("a[data-permalink]", HTMLElement)?.click());
  addEventListener("hashchange", () => follow(true));
  forEachBlock(code, (block) => {
    if (first) paint();
    if (isScrollPending && block === blockOf(code, first)) reveal("start");
  });
  // On the way back, the browser restores the place that was left.
  const [arrival] = performance.getEntriesByType("navigation");
  follow(!(arrival instanceof PerformanceNavigationTiming && arrival.type === "back_forward"));
  if (!first && parameters.has("from")) {
    lineAt(code, Number(parameters.get("from")))?.scrollIntoView();
  }
}

/** @param {string} text */
function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
