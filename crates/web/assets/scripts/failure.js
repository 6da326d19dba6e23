// The message about a request that failed, with a way to make it again.

import { createElement } from "./dom.js";
import { reasonOf } from "./requests.js";

/**
 * It removes itself when `retry` is called.
 * @param {unknown} error
 * @param {() => unknown} retry
 */
export function failureNotice(error, retry) {
  const button = createElement("button", { class: "button", type: "button" }, "Try again");
  const attributes = { class: "notice error failure", role: "alert" };
  const notice = createElement("p", attributes, `${reasonOf(error)} `, button);
  button.addEventListener("click", (event) => {
    // A menu would close for a click on something that is no longer in it.
    event.stopPropagation();
    notice.remove();
    retry();
  });
  return notice;
}
