// Runs before the page is painted, so that it never shows in the wrong theme. It is no module.

document.documentElement.classList.add("js");
try {
  Object.assign(document.documentElement.dataset, JSON.parse(localStorage.srcdex ?? "{}"));
} catch {
  // Storage is forbidden, or holds something else: the defaults apply.
}

// Some browsers keep a `no-store` page for Back, though its user may have signed out since.
addEventListener("pageshow", (event) => {
  if (event.persisted && document.querySelector('form[action$="/auth/sign-out"]')) {
    document.body.hidden = true;
    location.reload();
  }
});
