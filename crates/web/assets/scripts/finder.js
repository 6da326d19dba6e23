// Goes to a file by some letters of its path.

import { addressWith } from "./address.js";
import { createElement, queryAll, queryOne } from "./dom.js";
import { failureNotice } from "./failure.js";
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
/** The line after a path, as in `a.c:12:5` or `a.c#L12`. */
const LINE = /\S[:#]L?(\d+)[\d:L-]*$/;

export function startFinder() {
  const dialog = queryOne("#file-finder", HTMLDialogElement);
  const field = queryOne("#file-finder input", HTMLInputElement);
  const list = queryOne("#found-files", HTMLElement);
  const status = queryOne("#file-finder .status", HTMLElement);
  if (!dialog || !field || !list || !status) return;
  const { project = "", revision = "", unindexed = "" } = dialog.dataset;
  let isListCurrent = false;
  let isEnterPending = false;
  // While the list is that of an earlier text, Enter waits for the next one.
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || isListCurrent) return;
    event.stopImmediatePropagation();
    isEnterPending = true;
  });
  const listbox = new Listbox(field, list);
  const debouncer = new Debouncer();

  /** @param {AbortSignal} signal */
  const find = async (signal) => {
    const parameters = new URLSearchParams({ q: field.value, project, rev: revision });
    /** @type {{ total: number, files: FoundFile[] }} */
    const { total, files } = await fetchJson("find", parameters, signal);
    const line = LINE.exec(field.value.trim())?.[1] ?? "";
    /** @param {FoundFile} file */
    const addressOf = ({ address }) => {
      if (unindexed) return addressWith({ to: unindexed, fi: line }, `${base}/switch${address}`);
      const page = `${base}/xref${address}${line && `#${line}`}`;
      return addressWith({ r: revision, fi: line }, page);
    };
    const options = files.map((file) => ({
      content: [marked(file), createElement("small", {}, project ? "" : file.project)],
      choose: () => {
        dialog.close();
        location.assign(addressOf(file));
      },
    }));
    listbox.show(options, 0);
    const count = total === 1 ? "1 file" : `${total.toLocaleString("en")} files`;
    status.textContent = total > files.length ? `The best ${files.length} of ${count}` : count;
    if (unindexed) status.append(" in the latest revision, to open in this one");
    isListCurrent = true;
    if (isEnterPending && dialog.open) listbox.choose();
  };
  const update = () => {
    isListCurrent = false;
    isEnterPending = false;
    debouncer.run(DELAY, find, (reason) => {
      listbox.show([]);
      status.replaceChildren(failureNotice(reason, update));
    });
  };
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
