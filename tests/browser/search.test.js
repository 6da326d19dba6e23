// The search box and the results page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { assertAccessible, eventually, startSite, travel } from "./site.js";

/** @typedef {import("playwright-core").Page} Page */

const FILES = {
  "oven/bake.c":
    "/* Retries until it is brown. */\nint bakeBread(int *d) {\n\tif (!isHot(d))\treturn -1;\n}\n",
  "oven/heat.py": "Loaf = 1\nloaf = 2\nloafing = 3\nshared = 4\n",
  "oven/deep/tin.c": "int shared;\n",
  "sink/wash.c": "int rinse_only_here;\nint shared;\nint Loaf;\n",
};
const visit = await startSite([{ message: "Start", files: FILES }], ["--projects"]);

/**
 * Types a query, and waits for its live results.
 * @param {Page} page
 * @param {string} text
 */
async function search(page, text) {
  await page.fill("#site-query", text);
  await page.waitForURL((url) => url.searchParams.get("full") === text);
}

/** @param {Page} page */
const lineNumbers = (page) => page.locator("a.s .l").allTextContents();

test("pasted code finds itself, and the other reading is a click away", () =>
  visit("/", {}, async (page) => {
    await search(page, "  if (!isHot(d)) return -1;  lang:c");
    assert.deepEqual(await lineNumbers(page), ["3"]);
    assert.match((await page.textContent(".reading")) ?? "", /^Read as code\./);
    await assertAccessible(page);
    await page.getByRole("link", { name: "Context", exact: true }).click();
    await page.locator(".near:has-text('bakeBread')").waitFor();
    await page.getByRole("link", { name: "Lines Matching" }).click();
    await page.locator("#more a.s:has-text('isHot')").waitFor();

    await page.goto(page.url().replace(/\/more\/.*/, "/"));
    await search(page, "oaf");
    await page.locator(".cause:has-text('No file has the word')").waitFor();
    await page.keyboard.press("Escape");
    await page.locator(".reading").getByRole("link", { name: "code" }).click();
    await page.locator(".pagetitle:has-text('of 2')").waitFor();

    await search(page, "retry baking bread");
    await page.locator(".notice:has-text('most about them')").waitFor();
    assert.deepEqual(await lineNumbers(page), ["2", "1"]);
  }));

test("the switches set case, whole words and regexes", () =>
  visit("/?project=oven", {}, async (page) => {
    await search(page, "lo.f");
    for (const [label, name, lines] of [
      ["Regular expression", "regex", "1 2 3"],
      ["Whole word", "word", "1 2"],
      ["Match case", "case", "2"],
    ]) {
      await page.getByLabel(label ?? "").check();
      await page.waitForURL((url) => url.searchParams.has(name ?? ""));
      assert.equal((await lineNumbers(page)).sort().join(" "), lines);
    }
    await page.reload();
    assert.equal(await page.locator(".toggles :checked").count(), 3);
  }));

test("Back retraces searches, also from a single hit", () =>
  visit("/", {}, async (page) => {
    await search(page, "shared");
    await setTimeout(1600);
    await page.fill("#site-query", "rinse_only_here");
    await page.press("#site-query", "Enter");
    await page.waitForURL(/xref\/sink\/wash\.c/);
    await page.fill("#site-query", "int Loaf;");
    await Promise.all([page.waitForURL(/#3$/), page.press("#site-query", "Enter")]);
    for (const text of ["int Loaf;", "rinse_only_here", "shared"]) {
      await travel(page, -1, /source/);
      const typed = `document.querySelector("#site-query")?.value`;
      await eventually(async () => assert.equal(await page.evaluate(typed), text));
    }
  }));

test("no filter is kept out of sight", () =>
  visit(
    "/search?full=shared&read=auto&project=oven&lang=c&folder=deep&path=tin&xrd=1",
    {},
    async (page) => {
      await page.locator(".chips a:has-text('File Path: tin')").click();
      await page.click("#project-choice");
      await page.click("#project option[value=sink]");
      await page.locator(".pagetitle:has-text('of 3')").waitFor();
      assert.deepEqual(new URL(page.url()).searchParams.getAll("project"), ["oven", "sink"]);

      await page.keyboard.press("Escape");
      await page.locator(".facets a:has-text('python')").click();
      await page.locator(".pagetitle:has-text('of 1')").waitFor();
      await page.fill("#site-query", "");
      await page.locator(".home").waitFor();
      await search(page, "shared");
      await page.locator(".pagetitle:has-text('of 3')").waitFor();
    },
  ));

test("Tab accepts a completion", () =>
  visit("/", {}, async (page) => {
    await page.keyboard.type("rinse_o");
    await page.getByRole("option", { name: "rinse_only_here" }).waitFor();
    await page.keyboard.press("Tab");
    assert.equal(await page.inputValue("#site-query:focus"), "rinse_only_here");
  }));

test("two tabs keep each other's settings", () =>
  visit("/settings.jsp", { colorScheme: "light" }, async (page) => {
    const other = await page.context().newPage();
    await other.goto(page.url());
    await page.selectOption("[data-preference=live]", "off");
    await other.click("[data-switch-theme]");
    await other.reload();
    assert.equal(await other.getAttribute("html", "data-live"), "off");
    assert.equal(await other.getAttribute("html", "data-theme"), "dark");
  }));
