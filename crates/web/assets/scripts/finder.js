// Goes to a file by some letters of its path.

import { all, make, one } from "./dom.js";
import { onKey } from "./keys.js";
import { Listbox } from "./listbox.js";
import { base, fetchJson, Latest } from "./requests.js";

/**
 * @typedef {object} FoundFile
 * @property {string} project
 * @property {string} path
 * @property {string} address
 * @property {[number, number][]} matches in characters
 */

const PAUSE = 30;

export function startFinder() {
  const dialog = one("#file-finder", HTMLDialogElement);
  const field = one("#file-finder input", HTMLInputElement);
  const list = one("#found-files", HTMLElement);
  const status = one("#file-finder p", HTMLElement);
  if (!dialog || !field || !list || !status) return;
  const { project = "", revision = "" } = dialog.dataset;
  const listbox = new Listbox(field, list);
  const latest = new Latest();

  /** @param {AbortSignal} signal */
  const find = async (signal) => {
    const parameters = new URLSearchParams({ q: field.value, project, rev: revision });
    /** @type {{ total: number, files: FoundFile[] }} */
    const { total, files } = await fetchJson("find", parameters, signal);
    const query = revision ? `?${new URLSearchParams({ r: revision })}` : "";
    const options = files.map((file) => ({
      content: [marked(file), make("small", {}, project ? "" : file.project)],
      choose: () => {
        dialog.close();
        location.assign(`${base}/xref${file.address}${query}`);
      },
    }));
    listbox.show(options, 0);
    const count = total === 1 ? "1 file" : `${total.toLocaleString("en")} files`;
    status.textContent = total > files.length ? `The best ${files.length} of ${count}` : count;
  };
  const update = () => latest.run(PAUSE, find, (reason) => status.replaceChildren(reason));
  const open = () => {
    dialog.showModal();
    field.select();
    update();
  };
  field.addEventListener("input", update);
  onKey("t", open);
  for (const button of all("[data-find-file]", HTMLElement)) button.addEventListener("click", open);
}

/** @param {FoundFile} file */
function marked({ path, matches }) {
  const characters = [...path];
  const whole = make("span", {});
  let done = 0;
  for (const [start, end] of matches) {
    whole.append(characters.slice(done, start).join(""));
    whole.append(make("b", {}, characters.slice(start, end).join("")));
    done = end;
  }
  whole.append(characters.slice(done).join(""));
  return whole;
}
