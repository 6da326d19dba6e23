// Finds the text `mark` of the address in the file. The server finds the lines, since a long file
// has few of them here, and the blocks that come near the screen are marked.

import { addressWith, onAddress, parameter, pushAddress, replaceAddress } from "./address.js";
import { fileAddress } from "./content.js";
import { closestTarget, queryAll, queryOne } from "./dom.js";
import { failureNotice } from "./failure.js";
import { highlight, patternOf, removeHighlights } from "./highlight.js";
import { onKey } from "./keys.js";
import { blockOf, forEachBlock, lineAt, topLine } from "./lines.js";
import { reveal } from "./position.js";
import { Debouncer, fetchData } from "./requests.js";
import { addressOfPlace, firstSelectedLine } from "./selection.js";

const TYPING_DELAY = 120;

class Finder {
  text = "";
  /**
   * The line of each hit.
   * @type {number[] | undefined}
   */
  lines;
  isCut = false;
  /** A position in `lines`, or -1. */
  current = -1;
  isScrollPending = false;
  /** @type {Set<Element>} */
  nearBlocks = new Set();
  /**
   * The text that each block has marked.
   * @type {WeakMap<Element, string>}
   */
  marked = new WeakMap();
  debouncer = new Debouncer();
  /** @type {HTMLElement | undefined} */
  failure;

  /**
   * @param {HTMLElement} code
   * @param {HTMLElement} status
   */
  constructor(code, status) {
    this.code = code;
    this.status = status;
  }

  /**
   * @param {string} text
   * @param {() => void} then
   */
  search(text, then) {
    Object.assign(this, { text, lines: undefined, current: -1 });
    this.debouncer.cancel();
    this.failure?.remove();
    this.paint();
    if (!text) return;
    this.debouncer.run(
      0,
      async (signal) => {
        const hits = await fetchData(fileAddress("xref", { part: "hits", mark: text }), signal);
        this.lines = hits.lines;
        this.isCut = hits.is_cut;
        then();
      },
      (reason) => {
        this.failure = failureNotice(reason, () => this.search(text, then));
        this.status.closest("form")?.before(this.failure);
      },
    );
  }

  /**
   * Makes the first hit of the selected line the current one, unless that is on the line already.
   * @param {boolean} scrolls
   */
  followSelection(scrolls) {
    const line = firstSelectedLine();
    if (this.lines?.[this.current] !== line) this.current = this.lines?.indexOf(line) ?? -1;
    this.isScrollPending ||= scrolls && this.current >= 0;
    this.paint();
  }

  /**
   * Goes to the next hit or the one before. With 0, a hit on the present line will do.
   * @param {number} direction
   */
  step(direction) {
    const lines = this.lines ?? [];
    if (lines.length === 0) return this.paint();
    const from = firstSelectedLine() || topLine(this.code);
    let next = this.current + direction;
    if (this.current < 0) {
      const after = lines.findIndex((line) => line >= from);
      next = Math.max(after, 0) + Math.min(direction, 0);
    }
    this.current = (next + lines.length) % lines.length;
    const line = lines[this.current] ?? 0;
    replaceAddress(addressOfPlace(`${line}`), "stay");
    reveal(this.code, line, "center");
    this.followSelection(true);
  }

  paint() {
    const number = this.lines?.[this.current] ?? 0;
    for (const block of [...this.nearBlocks, blockOf(this.code, number)]) {
      if (block) this.markBlock(block);
    }
    for (const mark of this.code.querySelectorAll(".current")) mark.classList.remove("current");
    const line = lineAt(this.code, number);
    const hit = this.current - (this.lines?.indexOf(number) ?? 0);
    const marks = line ? queryAll(`[data-hit="${hit}"]`, HTMLElement, line) : [];
    // A hit beyond the end of a line that is cut is behind the link to the rest.
    const shown = marks.length > 0 || !line ? marks : queryAll(".cut", HTMLElement, line);
    for (const mark of shown) mark.classList.add("current");
    if (this.isScrollPending && shown[0]) {
      this.isScrollPending = false;
      scrollSidewaysTo(this.code, shown[0]);
    }
    this.status.textContent = this.summary();
  }

