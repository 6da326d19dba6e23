// A list of options below a text field, controlled by the keys pressed in that field.

import { createElement } from "./dom.js";

/** @typedef {{ content: (Node | string)[], choose: () => void }} Option */

export class Listbox {
  /** @type {Option[]} */
  #options = [];
  #current = -1;
  #field;
  #list;

  /**
   * @param {HTMLInputElement} field
   * @param {HTMLElement} list
   */
  constructor(field, list) {
    this.#field = field;
    this.#list = list;
    field.role = "combobox";
    field.ariaAutoComplete = "list";
    field.setAttribute("aria-controls", list.id);
    field.addEventListener("keydown", (event) => this.#press(event));
    // The field keeps the focus.
    list.addEventListener("mousedown", (event) => event.preventDefault());
    this.show([]);
  }

  /**
   * @param {Option[]} options
   * @param {number} current the one that Enter chooses, if any
   */
  show(options, current = -1) {
    this.#options = options;
    const items = options.map(({ content, choose }, index) => {
      const item = createElement(
        "li",
        { role: "option", id: `${this.#list.id}-${index}` },
        ...content,
      );
      item.addEventListener("click", choose);
      return item;
    });
    this.#list.replaceChildren(...items);
    this.#list.hidden = options.length === 0;
    this.#field.ariaExpanded = String(options.length > 0);
    this.#select(current);
  }

  /** Chooses the current option, or else the first. Returns whether there was one. */
  choose() {
    const option = this.#options[Math.max(this.#current, 0)];
    option?.choose();
    return option !== undefined;
  }

  /** @param {number} index */
  #select(index) {
    const items = [...this.#list.children];
    this.#current = index;
    for (const item of items) item.ariaSelected = String(item === items[index]);
    const item = items[index];
    item?.scrollIntoView({ block: "nearest" });
    if (item) this.#field.setAttribute("aria-activedescendant", item.id);
    else this.#field.removeAttribute("aria-activedescendant");
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const count = this.#options.length;
    const current = this.#options[this.#current];
    if (count === 0 || event.isComposing) return;
    if (event.key === "ArrowDown") this.#select((this.#current + 1) % count);
    else if (event.key === "ArrowUp") this.#select((this.#current > 0 ? this.#current : count) - 1);
    else if (event.key === "Enter" && current) current.choose();
    else return;
    event.preventDefault();
  }
}
