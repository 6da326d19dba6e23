import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible, startSite, travel } from "./site.js";

const lines = (count, line) =>
  Array.from({ length: count }, (_, at) => `${line(at + 1)}\n`).join("");
const pot = (top, degrees) =>
  `${lines(top, (line) => `int top${line};`)}${lines(200, (line) => `int line${line} = ${line === 150 ? degrees : 0};`)}`;
const callers = lines(320, (number) => `void caller${number}(void) { root(); }`);
const visit = await startSite([
  { message: "Start", files: { "pot.c": pot(0, 80) } },
  { message: "Heat", files: { "pot.c": pot(5, 90) } },
  { message: "Boil", files: { "pot.c": pot(5, 100) } },
  {
    message: "Add much",
    files: {
      ...Object.fromEntries(
        [1, 2, 3, 4].map((n) => [`big${n}.txt`, lines(900, () => `${n}`.repeat(900))]),
      ),
      "calls.c": `void root(void) {}\n${callers}void top(void) { caller2(); }\n`,
    },
  },
]);
const PHONE = { viewport: { width: 375, height: 700 } };
const follow = (page, name) => page.getByRole("link", { name, exact: true }).first().click();

test("the switcher keeps the line and the blame, and Enter takes the filtered entry", () =>
  visit("/xref/kitchen/pot.c?a=true#155", {}, async (page) => {
    await page.click("[title='Another revision']");
    await page.getByLabel("Revision", { exact: true }).fill("1");
    await page.keyboard.press("Enter");
    await page.waitForURL(/pot\.c\?a=true&r=v1#150$/);
    await page.click("[title='Another revision']");
    await page.getByLabel("Revision", { exact: true }).fill("v3~1");
    await page.keyboard.press("Enter");
    await page.waitForURL(/r=v3(~|%7E)1#155$/);
  }));

test("blame steps to the version before a commit, and Back returns", () =>
  visit("/xref/kitchen/pot.c?a=true#155", { colorScheme: "dark" }, async (page) => {
    await assertAccessible(page);
    for (const degrees of [90, 80]) {
      await page.click(".selected .before");
      await page.locator(`.selected:has-text('= ${degrees};') .blame`).waitFor();
    }
    await travel(page, -2, /pot\.c\?a=true#155$/);
  }));

for (const [name, settings] of Object.entries({
  "on a phone": PHONE,
  "without scripts": { javaScriptEnabled: false },
})) {
  test(`two tags are compared from a picker, ${name}`, () =>
    visit("/xref/kitchen/", settings, async (page) => {
      const check = settings === PHONE ? assertAccessible : async () => {};
      await follow(page, "Compare");
      await page.locator("datalist [value=v2]").waitFor({ state: "attached" });
      await check(page);
      await page.getByLabel("From").fill("v2");
      await page.getByLabel("To", { exact: true }).fill("v3");
      await page.getByRole("button", { name: "Compare" }).click();
      await page.locator("mark:text('100')").waitFor();
      await check(page);
    }));
}

test("two commits on different pages of a log are compared", () =>
  visit("/history/kitchen/pot.c?n=2", {}, async (page) => {
    await page.locator("[name=r2]").nth(1).check();
    await follow(page, "Next");
    await page.getByText("which is on another page").waitFor();
    await assertAccessible(page);
    await page.getByRole("button", { name: "Compare" }).click();
    await page.locator(".sides-compared").waitFor();
    assert.deepEqual(await page.locator("mark").allTextContents(), ["80", "90"]);
  }));

test("hidden lines open in place, and stay open", () =>
  visit("/commit/kitchen?r=v3", {}, async (page) => {
    const before = await page.locator(".chunk").boundingBox();
    await page.getByText("unchanged lines hidden").click();
    await page.waitForURL(/expand=0/);
    assert.ok(Math.abs((await page.locator(".chunk").boundingBox()).y - before.y) < 2);
    await page.reload();
    await page.locator(".diff :text('top1')").first().waitFor();
  }));

test("the files of a large commit load as they are reached", () =>
  visit("/commit/kitchen?r=v4", {}, async (page) => {
    await page.locator("#file-4[data-deferred]").waitFor();
    await page.locator(".changed-files").getByText("big4.txt").click();
    await page.locator("#file-4 .added").waitFor();
  }));

test("a branch of a call tree that is cut stays the same function", () =>
  visit("/callers/kitchen?name=root", {}, async (page) => {
    const opened = "li:has(> .entry :text-is('caller2')) > ul:has-text('top')";
    await follow(page, "The callers of caller2");
    await page.locator(opened).waitFor();
    await travel(page, -1, /name=root$/);
    await page.locator(opened).waitFor({ state: "detached" });
    await travel(page, 1, /open=caller2/);
    await page.locator(opened).waitFor();
    await follow(page, "Look further");
    await page.locator(".branches :text('caller320')").first().waitFor();
    await page.locator(opened).waitFor();
    await page.goto(page.url().replace(/\?.*/, "?name=root"));
    await page.click("#depth-2");
    await page.locator(opened).waitFor();
  }));
