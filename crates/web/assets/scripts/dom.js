// Typed ways to find and make elements.

/**
 * The elements of a type that match a selector.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} within
 * @returns {T[]}
 */
export function queryAll(selector, type, within = document) {
  return [...within.querySelectorAll(selector)].flatMap((element) =>
    element instanceof type ? [element] : [],
  );
}

/**
 * The first element that matches, if it has that type.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} within
 */
export function queryOne(selector, type, within = document) {
  const element = within.querySelector(selector);
  return element instanceof type ? element : null;
}

/**
 * The nearest element around an event's target that matches.
 * @template {Element} T
 * @param {Event} event
 * @param {string} selector
 * @param {new () => T} type
 */
export function closestTarget(event, selector, type) {
  const element = event.target instanceof Element ? event.target.closest(selector) : null;
  return element instanceof type ? element : null;
}

/**
 * A new element. Strings among its children stay text.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function createElement(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/**
 * Whether a click asks for no new tab or window.
 * @param {MouseEvent} event
 */
export function isPlainClick(event) {
  return event.button === 0 && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
}

/**
 * The text nodes within `element`, but for those in elements that match `skipped`.
 * @param {Element} element
 * @param {string} skipped
 * @returns {Text[]}
 */
export function textNodesOf(element, skipped) {
  return [...element.childNodes].flatMap((node) => {
    if (node instanceof Text) return [node];
    return node instanceof Element && !node.matches(skipped) ? textNodesOf(node, skipped) : [];
  });
}

/**
 * Calls `prepare` with a link just before it is followed or copied, however that is done.
 * @param {string} selector
 * @param {(link: HTMLAnchorElement) => void} prepare
 */
export function beforeFollowing(selector, prepare) {
  for (const type of ["pointerdown", "focusin", "click"]) {
    const listener = (/** @type {Event} */ event) => {
      const link = closestTarget(event, selector, HTMLAnchorElement);
      if (link) prepare(link);
    };
    document.addEventListener(type, listener, { capture: true });
  }
}

/**
 * A part of an address without its escapes, unless they are malformed.
 * @param {string} text
 */
export function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
