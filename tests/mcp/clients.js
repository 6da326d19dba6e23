// A git repository made for the tests, and the official client connected to the real binary.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { COMMITS } from "../browser/pantry.js";
import { addressOf, makeRepository } from "../browser/site.js";

const BINARY = resolve(process.env.SRCDEX ?? "target/debug/srcdex");

/** @type {(() => unknown)[]} */
const endings = [];
after(async () => {
  for (const end of endings.reverse()) await end();
});

/** A repository called `kitchen`, in a home folder of its own. */
export class Kitchen {
  home = realpathSync(mkdtempSync(join(tmpdir(), "srcdex-")));
  root = join(this.home, "kitchen");
  #env = { HOME: this.home, PATH: process.env.PATH ?? "" };

  constructor() {
    makeRepository(this.root, COMMITS);
    endings.push(() => rmSync(this.home, { recursive: true }));
  }

  /** @param {string[]} words */
  run(...words) {
    execFileSync(BINARY, words, { cwd: this.root, env: this.#env, stdio: "pipe" });
  }

  /**
   * @param {string[]} options
   * @param {string} cwd
   */
  overStdio(options = [], cwd = this.root) {
    const args = ["mcp", ...options];
    const settings = { command: BINARY, args, cwd, env: this.#env };
    return connect(new StdioClientTransport({ ...settings, stderr: "ignore" }));
  }

  async overHttp() {
    const args = ["serve", "--listen", "127.0.0.1:0", "--prefix", "/source"];
    const server = spawn(BINARY, args, { cwd: this.root, env: this.#env });
    endings.push(() => server.kill("SIGKILL") && once(server, "exit"));
    const address = await addressOf(server.stderr);
    await eventually(async () => (await fetch(`${address}/readyz?idle=true`)).ok);
    return connect(new StreamableHTTPClientTransport(new URL(`${address}/mcp`)));
  }
}

/** @param {Parameters<Client["connect"]>[0]} transport */
async function connect(transport) {
  const client = new Client({ name: "tests", version: "1" });
  await client.connect(transport);
  endings.push(() => client.close());
  /**
   * @param {string} name
   * @param {Record<string, unknown>} given
   * @param {boolean} fails
   */
  const call = async (name, given, fails) => {
    const result = CallToolResultSchema.parse(await client.callTool({ name, arguments: given }));
    const text = result.content.map((part) => (part.type === "text" ? part.text : "")).join("");
    assert.equal(result.isError, fails, text);
    return text;
  };
  return {
    client,
    /** The text of a call that must succeed. */
    ask: (/** @type {string} */ name, given = {}) => call(name, given, false),
    /** The text of one that must fail. */
    refusal: (/** @type {string} */ name, given = {}) => call(name, given, true),
  };
}

/**
 * Waits until `condition` holds. The limit only keeps a broken test from hanging.
 * @param {() => Promise<boolean>} condition
 */
export async function eventually(condition) {
  for (let round = 0; !(await condition()); round++) {
    assert.ok(round < 3000, `never happened: ${condition}`);
    await setTimeout(20);
  }
}
