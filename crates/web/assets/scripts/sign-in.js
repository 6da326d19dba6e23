// Goes on to the sign-in, which then leads back to the very line that the address names.

const link = document.querySelector("#sign-in");
if (link instanceof HTMLAnchorElement) {
  const address = new URL(link.href);
  address.searchParams.set("to", address.searchParams.get("to") + location.hash);
  location.replace(address);
}
