// Redirects to the sign-in.

import { withFragment } from "./way-back.js";

const link = document.querySelector("#sign-in");
if (link instanceof HTMLAnchorElement) location.replace(withFragment(link));
