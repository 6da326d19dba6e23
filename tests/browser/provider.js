// A real OpenID provider on loopback, at which any password signs the listed people in.

import { execFileSync } from "node:child_process";
import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { after } from "node:test";
import Provider from "oidc-provider";

/** @typedef {Record<string, unknown>} Fields */

/** @type {Record<string, Fields>} */
const PEOPLE = {
  ann: { email: "ann@example.org", email_verified: true, groups: [] },
  bob: { email: "bob@example.org", email_verified: true, groups: ["crew"] },
  unverified: { email: "ann@example.org", email_verified: false },
};

/** Its characters need escaping in both ways of sending it. */
export const CLIENT_SECRET = "placeholder secret:+%&";

const KEYS = {
  rsa: generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey,
  ec: generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey,
  ed: generateKeyPairSync("ed25519").privateKey,
};

/**
 * Listens, with a certificate of its own, until the tests end.
 * @param {string} scratch where the certificate goes
 */
export async function startProvider(scratch) {
  const [key, certificate] = [join(scratch, "key.pem"), join(scratch, "certificate.pem")];
  const request = `req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost
    -addext subjectAltName=DNS:localhost -addext basicConstraints=critical,CA:FALSE`.split(/\s+/);
  execFileSync("openssl", [...request, "-keyout", key, "-out", certificate], { stdio: "pipe" });
  const server = createServer({ key: readFileSync(key), cert: readFileSync(certificate) });
  await once(server.listen(0, "127.0.0.1"), "listening");
  after(() => server.close().closeAllConnections());
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

  const handle = {
    // To a browser, this is another site than 127.0.0.1.
    issuer: `https://localhost:${port}`,
    certificate,
    /** @type {(path: string, answer: Fields) => void} may spoil an answer in JSON */
    alter: () => {},
    /**
     * Starts afresh, with one client.
     * @param {string} callback
     * @param {Partial<import("oidc-provider").ClientMetadata>} client
     */
    register(callback, client = {}) {
      const provider = configured(handle.issuer, callback, client);
      provider.use(async (context, next) => {
        await next();
        handle.alter(context.path, /** @type {Fields} */ (context.body));
        // Its forms would fetch a font from another host.
        if (typeof context.body === "string") {
          context.body = context.body.replace(/@import[^;]*;/g, "");
        }
      });
      handle.alter = () => {};
      server.removeAllListeners("request").on("request", provider.callback());
    },
  };
  return handle;
}

/**
 * @param {string} issuer
 * @param {string} callback
 * @param {Partial<import("oidc-provider").ClientMetadata>} client
 */
function configured(issuer, callback, client) {
  const known = { client_id: "srcdex", client_secret: CLIENT_SECRET, redirect_uris: [callback] };
  return new Provider(issuer, {
    clients: [{ ...known, ...client }],
    clientAuthMethods: [client.token_endpoint_auth_method ?? "client_secret_basic"],
    pkce: { required: () => true },
    features: { jwtUserinfo: { enabled: true } },
    jwks: { keys: Object.values(KEYS).map((key) => key.export({ format: "jwk" })) },
    cookies: { keys: ["placeholder"] },
    claims: { email: ["email", "email_verified"], groups: ["groups"] },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...PEOPLE[sub] }) }),
  });
}

/**
 * An ID token with some fields changed, which the provider's RSA key has signed again.
 * @param {unknown} token
 * @param {Fields} claims
 * @param {Fields} header
 */
export function reissued(token, claims, header = {}) {
  const parts = String(token).split(".");
  const text = [header, claims].map((changes, place) => {
    const fields = JSON.parse(Buffer.from(parts[place] ?? "", "base64url").toString());
    return Buffer.from(JSON.stringify({ ...fields, ...changes })).toString("base64url");
  });
  return [
    ...text,
    sign("sha256", Buffer.from(text.join(".")), KEYS.rsa).toString("base64url"),
  ].join(".");
}
