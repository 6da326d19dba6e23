// Runs before the page is painted, so that it never shows in the wrong theme. It is no module.

document.documentElement.classList.add("js");
try {
  Object.assign(document.documentElement.dataset, JSON.parse(localStorage.srcdex ?? "{}"));
} catch {
  // Storage is forbidden, or holds something else: the defaults apply.
}
