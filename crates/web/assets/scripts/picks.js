// The two commits that are chosen in a log stay chosen on its other pages.

import { addressWith, parameter, replaceAddress } from "./address.js";
import { beforeFollowing, closestTarget, queryOne } from "./dom.js";

export function startPicks() {
  const form = queryOne("#comparison-form", HTMLFormElement);
  if (!form) return;
  form.addEventListener("change", (event) => {
    const radio = closestTarget(event, "[type=radio]", HTMLInputElement);
    const key = radio?.name.replace("r", "pick");
    if (radio && key) replaceAddress(addressWith({ [key]: radio.value }), "stay");
  });
  beforeFollowing(".pages a", (link) => {
    const picks = { pick1: parameter("pick1"), pick2: parameter("pick2") };
    link.href = addressWith(picks, link.href).href;
  });
}
