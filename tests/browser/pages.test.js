import assert from "node:assert/strict";
import { test } from "node:test";
import { COMMITS, LONG_LINES, ODD_NAMES } from "./kitchen.js";
import { assertAccessible, startSite } from "./site.js";

const visit = await startSite(COMMITS);
const KETTLE = "/xref/kitchen/src/kettle.c";
const PHONE = { viewport: { width: 375, height: 700 } };

/**
 * @param {import("playwright-core").Page} page
 * @param {string} name
 */
const follow = (page, name) => page.getByRole("link", { name, exact: true }).first().click();

/**
 * From a search to a diff, by links alone.
 * @param {import("playwright-core").Page} page
 * @param {(page: import("playwright-core").Page) => Promise<void>} check
 */
async function walk(page, check) {
  /** @param {string} selector */
  const reach = async (selector) => {
    await page.locator(selector).first().waitFor();
    await check(page);
  };
  await reach(".home");
  await page.fill("#site-query", "refs:boil");
  await Promise.all([page.waitForEvent("load"), page.press("#site-query", "Enter")]);
  await reach(".pagetitle:has-text('of 3')");
  await follow(page, "All matching lines…");
  await reach("#more a.s");
  assert.equal(await page.locator("#more a.s").count(), 12);
  await page.locator("#more a.s").first().click();
  await reach(".code a[name=brew]");
  await page.locator(".code").getByText("boil").first().click();
  await reach(".code a[name=boil]");
  assert.match(page.url(), /kettle\.c\?fi=4#4$/);
  await follow(page, "Blame");
  await reach(".blame");
  await page.locator("div:has(> [name='5']) > .blame .r").click();
  await reach("h2:has-text('Boil <hotter>')");
  assert.deepEqual(await page.locator("mark").allTextContents(), ["90", "100"]);
  await follow(page, "History");
  await reach("#revisions");
  await page.getByRole("button", { name: "Compare" }).click();
  await reach(".sides-compared");
  await follow(page, "Unified");
  await reach(".diff table:not(.sides)");
}

test("the walk, in the light theme", () =>
  visit("/", { colorScheme: "light" }, (page) => walk(page, assertAccessible)));

test("the walk, in the dark theme on a phone", () =>
  visit("/", { colorScheme: "dark", ...PHONE }, (page) => walk(page, assertAccessible)));

test("the walk, without scripts", () =>
  visit("/", { javaScriptEnabled: false }, (page) => walk(page, async () => {})));

test("the other pages pass axe, in a theme that was switched to", () =>
  visit("/xref/kitchen/", { colorScheme: "light" }, async (page) => {
    assert.equal(await page.title(), "/kitchen/");
    await page.click("[data-switch-theme]");
    await page.locator(".tree li").first().waitFor();
    await assertAccessible(page);
    for (const name of ["Status", "Settings", "Help"]) {
      await follow(page, name);
      await page.getByRole("heading", { name }).waitFor();
      await assertAccessible(page);
    }
    assert.equal(await page.getAttribute("html", "data-theme"), "dark");
    await page.keyboard.press("?");
    await page.locator("#key-list[open]").waitFor();
  }));

test("typing completes, shows results and keeps the address", () =>
  visit("/", {}, async (page) => {
    await page.keyboard.type("desc");
    await page.getByRole("option", { name: "descale" }).waitFor();
    await assertAccessible(page);
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await page.waitForURL(/full=descale/);
    await page.reload();
    await page.locator("td.f:has-text('kettle.c')").waitFor();

    await page.fill("#site-query", "lang:nonesuch");
    await page.locator(".notice.error").waitFor();
    await page.fill("#site-query", "boil");
    await page.locator(".pagetitle:has-text('of 4')").waitFor();
    await page.keyboard.press("Escape");
    await page.locator(".facets a:has-text('python')").click();
    await page.locator(".pagetitle:has-text('of 1')").waitFor();
    await follow(page, "Context");
    await page.locator(".near:has-text('def order')").waitFor();
    await page.keyboard.press("j");
    assert.equal(await page.locator("a.s:focus").count(), 1);
  }));

test("lines are selected, folded, pinned and linked for good", () =>
  visit(`${KETTLE}#4-6`, {}, async (page) => {
    assert.equal(await page.locator(".selected").count(), 3);
    await page.click("[name='10']");
    await page.click("[name='13']", { modifiers: ["Shift"] });
    assert.match(page.url(), /#10-13$/);
    await page.keyboard.press("j");
    await page.keyboard.press("y");
    await page.waitForURL(/\?r=[0-9a-f]{40}#14$/);

    await page.getByRole("button", { name: "Body of descale" }).click();
    assert.equal(await page.isVisible("[name='40']"), false);
    await page.evaluate("location.hash = 40");
    await page.locator(".pinned:has-text('descale')").waitFor();
    await page.locator(".outline [aria-current]:has-text('descale')").waitFor();

    await page.click("summary[title='Another revision']");
    await page.getByRole("link", { name: "v1 tag" }).click();
    await page.locator(".code:has-text('degrees = 90')").waitFor();
  }));

test("names are marked in colours, and searched for", () =>
  visit(KETTLE, {}, async (page) => {
    await page.locator(".code").getByText("degrees").first().hover();
    await page.keyboard.press("3");
    assert.equal(await page.locator(".code [data-colour='1']").count(), 2);
    await page.keyboard.press("n");
    assert.equal(await page.textContent(":focus"), "degrees");
    await page.keyboard.press("8");
    assert.equal(await page.locator(".code [data-colour]").count(), 0);
    await page.keyboard.press("1");
    await follow(page, "References in this file");
    await page.locator("h1:has-text('refs:degrees')").waitFor();
  }));

test("the finder and the tree open files, whatever their names", () =>
  visit(KETTLE, {}, async (page) => {
    await page.locator(".tree summary:has-text('tools')").click();
    await page.locator(".tree").getByText("order.py").click();
    await page.waitForURL(/order\.py$/);
    for (const name of ODD_NAMES) {
      await page.keyboard.press("t");
      await page.keyboard.type(name);
      await page.locator("#found-files [aria-selected=true]", { hasText: name }).waitFor();
      await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
      assert.equal(await page.textContent(".block > div"), `1// pebble in ${name}`);
    }
  }));

test("a long file is fetched where it is looked at", () =>
  visit("/xref/kitchen/include/table.h#20000", {}, async (page) => {
    /** @param {string} selector */
    const isOnScreen = async (selector) => {
      const box = await page.locator(selector).boundingBox();
      return box !== null && box.y > 0 && box.y < 720;
    };
    assert.ok(await isOnScreen(".selected:has-text('ENTRY_20000 ')"));
    await page.evaluate("scrollTo(0, document.body.scrollHeight)");
    assert.ok(await isOnScreen(`[name='${LONG_LINES}']`));
    assert.ok((await page.locator(".block > div").count()) < 3000);
    await page.evaluate("location.hash = 'ENTRY_12345'");
    await page.waitForURL(/fi=ENTRY_12345/);
    assert.ok(await isOnScreen(".selected:has-text('ENTRY_12345')"));
  }));
