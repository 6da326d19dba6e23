// The server never sees a URL's fragment, so a sign-in is told of it here.

/**
 * The address of a sign-in that ends at the same line of this page.
 * @param {HTMLAnchorElement} link
 */
export function withFragment(link) {
  const address = new URL(link.href);
  const page = address.searchParams.get("to") ?? "/";
  if (location.hash && !page.includes("#")) address.searchParams.set("to", page + location.hash);
  return address.href;
}

export function startWayBack() {
  for (const link of document.querySelectorAll("[data-sign-in]")) {
    if (!(link instanceof HTMLAnchorElement)) continue;
    link.addEventListener("click", () => {
      link.href = withFragment(link);
    });
  }
}
