// A git repository made for the tests, the real binary serving it, and Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";
import axe from "axe-core";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {{ message: string, files: Record<string, string> }} Commit */

/**
 * Serves a project called `kitchen` under a prefix, until the tests end.
 * @param {Commit[]} commits
 * @param {string[]} flags
 */
export async function startSite(commits, flags = []) {
  const scratch = mkdtempSync(join(tmpdir(), "srcdex-"));
  const root = join(scratch, "kitchen");
  makeRepository(root, commits);
  const options = ["--index", join(scratch, "index"), "--listen", "127.0.0.1:0"];
  const binary = process.env.SRCDEX ?? "target/debug/srcdex";
  const server = spawn(binary, ["serve", root, ...options, ...flags, "--prefix", "/source"]);
  after(async () => {
    if (server.kill("SIGKILL")) await once(server, "exit");
    rmSync(scratch, { recursive: true });
  });
  const address = await addressOf(server.stderr);
  while (!(await fetch(`${address}/readyz?idle=true`)).ok) await setTimeout(20);

  const browser = await chromium.launch({
    executablePath: onPath("chromium"),
    ignoreDefaultArgs: ["--disable-back-forward-cache"],
  });
  after(() => browser.close());

  /**
   * Opens `path` in a new window and runs `steps`. Any error in the console is a failure,
   * but for that of a request which the test itself aborts.
   * @param {string} path
   * @param {import("playwright-core").BrowserContextOptions} settings
   * @param {(page: Page, root: string) => Promise<void>} steps
   */
  return async function visit(path, settings, steps) {
    const context = await browser.newContext({
      viewport: { width: 1280, height: 720 },
      ...settings,
    });
    const page = await context.newPage();
    /** @type {string[]} */
    const errors = [];
    page.setDefaultTimeout(15_000);
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => {
      const isAborted = message.text().includes("ERR_INTERNET_DISCONNECTED");
      if (message.type() === "error" && !isAborted) errors.push(message.text());
    });
    page.on(
      "request",
      (request) => request.url().startsWith(address) || errors.push(request.url()),
    );
    try {
      await page.goto(address + path);
      await steps(page, root);
    } finally {
      await context.close();
      assert.deepEqual(errors, []);
    }
  };
}

/**
 * Goes back or forward until the address matches. A page from the cache has no `load` event, which
 * Playwright's own methods wait for.
 * @param {Page} page
 * @param {number} steps
 * @param {RegExp} address
 */
export async function travel(page, steps, address) {
  await page.evaluate(`history.go(${steps})`);
  await eventually(async () => assert.match(await page.evaluate("location.href"), address));
}

/**
 * Repeats `check` until it passes, for some seconds.
 * @param {() => Promise<unknown>} check
 */
export async function eventually(check) {
  for (const deadline = Date.now() + 15_000; ; await setTimeout(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/**
 * Fails if axe finds fault with the page, or if it is wider than the window.
 * @param {Page} page
 */
export async function assertAccessible(page) {
  await page.waitForLoadState();
  await page.evaluate(axe.source);
  /** @type {import("axe-core").AxeResults} */
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
  const faults = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  assert.deepEqual(faults, [], page.url());
  const excess = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  assert.ok(excess <= 0, `${page.url()} is ${excess} pixels too wide`);
}

/**
 * @param {string} root
 * @param {Commit[]} commits
 */
export function makeRepository(root, commits) {
  const env = { ...process.env, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  const author = ["-c", "user.name=Author One", "-c", "user.email=one@example.org"];
  /** @param {string[]} words */
  const git = (...words) => execFileSync("git", [...author, ...words], { cwd: root, env });
  mkdirSync(root);
  git("init", "--quiet", "--initial-branch=main");
  commits.forEach(({ message, files }, place) => {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text);
    }
    git("add", "--all");
    git("commit", "--quiet", "--message", message);
    git("tag", `v${place + 1}`);
  });
}

/** @param {import("node:stream").Readable} log */
export async function addressOf(log) {
  const printed = [];
  for await (const line of createInterface(log)) {
    const address = /^listening on (\S+?)\/?$/.exec(line)?.[1];
    if (address) return address;
    printed.push(line);
  }
  throw new Error(`the server did not start:\n${printed.join("\n")}`);
}

/** @param {string} program */
export function onPath(program) {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const found = folders.map((folder) => join(folder, program)).find(existsSync);
  assert.ok(found, `${program} is not on PATH`);
  return found;
}
