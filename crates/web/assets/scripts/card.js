// The hover card that describes a name. A key opens it too.

import { onAddress } from "./address.js";
import { openDock } from "./dock.js";
import { closestTarget, createElement, isPlainClick, queryOne } from "./dom.js";
import { failureNotice } from "./failure.js";
import { isOn } from "./preferences.js";
import { Debouncer, fetchPage } from "./requests.js";

/** In milliseconds: how long the pointer rests first, and how long it may take to reach the card. */
const SHOW_DELAY = 450;
const HIDE_DELAY = 250;
/** In pixels. */
const MARGIN = 8;
const MAX_HEIGHT = 380;

/**
 * Returns a function that shows a name's card at once, and gives it the focus.
 * @param {HTMLElement} code
 * @param {string} names a selector
 * @param {(name: HTMLElement) => URL} addressOf
 */
export function startCard(code, names, addressOf) {
  const debouncer = new Debouncer();
  /** @type {{ card: HTMLElement, name: HTMLElement } | undefined} */
  let shown;
  let hideTimer = 0;

  const hasFocus = () => shown?.card.contains(document.activeElement) ?? false;
  const remove = () => {
    clearTimeout(hideTimer);
    const old = shown;
    const returnsFocus = hasFocus();
    shown = undefined;
    if (returnsFocus) old?.name.focus({ preventScroll: true });
    old?.card.remove();
  };
  const close = () => {
    debouncer.cancel();
    remove();
  };
  /**
   * @param {HTMLElement} name
   * @param {HTMLElement} card
   */
  const present = (name, card) => {
    remove();
    shown = { card, name };
    code.after(card);
    place(card, name.getBoundingClientRect());
    card.addEventListener("click", (event) => {
      const link = closestTarget(event, "a[data-stays]", HTMLAnchorElement);
      if (!link || !isPlainClick(event)) return;
      event.preventDefault();
      close();
      openDock(new URL(link.href), name);
    });
    card.addEventListener("focusout", ({ relatedTarget }) => {
      if (shown && relatedTarget instanceof Node && !card.contains(relatedTarget)) remove();
    });
  };
  /**
   * @param {HTMLElement} name
   * @param {boolean} isByKey
   */
  const show = (name, isByKey) => {
    /** @param {HTMLElement | null} card */
    const done = (card) => {
      if (card) present(name, card);
      if (isByKey) card?.focus({ preventScroll: true });
    };
    debouncer.run(
      isByKey ? 0 : SHOW_DELAY,
      async (signal) => {
        done(queryOne(".symbol-card", HTMLElement, await fetchPage(addressOf(name), signal)));
      },
      (reason) => done(failure(failureNotice(reason, () => show(name, true)))),
    );
  };

  document.addEventListener("pointerover", (event) => {
    if (event.pointerType === "touch" || hasFocus()) return;
    const name = closestTarget(event, `.code ${names}`, HTMLElement);
    clearTimeout(hideTimer);
    debouncer.cancel();
    if (closestTarget(event, ".symbol-card", HTMLElement) || (name && name === shown?.name)) return;
    hideTimer = window.setTimeout(remove, HIDE_DELAY);
    if (name && event.buttons === 0 && isOn("cards")) show(name, false);
  });
  document.addEventListener("pointerdown", (event) => {
    if (!closestTarget(event, ".symbol-card", HTMLElement)) close();
  });
  // Escape is handled in the capture phase, so that it closes the card and not the panel.
  document.addEventListener(
    "keydown",
    (event) => {
      if (event.key === "Escape" && shown) event.stopPropagation();
      if (event.key === "Escape" || (event.key.length === 1 && !hasFocus())) close();
    },
    { capture: true },
  );
  addEventListener("scroll", () => shown && !hasFocus() && remove(), { passive: true });
  onAddress(close);
  addEventListener("pagehide", close);
  return (/** @type {HTMLElement} */ name) => show(name, true);
}

/** @param {HTMLElement} notice */
function failure(notice) {
  const attributes = {
    class: "symbol-card",
    role: "dialog",
    "aria-label": "Error",
    tabindex: "-1",
  };
  return createElement("div", attributes, createElement("div", { class: "described" }, notice));
}

/**
 * Puts a card below its name, or above it if only there is room.
 * @param {HTMLElement} card
 * @param {DOMRect} name
 */
function place(card, name) {
  const { clientWidth, clientHeight } = document.documentElement;
  const above = name.top - MARGIN;
  const bottom = queryOne(".dock", HTMLElement)?.getBoundingClientRect().top ?? clientHeight;
  const below = bottom - name.bottom - MARGIN;
  const isBelow = below >= Math.min(card.offsetHeight, MAX_HEIGHT) || below > above;
  card.style.maxHeight = `${Math.min(isBelow ? below : above, MAX_HEIGHT)}px`;
  card.style.top = `${isBelow ? name.bottom + 2 : name.top - 2 - card.offsetHeight}px`;
  const left = Math.min(name.left - 12, clientWidth - card.offsetWidth - MARGIN);
  card.style.left = `${Math.max(left, MARGIN)}px`;
}
