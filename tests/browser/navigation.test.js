import assert from "node:assert/strict";
import { test } from "node:test";
import { COMMITS } from "./pantry.js";
import { assertAccessible, startSite } from "./site.js";

/** @typedef {import("playwright-core").Page} Page */

const visit = await startSite(COMMITS, ["--rev", "v1"]);
const KETTLE = "/xref/kitchen/src/kettle.c";
const TEA = "/xref/kitchen/src/tea.c";
const PHONE = { viewport: { width: 375, height: 700 } };

/**
 * A name on a line of the code.
 * @param {Page} page
 * @param {number} line
 * @param {string} name
 */
const nameAt = (page, line, name) =>
  page.locator(`.code div:has(> [name='${line}'])`).getByText(name, { exact: true }).first();

/**
 * @param {Page} page
 * @param {string} name
 */
const follow = (page, name) => page.getByRole("link", { name, exact: true }).first().click();

/**
 * Through every page about a symbol, by links alone.
 * @param {Page} page
 * @param {(page: Page) => Promise<void>} check
 */
async function walk(page, check) {
  /** @param {string} selector */
  const reach = async (selector) => {
    await page.locator(selector).first().waitFor();
    await check(page);
  };
  await nameAt(page, 11, "fill").click();
  await reach(".notice.guess");
  await page.locator(".candidates li:has-text('Pot::fill') .onward-link").click();
  await reach(".role");
  await follow(page, "Hierarchy");
  await reach(".relatives:has-text('Vessel::fill')");

  await page.fill("#site-query", "refs:boil");
  await page.press("#site-query", "Enter");
  await follow(page, "Callers");
  await reach(".diagram a:has-text('brew')");
  await follow(page, "The callers of brew");
  await reach(".branches ul ul:has-text('serve')");
  assert.equal(await page.locator(".diagram .arrow").count(), 4);
  await page.reload();
  await follow(page, "The callers of brew");
  await page.locator(".branches ul ul").waitFor({ state: "detached" });
  await page.locator(".diagram a:has-text('simmer')").click();
  await page.waitForURL(/soup\.c\?fi=2#2$/);
  await nameAt(page, 2, "boil").click();
  await page.waitForURL(/kettle\.c\?fi=5#5$/);
}

const VESSELS = "/xref/kitchen/ware/vessels.cpp";

test("the pages about a symbol, in the light theme", () =>
  visit(VESSELS, { colorScheme: "light" }, (page) => walk(page, assertAccessible)));

test("the pages about a symbol, in the dark theme on a phone", () =>
  visit(VESSELS, { colorScheme: "dark", ...PHONE }, (page) => walk(page, assertAccessible)));

test("the pages about a symbol, without scripts", () =>
  visit(VESSELS, { javaScriptEnabled: false }, (page) => walk(page, async () => {})));

test("a card describes the name under the pointer", () =>
  visit(TEA, { colorScheme: "dark" }, async (page) => {
    await nameAt(page, 6, "boil").hover();
    assert.match((await page.textContent(".signature")) ?? "", /^int boil\(struct kettle \*pot\)/);
    assert.equal(await page.textContent(".documentation p"), "Heats the <b>water</b>.");
    await assertAccessible(page);
    await page.keyboard.press("Escape");
    assert.equal(await page.locator(".symbol-card").count(), 0);

    await nameAt(page, 7, "rinse").hover();
    await page.locator(".symbol-card:has-text('tea.c:3')").getByText("Callers").click();
    await page.locator(".dock .branches:has-text('brew')").waitFor();
    await assertAccessible(page);
  }));

test("a name of the same file is reached without a reload, whatever stands before it", () =>
  visit(`${KETTLE}?a=true`, {}, async (page) => {
    await nameAt(page, 6, "rinse").click();
    await page.waitForURL(/\?a=true#3$/);
  }));

test("a name leads to its definition even if the address names that line already", () =>
  visit("/xref/kitchen/ware/steps.c#1", {}, async (page) => {
    await nameAt(page, 400, "tick").click();
    await page.waitForFunction(() => scrollY < 100);
  }));

test("the keyboard reaches the card and the panel, and gets its focus back", () =>
  visit(TEA, {}, async (page) => {
    await nameAt(page, 6, "boil").focus();
    await page.keyboard.press("i");
    await page.locator(".symbol-card:focus").waitFor();
    await page.keyboard.press("Escape");
    assert.equal(await page.textContent(":focus"), "boil");

    await page.keyboard.press("c");
    await page.locator(".dock:focus .branches").waitFor();
    await page.getByRole("link", { name: "The callers of brew" }).focus();
    await page.keyboard.press("Enter");
    await page.locator(".toggle[aria-expanded=true]:focus").waitFor();
    await page.keyboard.press("Escape");
    assert.equal(await page.locator(".dock").count(), 0);
    assert.equal(await page.textContent(":focus"), "boil");
  }));

test("the panel of references stays open from file to file, on a phone too", () =>
  visit(KETTLE, PHONE, async (page) => {
    await nameAt(page, 5, "boil").click();
    await page.locator(".dock .role").first().waitFor();
    const groups = await page.locator(".dock h3").allTextContents();
    assert.deepEqual(groups, ["Definitions", "Declarations", "Calls"]);
    await assertAccessible(page);
    await page.locator(".use:has-text('in brew()')").click();
    await page.locator(".dock .use[aria-current]:has-text('in brew()')").waitFor();
    await page.locator(".use:has-text('in serve()')").click();
    await page.locator(".selected:has([name='12'])").waitFor();
    await follow(page, "Open as a page");
    await page.waitForURL(/\/references\/kitchen\/src\/kettle\.c\?name=boil/);
  }));

test("the panel keeps to an indexed revision", () =>
  visit(`${KETTLE}?r=v1`, {}, async (page) => {
    await nameAt(page, 5, "boil").click();
    await page.locator(".use:has-text('in brew()')").waitFor();
    assert.equal(await page.locator(".use:has-text('simmer')").count(), 0);
    await page.locator(".use:has-text('in brew()')").click();
    await page.waitForURL(/tea\.c\?.*r=v1&panel=.*#6$/);
  }));

test("a pasted stack trace leads to its frames, and stays text", () =>
  visit(KETTLE, {}, async (page) => {
    await follow(page, "Trace");
    await page.getByLabel("The trace").fill("boil+0x5c/0x1a0 <b>x</b>\nabsent+0x1/0x2\n");
    await page.getByRole("button", { name: "Link its frames" }).click();
    await page.locator(".frames .badge:has-text('not in the index')").waitFor();
    assert.equal(await page.locator(".frames b").count(), 0);
    await assertAccessible(page);
    await page.locator(".frames a").click();
    await page.waitForURL(/kettle\.c\?fi=5#5$/);
  }));

test("call paths are listed and drawn", () =>
  visit("/callees/kitchen?name=brew", PHONE, async (page) => {
    await page.getByLabel("The function that paths lead to").fill("boil");
    await page.getByRole("button", { name: "Find paths" }).click();
    await page.locator(".paths li:has-text('brew → boil')").waitFor();
    await page.locator(".diagram a:has-text('boil')").waitFor();
    await assertAccessible(page);
  }));
