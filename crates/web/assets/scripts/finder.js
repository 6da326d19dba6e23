// Goes to a file by some letters of its path.

import { createElement, queryAll, queryOne } from "./dom.js";
import { onKey } from "./keys.js";
import { Listbox } from "./listbox.js";
import { base, Debouncer, fetchJson } from "./requests.js";

/**
 * @typedef {object} FoundFile
 * @property {string} project
 * @property {string} path
 * @property {string} address
 * @property {[number, number][]} matches in characters
 */

const DELAY = 30;

export function startFinder() {
  const dialog = queryOne("#file-finder", HTMLDialogElement);
  const field = queryOne("#file-finder input", HTMLInputElement);
  const list = queryOne("#found-files", HTMLElement);
  const status = queryOne("#file-finder p", HTMLElement);
  if (!dialog || !field || !list || !status) return;
  const { project = "", revision = "" } = dialog.dataset;
  const listbox = new Listbox(field, list);
  const debouncer = new Debouncer();

  /** @param {AbortSignal} signal */
  const find = async (signal) => {
    const parameters = new URLSearchParams({ q: field.value, project, rev: revision });
    /** @type {{ total: number, files: FoundFile[] }} */
    const { total, files } = await fetchJson("find", parameters, signal);
    const query = revision ? `?${new URLSearchParams({ r: revision })}` : "";
    const options = files.map((file) => ({
      content: [marked(file), createElement("small", {}, project ? "" : file.project)],
      choose: () => {
        dialog.close();
        location.assign(`${base}/xref${file.address}${query}`);
      },
    }));
    listbox.show(options, 0);
    const count = total === 1 ? "1 file" : `${total.toLocaleString("en")} files`;
    status.textContent = total > files.length ? `The best ${files.length} of ${count}` : count;
  };
  const update = () => debouncer.run(DELAY, find, (reason) => status.replaceChildren(reason));
  const open = () => {
    dialog.showModal();
    field.select();
    update();
  };
  field.addEventListener("input", update);
  onKey("t", open);
  for (const button of queryAll("[data-find-file]", HTMLElement))
    button.addEventListener("click", open);
}

/** @param {FoundFile} file */
function marked({ path, matches }) {
  const characters = [...path];
  const span = createElement("span", {});
  let copied = 0;
  for (const [start, end] of matches) {
    span.append(characters.slice(copied, start).join(""));
    span.append(createElement("b", {}, characters.slice(start, end).join("")));
    copied = end;
  }
  span.append(characters.slice(copied).join(""));
  return span;
}
