// Sign-in by OpenID Connect, from Chromium through the real server to a real provider.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import {
  discoverOAuthProtectedResourceMetadata,
  extractWWWAuthenticateParams,
} from "@modelcontextprotocol/sdk/client/auth.js";
import { chromium } from "playwright-core";
import { CLIENT_SECRET, reissued, startProvider } from "./provider.js";
import { addressOf, assertAccessible, onPath } from "./site.js";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("./provider.js").Fields} Fields */

const scratch = mkdtempSync(join(tmpdir(), "srcdex-"));
const [configuration, accessLog] = [join(scratch, "site.toml"), join(scratch, "access.log")];
for (const project of ["kitchen", "cellar"]) {
  mkdirSync(join(scratch, "src", project), { recursive: true });
  writeFileSync(join(scratch, "src", project, "a b.c"), `int one;\nint in_${project};\n`);
}
writeFileSync(join(scratch, "secret"), `${CLIENT_SECRET}\n`);
writeFileSync(configuration, "[access]\n");
const provider = await startProvider(scratch);

const options = ["--projects", "--config", configuration, "--access-log", accessLog];
const place = ["--index", join(scratch, "index"), "--listen", "127.0.0.1:0", "--prefix", "/source"];
const server = spawn(
  process.env.SRCDEX ?? "target/debug/srcdex",
  ["serve", join(scratch, "src"), ...options, ...place],
  { env: { ...process.env, SSL_CERT_FILE: provider.certificate } },
);
after(async () => {
  if (server.kill("SIGKILL")) await once(server, "exit");
  rmSync(scratch, { recursive: true });
});
let errors = "";
server.stderr.on("data", (bytes) => {
  errors += bytes;
});
const site = await addressOf(server.stderr.pipe(new PassThrough({ highWaterMark: 1 << 20 })));
while (!(await fetch(`${site}/readyz`)).ok) await setTimeout(20);
const browser = await chromium.launch({ executablePath: onPath("chromium") });
after(() => browser.close());

/**
 * Writes the rules, with some keys of `[access.oidc]` changed or, if undefined, left out.
 * @param {Fields} changes
 */
function configure(changes = {}, more = "") {
  const oidc = {
    issuer: provider.issuer,
    client_id: "srcdex",
    client_secret_file: "secret",
    url: site,
    scopes: ["email", "groups"],
    user_claim: "email",
    groups_claim: "groups",
    ...changes,
  };
  const keys = Object.entries(oidc).filter(([, value]) => value !== undefined);
  const lines = keys.map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  const rules = `[[access.rules]]\nprojects = ["kitchen"]\nusers = ["ann@example.org", "bob"]
    [[access.rules]]\nprojects = ["cellar"]\ngroups = ["crew"]`;
  writeFileSync(configuration, ["[access.oidc]", ...lines, rules, more].join("\n"));
}

/**
 * A test in a new window, with the usual rules and provider.
 * @param {string} name
 * @param {(page: Page) => Promise<void>} steps
 * @param {import("playwright-core").BrowserContextOptions} settings
 */
function scenario(name, steps, settings = {}) {
  test(name, async () => {
    // Editing the file makes the server discover the provider again.
    configure({}, `# ${name}`);
    provider.register(`${site}/auth/callback`);
    const context = await browser.newContext({ ignoreHTTPSErrors: true, ...settings });
    context.setDefaultTimeout(15_000);
    await steps(await context.newPage()).finally(() => context.close());
  });
}

/**
 * Fills in the provider's forms, which `page` is on its way to.
 * @param {Page} page
 * @param {string} person
 */
async function signIn(page, person) {
  await page.locator("[name=login]").fill(person);
  await page.locator("[name=password]").fill("any");
  await page.getByRole("button", { name: "Sign-in" }).click();
  await page.getByRole("button", { name: "Continue" }).click();
  await page.waitForURL(`${site}/**`);
}

/**
 * The projects that the window sees, or else the status that it gets.
 * @param {Page} page
 */
async function sees(page) {
  const answer = await page.request.get(`${site}/api/v1/projects`);
  return answer.ok() ? (await answer.json()).join(" ") : answer.status();
}

/** @param {Page} page */
const forgetSession = (page) => page.context().clearCookies({ name: /^srcdex-/ });

/**
 * Signs in again at a provider that knows the window, and expects the server to refuse.
 * @param {Page} page
 * @param {string} cause what the operator is told
 */
