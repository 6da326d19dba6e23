// Which content the page shows, and the offer to reload once the file has changed.

import { addressWith, parameter } from "./address.js";
import { createElement, queryOne } from "./dom.js";
import { base } from "./requests.js";

const CHECK_INTERVAL = 30_000;

/** Names the content to the server, as the parameter `v`. */
export const contentTag = queryOne(".code", HTMLElement)?.dataset.version ?? "";
let isChanged = false;

/**
 * The address of another page about this file, in this revision and with this content.
 * @param {string} route
 * @param {Record<string, string>} parameters
 */
export function fileAddress(route, parameters) {
  const path = location.pathname.slice(`${base}/xref`.length);
  return addressWith(
    { ...parameters, r: parameter("r"), v: contentTag },
    `${base}/${route}${path}`,
  );
}

/** Asks the server. If that cannot say, the page stays as it is. */
export async function hasChanged() {
  if (isChanged) return true;
  const response = await fetch(fileAddress("xref", { part: "version" })).catch(() => null);
  if ((await response?.text()) === "changed" && !isChanged) offerReload();
  return isChanged;
}

function offerReload() {
  isChanged = true;
  const href = fileAddress("switch", { to: parameter("r") }).href;
  const link = createElement("a", { class: "button", href, "data-keeps-view": "" }, "Reload");
  const attributes = { class: "notice warning changed", role: "alert" };
  const notice = createElement("p", attributes, "This file has changed. ", link);
  queryOne(".floating", HTMLElement)?.prepend(notice);
}

export function startContent() {
  const check = () => document.hidden || hasChanged();
  setInterval(check, CHECK_INTERVAL);
  addEventListener("focus", check);
  document.addEventListener("visibilitychange", check);
}
