// Redirects to the sign-in, and keeps the URL's fragment for the way back.

const link = document.querySelector("#sign-in");
if (link instanceof HTMLAnchorElement) {
  const address = new URL(link.href);
  address.searchParams.set("to", address.searchParams.get("to") + location.hash);
  location.replace(address);
}