async function assertRefused(page, cause) {
  await forgetSession(page);
  errors = "";
  assert.equal((await page.goto(`${site}/auth/sign-in`))?.status(), 502, cause);
  assert.equal(await sees(page), 401);
  while (!errors.includes("\n")) await setTimeout(5);
  assert.ok(errors.includes(cause), errors);
}

scenario("a link leads through the provider to its line, and signing out ends it", async (page) => {
  /** @type {string[]} */
  const asked = [];
  page.on("request", (request) => asked.push(request.url()));
  const link = `${site}/xref/kitchen/a%20b.c?h=one#2`;
  await page.goto(link, { waitUntil: "commit" });
  await signIn(page, "ann");
  assert.equal(page.url(), link);
  assert.match(await page.locator("main").innerText(), /in_kitchen/);
  assert.equal(await sees(page), "kitchen");
  await assertAccessible(page);

  const [cookie, ...others] = await page.context().cookies(site);
  assert.deepEqual([cookie?.httpOnly, cookie?.sameSite, others], [true, "Lax", []]);
  const sent = new URL(asked.find((url) => url.includes("code_challenge")) ?? "").searchParams;
  const callback = asked.find((url) => url.startsWith(`${site}/auth/callback`)) ?? "";
  const secrets = [
    sent.get("state"),
    sent.get("nonce"),
    new URL(callback).searchParams.get("code"),
  ];
  for (const secret of [...secrets, cookie?.value, CLIENT_SECRET]) {
    assert.ok(secret && !(readFileSync(accessLog, "utf8") + errors).includes(secret));
  }
  assert.match(readFileSync(accessLog, "utf8"), /"user":"ann@example.org".*xref\/kitchen/);

  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByRole("heading", { name: "Signed out" }).waitFor();
  await assertAccessible(page);
  const kept = { cookie: `${cookie?.name}=${cookie?.value}` };
  assert.equal((await fetch(`${site}/api/v1/projects`, { headers: kept })).status, 401);
  assert.equal((await page.goto(callback))?.status(), 400);
  assert.equal(await sees(page), 401);
});

scenario(
  "groups count, and no script is needed",
  async (page) => {
    await page.goto(`${site}/search?full=one&xrd=1`, { waitUntil: "commit" });
    await signIn(page, "bob");
    assert.equal(page.url(), `${site}/search?full=one&xrd=1`);
    assert.equal(await sees(page), "cellar");
  },
  { javaScriptEnabled: false },
);

scenario("a form that is sent after the session's end signs in again", async (page) => {
  await page.goto(`${site}/auth/sign-in?to=/help.jsp`);
  await signIn(page, "ann");
  await forgetSession(page);
  await page.locator("#site-query").fill("int");
  await page.keyboard.press("Enter");
  await page.getByText("in_kitchen").waitFor();
});

scenario("a session ends with its time, and with the settings that made it", async (page) => {
  await page.goto(`${site}/auth/sign-in`);
  await signIn(page, "ann");
  configure({}, `[[access.rules]]\nprojects = ["cellar"]\nsigned_in = true`);
  assert.equal(await sees(page), "cellar kitchen");
  configure({ session: "2s" });
  assert.equal(await sees(page), 401);

  const callback = page.waitForResponse(`${site}/auth/callback*`);
  await page.goto(`${site}/auth/sign-in?to=/healthz`);
  const cookie = /srcdex-session-\w+=\w+/.exec(
    `${await (await callback).headerValue("set-cookie")}`,
  );
  assert.ok(cookie);
  await setTimeout(2000);
  const late = await fetch(`${site}/api/v1/projects`, { headers: { cookie: cookie[0] } });
  assert.equal(late.status, 401);
});

scenario("a fault that no sign-in mends is shown, and leads to none", async (page) => {
  await page.setExtraHTTPHeaders({ authorization: "Bearer srcdex_placeholder" });
  assert.equal((await page.goto(`${site}/`))?.status(), 401);
  assert.match(await page.locator(".reason").innerText(), /token is unknown/);
  assert.equal(await page.locator("#sign-in").count(), 0);
});