  /** @param {Element} block */
  markBlock(block) {
    if ((this.marked.get(block) ?? "") === this.text) return;
    this.marked.set(block, this.text);
    removeHighlights(block);
    const pattern = patternOf(this.text);
    for (const line of this.text ? block.querySelectorAll(":scope > div") : []) {
      highlight(line, pattern);
    }
  }

  summary() {
    if (!this.lines) return "";
    const total = `${this.isCut ? "the first " : ""}${this.lines.length.toLocaleString("en")}`;
    if (this.current >= 0) return `${(this.current + 1).toLocaleString("en")} of ${total}`;
    return this.lines.length === 1 ? "1 hit" : `${total} hits`;
  }
}

/**
 * @param {HTMLElement} code
 * @param {HTMLElement} mark
 */
function scrollSidewaysTo(code, mark) {
  const visible = code.getBoundingClientRect();
  const { left, right } = mark.getBoundingClientRect();
  const gutter = mark.closest(".block > div")?.firstElementChild?.getBoundingClientRect().right;
  if (right > visible.right || left < (gutter ?? visible.left)) {
    code.scrollLeft += left - (visible.left + visible.width / 2);
  }
}

/** @type {Finder | undefined} */
let finder;

/**
 * Returns whether a text is being found.
 * @param {1 | -1} direction
 */
export function stepThroughHits(direction) {
  if (finder?.text) finder.step(direction);
  return Boolean(finder?.text);
}

/** @param {HTMLElement} code */
export function startFind(code) {
  const bar = queryOne(".find", HTMLFormElement);
  const field = queryOne(".find input", HTMLInputElement);
  const status = queryOne(".find [role=status]", HTMLElement);
  if (!bar || !field || !status) return;
  const hits = new Finder(code, status);
  finder = hits;
  observeBlocks(hits);

  let isTyped = false;
  onAddress((cause) => {
    const text = parameter("mark");
    const follow = () => hits.followSelection(cause === "jump");
    if (!isTyped) field.value = text;
    bar.hidden = !text && !bar.contains(document.activeElement);
    if (text === hits.text) follow();
    else hits.search(text, isTyped ? () => hits.step(0) : follow);
  });

  let typingTimer = 0;
  const commit = () => {
    clearTimeout(typingTimer);
    isTyped = true;
    (parameter("mark") ? replaceAddress : pushAddress)(addressWith({ mark: field.value }), "stay");
    isTyped = false;
  };
  field.addEventListener("input", () => {
    clearTimeout(typingTimer);
    typingTimer = window.setTimeout(commit, TYPING_DELAY);
  });
  bar.addEventListener("keydown", (event) => {
    if (event.key === "Escape") bar.reset();
    if (event.key !== "Enter" || event.target !== field || event.isComposing) return;
    event.preventDefault();
    if (field.value === hits.text) hits.step(event.shiftKey ? -1 : 1);
    else commit();
  });
  bar.addEventListener("click", (event) => {
    const direction = closestTarget(event, "[data-step]", HTMLElement)?.dataset.step;
    if (direction) hits.step(Number(direction));
  });
  bar.addEventListener("reset", () => {
    clearTimeout(typingTimer);
    queryOne("main", HTMLElement)?.focus({ preventScroll: true });
    pushAddress(addressWith({ mark: "" }), "stay");
  });

  const open = () => {
    bar.hidden = false;
    field.focus({ preventScroll: true });
    field.select();
  };
  onKey("f", open);
  queryOne("[data-find-text]", HTMLElement)?.addEventListener("click", open);
  // The browser's own search would miss the lines that are not loaded.
  document.addEventListener("keydown", (event) => {
    const isSearchKey = event.key === "f" && (event.ctrlKey || event.metaKey);
    if (!isSearchKey || !code.dataset.source || event.target === field) return;
    event.preventDefault();
    open();
  });
}

/** @param {Finder} hits */
function observeBlocks(hits) {
  const observer = new IntersectionObserver(
    (changes) => {
      for (const { target, isIntersecting } of changes) {
        hits.nearBlocks[isIntersecting ? "add" : "delete"](target);
      }
      hits.paint();
    },
    { rootMargin: "1000px 0px" },
  );
  for (const block of hits.code.children) observer.observe(block);
  forEachBlock(hits.code, (block) => {
    hits.marked.delete(block);
    if (hits.text) hits.paint();
  });
}
