// A hit opens its file with its word marked. The links come without that, as OpenGrok's do.

import { addressWith } from "./address.js";
import { beforeFollowing } from "./dom.js";

export function startHits() {
  beforeFollowing(".row > a.s", (link) => {
    link.href = addressWith({ mark: link.querySelector("b")?.textContent ?? "" }, link.href).href;
  });
}