scenario("an anonymous reader is offered a sign-in", async (page) => {
  configure({}, `[[access.rules]]\nprojects = ["cellar"]\nanonymous = true`);
  assert.equal((await page.goto(`${site}/xref/kitchen/#top`))?.status(), 404);
  await assertAccessible(page);
  await page.getByRole("link", { name: "Sign in" }).click();
  await signIn(page, "ann");
  await page.getByRole("main").getByRole("link", { name: "a b.c" }).first().waitFor();
  assert.equal(page.url(), `${site}/xref/kitchen/#top`);
});

scenario("after signing out, Back shows nothing and another user can sign in", async (page) => {
  await page.goto(`${site}/xref/kitchen/a%20b.c`, { waitUntil: "commit" });
  await signIn(page, "ann");
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByRole("heading", { name: "Signed out" }).waitFor();
  await page.goBack();
  await page.getByRole("heading", { name: "Sign in" }).waitFor();
  assert.doesNotMatch(await page.content(), /in_kitchen/);

  await page.getByRole("link", { name: "srcdex" }).click();
  await page.locator("#sign-in").click();
  await signIn(page, "bob");
  assert.equal(await sees(page), "cellar");
});

scenario("signing out works while the rules are faulty", async (page) => {
  await page.goto(`${site}/auth/sign-in`);
  await signIn(page, "ann");
  const [cookie] = await page.context().cookies(site);
  configure({}, "[[faulty");
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByRole("heading", { name: "Signed out" }).waitFor();
  configure();
  const kept = { cookie: `${cookie?.name}=${cookie?.value}` };
  assert.equal((await fetch(`${site}/api/v1/projects`, { headers: kept })).status, 401);
});

scenario("a session that has ended does not pass for an anonymous reader", async (page) => {
  const anonymous = `[[access.rules]]\nprojects = ["cellar"]\nanonymous = true`;
  configure({}, anonymous);
  await page.goto(`${site}/auth/sign-in?to=/help.jsp`);
  await signIn(page, "ann");
  configure({ session: "1h" }, anonymous);
  await page.locator("#site-query").fill("in_kitchen");
  await page.keyboard.press("Enter");
  await page.getByText("Your session has ended").waitFor();
  await assertAccessible(page);
  assert.equal(await sees(page), 401);
  await page.getByRole("button", { name: "read only what is public" }).click();
  await page.getByRole("heading", { name: "Signed out" }).waitFor();
  assert.equal(await sees(page), "cellar");
});

scenario("another site can neither use the session nor end it", async (page) => {
  await page.goto(`${site}/auth/sign-in`);
  await signIn(page, "ann");
  // Another port of the same host, to which the browser does give the cookie.
  const other = "http://127.0.0.1:65000/";
  const body = `<form method="post" action="${site}/auth/sign-out"><button>Go</button></form>`;
  await page.route(`${other}**`, (route) => route.fulfill({ contentType: "text/html", body }));
  await page.goto(other);
  await page.getByRole("button").click();
  await page.getByText("may not ask here").waitFor();
  assert.equal(await sees(page), "kitchen");
});

scenario("an answer counts only in the browser that asked", async (page) => {
  const begun = await page.request.get(`${site}/auth/sign-in`, { maxRedirects: 0 });
  const address = begun.headers().location ?? "";
  const [ticket] = await page.context().cookies(site);
  assert.ok(ticket);
  await forgetSession(page);
  await page.goto(address);
  await signIn(page, "ann");
  const callback = page.url();
  assert.match(await page.locator(".reason").innerText(), /not begun in this browser/);

  /** @param {string} value @param {string} url */
  const resume = (value, url) =>
    fetch(url, { headers: { cookie: `${ticket.name}=${value}` }, redirect: "manual" });
  assert.equal((await resume(`${ticket.value}9h`, callback)).status, 400);
  assert.equal((await resume(ticket.value, callback.replace("iss=", "iss=x"))).status, 400);
  assert.equal((await resume(ticket.value, callback)).status, 303);
  // A code is good once.
  assert.equal((await resume(ticket.value, callback)).status, 502);
});

scenario("a sign-in leads nowhere but to this server", async (page) => {
  await page.goto(`${site}/auth/sign-in`);
  await signIn(page, "ann");
  for (const to of [provider.issuer, "//localhost/", "@localhost/", "/\\localhost", "/\r\na: b"]) {
    await page.goto(`${site}/auth/sign-in?${new URLSearchParams({ to })}`);
    assert.ok(page.url().startsWith(`${site}/`), page.url());
  }
});

scenario("someone who cancels, or whose address is not verified, is not let in", async (page) => {
  await page.goto(`${site}/auth/sign-in?to=/help.jsp%23top`);
  await page.getByRole("link", { name: "Cancel" }).click();
  await page.getByText("The provider refused: access_denied").waitFor();
  const link = page.getByRole("link", { name: "Sign in" });
  assert.match(`${await link.getAttribute("href")}`, /help\.jsp%23top$/);
  await link.click();
  await signIn(page, "unverified");
  await page.getByText("has not verified your e-mail address").waitFor();
  assert.equal(await sees(page), 401);
});

scenario("groups count in each form that providers give them", async (page) => {
  await page.goto(`${site}/auth/sign-in`);
  await signIn(page, "ann");
  /** @param {string} name @param {Fields} claims */
  const signInWith = async (name, claims) => {
    configure({ groups_claim: name, scopes: ["email"] });
    provider.alter = (path, answer) => {
      if (path === "/token") answer.id_token = reissued(answer.id_token, claims);
    };
    await forgetSession(page);
    return page.goto(`${site}/auth/sign-in`);
  };
  /** @type {[string, Fields][]} */
  const forms = [
    ["realm_access.roles", { realm_access: { roles: ["crew"] } }],
    ["urn:example:org.roles", { "urn:example:org.roles": { crew: { 1: "example.org" } } }],
    ["teams", { teams: [{ id: 4, name: "crew" }] }],
  ];
  for (const [name, claims] of forms) {
    await signInWith(name, claims);
    assert.equal(await sees(page), "cellar kitchen", name);
  }
  assert.equal((await signInWith("groups", { _claim_names: { groups: "src1" } }))?.status(), 403);
  await page.getByText("left out your groups").waitFor();
  assert.equal((await signInWith("teams", { teams: [{ id: 4 }] }))?.status(), 502);
});

scenario("user info may be signed or refused, and metadata may be elsewhere", async (page) => {
  const callback = `${site}/auth/callback`;
  provider.register(callback, { userinfo_signed_response_alg: "RS256" });
  await page.goto(`${site}/auth/sign-in`);
  await signIn(page, "ann");
  assert.equal(await sees(page), "kitchen");

  const issuer = "http://adfs.invalid/services/trust";
  configure({ issuer, discovery_url: `${provider.issuer}/.well-known/openid-configuration` });
  provider.alter = (path, answer) => {
    if (path.endsWith("configuration")) answer.issuer = issuer;
    if (path !== "/token") return;
    const claims = { iss: issuer, email: "ann@example.org", xms_edov: true };
    answer.id_token = reissued(answer.id_token, claims);
    answer.access_token = "for-another-audience";
  };
  await forgetSession(page);
  const begun = await page.request.get(`${site}/auth/sign-in`, { maxRedirects: 0 });
  const answer = await page.request.get(begun.headers().location ?? "", { maxRedirects: 0 });
  await page.goto((answer.headers().location ?? "").replace(/&iss=[^&]*/, ""));
  assert.equal(await sees(page), "kitchen", errors);
});

scenario("an agent finds the provider, and its token counts for MCP alone", async () => {
  const resource = `${site}/mcp`;
  const refusal = await fetch(resource, { method: "POST" });
  const { resourceMetadataUrl } = extractWWWAuthenticateParams(refusal);
  assert.ok(resourceMetadataUrl);
  const metadata = await discoverOAuthProtectedResourceMetadata(resource, { resourceMetadataUrl });
  assert.deepEqual(
    [metadata.resource, metadata.authorization_servers],
    [resource, [provider.issuer]],
  );

  /** @param {Fields} changes */
  const headersWith = (changes) => {
    const person = { sub: "ann", email: "ann@example.org", email_verified: true, groups: [] };
    const claims = { iss: provider.issuer, aud: resource, exp: 4e9, ...person, ...changes };
    return {
      authorization: `Bearer ${reissued("e30.e30", claims, { alg: "RS256" })}`,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
    };
  };
  const params = { name: "grep", arguments: { pattern: "in_" } };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
  /** @param {Fields} changes */
  const call = (changes) =>
    fetch(resource, { method: "POST", headers: headersWith(changes), body });
  const text = await (await call({})).text();
  assert.ok(text.includes("in_kitchen") && !text.includes("in_cellar"), text);
  for (const changes of [{ aud: "srcdex" }, { exp: 1e9 }, { iss: "https://localhost" }]) {
    assert.equal((await call(changes)).status, 401);
  }
  assert.equal((await fetch(`${site}/api/v1/projects`, { headers: headersWith({}) })).status, 401);
});

scenario("a faulty answer of the provider is refused", async (page) => {
  await page.goto(`${site}/auth/sign-in`);
  await signIn(page, "ann");
  /** @param {(token: string) => string} change */
  const alterToken = (change) => {
    provider.alter = (path, answer) => {
      if (path === "/token" && answer.id_token) answer.id_token = change(String(answer.id_token));
    };
  };
  /** @type {[Fields, Fields, string][]} */
  const changes = [
    [{ nonce: "other" }, {}, "its nonce"],
    [{ nonce: undefined }, {}, "its nonce"],
    [{ aud: "other" }, {}, "InvalidAudience"],
    [{ aud: ["srcdex", "other"] }, {}, "another client"],
    [{ azp: "other" }, {}, "another client"],
    [{ iss: "https://localhost" }, {}, "InvalidIssuer"],
    [{ exp: 1_000_000_000 }, {}, "ExpiredSignature"],
    [{ exp: undefined }, {}, "exp"],
    [{ sub: "bob" }, {}, "of someone else"],
    [{}, { alg: "none" }, "malformed"],
    [{}, { alg: "HS256" }, "no key of the provider"],
    [{}, { kid: "other" }, "no key of the provider"],
  ];
  for (const [claims, header, cause] of changes) {
    alterToken((token) => reissued(token, claims, header));
    await assertRefused(page, cause);
  }
  const signature = /\.[^.]*$/;
  alterToken((token) =>
    reissued(token, { a: 1 }).replace(signature, signature.exec(token)?.[0] ?? ""),
  );
  await assertRefused(page, "no key of the provider");

  // Claims in the token itself come first, and a key need not be named.
  alterToken((token) => reissued(token, { groups: "crew" }, { kid: undefined }));
  await page.goto(`${site}/auth/sign-in`);
  assert.equal(await sees(page), "cellar kitchen");

  configure({ user_claim: "absent" });
  await assertRefused(page, "gave no `absent`");
  writeFileSync(join(scratch, "outdated"), "placeholder");
  configure({ client_secret_file: "outdated" });
  await assertRefused(page, "invalid_client");
  configure({ issuer: `${provider.issuer}/` });
  await assertRefused(page, "the provider calls itself");
  configure({ issuer: provider.issuer.replace("localhost", "127.0.0.1") });
  await assertRefused(page, "invalid peer certificate");
});

scenario("other kinds of keys, and a client without a secret", async (page) => {
  configure({ client_secret_file: undefined, user_claim: undefined });
  for (const algorithm of /** @type {const} */ (["ES256", "EdDSA", "PS256"])) {
    await page.context().clearCookies();
    provider.register(`${site}/auth/callback`, {
      token_endpoint_auth_method: "none",
      id_token_signed_response_alg: algorithm,
    });
    await page.goto(`${site}/auth/sign-in`);
    await signIn(page, "bob");
    assert.equal(await sees(page), "cellar kitchen", algorithm);
  }
});

scenario("a provider that wants the secret in the form", async (page) => {
  provider.register(`${site}/auth/callback`, { token_endpoint_auth_method: "client_secret_post" });
  await page.goto(`${site}/auth/sign-in`);
  await signIn(page, "ann");
  assert.equal(await sees(page), "kitchen");

  configure({}, "# It offers a way that it refuses for this client.");
  provider.alter = (path, answer) => {
    if (!path.endsWith("configuration")) return;
    answer.token_endpoint_auth_methods_supported = ["client_secret_basic", "client_secret_post"];
  };
  await forgetSession(page);
  await page.goto(`${site}/auth/sign-in`);
  assert.equal(await sees(page), "kitchen");
});

scenario("behind TLS, cookies are secure and of this host alone", async () => {
  configure({ url: "https://code.localhost/source/" });
  const begun = await fetch(`${site}/auth/sign-in`, { redirect: "manual" });
  assert.match(begun.headers.get("set-cookie") ?? "", /^__Host-srcdex-.*; Path=\/;.*; Secure$/);
  const callback = new URL(begun.headers.get("location") ?? "").searchParams.get("redirect_uri");
  assert.equal(callback, "https://code.localhost/source/auth/callback");
});
