import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertAccessible, eventually, startSite, travel } from "./site.js";

const lines = (count, line) =>
  Array.from({ length: count }, (_, at) => `${line(at + 1)}\n`).join("");
const STEPS = `int tick(void) {\n${lines(30, () => "  ;")}  return 1;\n}\nint tock(void) {
${lines(600, (step) => (step === 500 ? "  tick();" : "  ;"))}}\n`;
const EDITED = "int heat(void) {\n  return 1;\n}\nint boil(void) {\n  return heat();\n}\n";
const TABS = "a\tb\n\n12345678c\n\n\nlast\n";
const visit = await startSite([
  {
    message: "Start",
    files: {
      "steps.c": STEPS,
      "main.c": "int main(void) {\n  return tick() + tock();\n}\n",
      "edited.c": EDITED,
      "tabs.txt": TABS,
      "wide.txt": `${lines(300, () => "short")}${"word ".repeat(400)}needle\n${lines(300, () => "x")}`,
      "huge.h": lines(40_000, (line) => `#define ${line % 15_000 ? "ROW" : "RARE"}_${line} 1`),
      "docs/guide.md": `# Guide\n\n[Far](#far)\n\n- [x] done\n\n> [!TIP]\n> Stir\n\n${lines(80, () => "Text\n")}## Far\n`,
    },
  },
  { message: "Change", files: { "tabs.txt": TABS.replace("last", "final") } },
]);
const PHONE = { viewport: { width: 375, height: 700 }, hasTouch: true, isMobile: true };
const CLIPBOARD = { permissions: ["clipboard-read", "clipboard-write"] };

const lineOf = (page, line) => page.locator(`.code div:has(> [name='${line}'])`);
const nameAt = (page, line, name) => lineOf(page, line).getByText(name, { exact: true }).first();
const topOf = (page, line) =>
  page.evaluate(`document.getElementsByName("${line}")[0].getBoundingClientRect().top`);
const isOnScreen = (page, selector) =>
  eventually(async () => {
    const { x, y } = await page.locator(selector).first().boundingBox({ timeout: 1000 });
    const { width, height } = page.viewportSize();
    assert.ok(x >= 0 && x < width && y > 0 && y < height, `${selector} is at ${x}, ${y}`);
  });
const isAt = (page, line, top) =>
  eventually(async () => assert.ok(Math.abs((await topOf(page, line)) - top) < 2));

/** Selects from the start of one element to the end of another, and copies that. */
async function copy(page, from, to) {
  const ends = [await from.elementHandle(), await to.elementHandle()];
  await page.evaluate(
    ([a, b]) => getSelection().setBaseAndExtent(a, 0, b, b.childNodes.length),
    ends,
  );
  await page.keyboard.press("Control+c");
  return page.evaluate("navigator.clipboard.readText()");
}

test("Back and Forward retrace each step, and restore the scroll position", () =>
  visit("/xref/kitchen/steps.c?fi=40#40", {}, async (page) => {
    await nameAt(page, 534, "tick").scrollIntoViewIfNeeded();
    const top = await topOf(page, 534);
    await nameAt(page, 534, "tick").click();
    await page.waitForURL(/steps\.c#1$/);
    await nameAt(page, 1, "tick").click();
    await page.locator(".dock .role").first().waitFor();
    await page.locator(".dock").getByRole("link", { name: "Callers" }).click();
    await page.getByRole("link", { name: "The callers of tock" }).click();
    await page.locator(".dock .branches ul ul").waitFor();

    await page.reload();
    await page.locator(".dock .branches ul ul").waitFor();
    await travel(page, -1, /panel=callers(?!.*open)/);
    await page.locator(".dock .branches ul ul").waitFor({ state: "detached" });
    await travel(page, -1, /panel=references/);
    await page.locator(".dock .role").first().waitFor();
    await travel(page, -1, /steps\.c#1$/);
    await page.locator(".dock").waitFor({ state: "detached" });
    await travel(page, -1, /fi=40#40$/);
    await isAt(page, 534, top);
    await travel(page, 1, /#1$/);
    await isOnScreen(page, "[name='1']");
  }));

test("Back from another file restores the position, from the cache and without it", () =>
  visit("/xref/kitchen/huge.h#100", {}, async (page) => {
    await page.evaluate("scrollTo(0, 500000); window.isCached = true");
    await isOnScreen(page, "[name='25010']");
    const top = await topOf(page, 25010);
    await page.locator(".tree").getByText("main.c").click();
    await page.waitForURL(/main\.c$/);
    await travel(page, -1, /huge\.h#100$/);
    assert.equal(await page.evaluate("window.isCached"), true);
    await isAt(page, 25010, top);
    await page.evaluate("location.reload()");
    await eventually(async () => assert.equal(await page.evaluate("window.isCached"), undefined));
    await isAt(page, 25010, top);
  }));

test("the panel's address can load nothing but a page about a symbol", () =>
  visit("/xref/kitchen/main.c?panel=references/../raw/kitchen/main.c", {}, async (page) => {
    await page.locator(".tree li").first().waitFor();
    assert.equal(await page.locator(".dock").count(), 0);
  }));

test("a page that was open during an update acts on what it shows", () =>
  visit("/xref/kitchen/edited.c#5", {}, async (page, root) => {
    const other = await page.context().newPage();
    await other.goto(page.url());
    writeFileSync(join(root, "edited.c"), `int a;\nint b;\nint c;\n${EDITED}`);
    await eventually(async () => {
      await other.evaluate("dispatchEvent(new Event('focus'))");
      await other.getByRole("link", { name: "Reload" }).waitFor({ timeout: 200 });
    });
    await assertAccessible(other);
    await other.getByRole("link", { name: "Reload" }).click();
    await other.waitForURL(/edited\.c#8$/);
    await other.keyboard.press("y");
    await other.waitForURL(/\?r=[0-9a-f]{40}#5$/);

    await nameAt(page, 5, "heat").click();
    await page.waitForURL(/\?r=[0-9a-f]{40}#1$/);
    assert.match(await page.textContent(".selected"), /int heat/);
  }));

test("a permalink keeps the tree and the cards", () =>
  visit("/xref/kitchen/main.c#L1-L2", {}, async (page) => {
    await page.keyboard.press("y");
    await page.waitForURL(/\?r=[0-9a-f]{40}#1-2$/);
    await page.locator(".tree [aria-current]:has-text('main.c')").waitFor();
    await nameAt(page, 2, "tock").hover();
    await page.locator(".symbol-card:has-text('steps.c:34')").waitFor();
    await nameAt(page, 2, "tock").click();
    await page.waitForURL(/steps\.c\?r=[0-9a-f]{40}#34$/);
    await isOnScreen(page, ".selected");
    assert.equal(await page.isVisible(".pinned"), false);
  }));

test("a text is found in all of a huge file", () =>
  visit("/xref/kitchen/huge.h", { colorScheme: "dark" }, async (page) => {
    await page.keyboard.press("Control+f");
    await page.keyboard.type("define rare");
    await page.locator(".find :text('1 of 2')").waitFor();
    await isOnScreen(page, "div:has(> [name='15000']) mark.current");
    await assertAccessible(page);
    await page.keyboard.press("Enter");
    await isOnScreen(page, "div:has(> [name='30000']) mark.current");
    assert.equal((await page.locator(".current").allTextContents()).join(""), "define RARE");
    await page.reload();
    await page.locator(".find :text('2 of 2')").waitFor();
    await page.keyboard.press("b");
    await isOnScreen(page, "div:has(> [name='15000']) mark.current");
    await page.getByRole("button", { name: "Stop finding" }).click();
    await page.locator(".find").waitFor({ state: "hidden" });
    assert.equal(await page.locator(".selected mark").count(), 0);
  }));

test("a hit opens with its word marked and on the screen, as is the scrollbar", () =>
  visit("/search?full=needle&xrd=1", {}, async (page) => {
    await page.click("a.s");
    await isOnScreen(page, "mark.current:text('needle')");
    await isOnScreen(page, ".scrollbar");
    await page.evaluate("document.querySelector('.scrollbar').scrollLeft = 0");
    await page.waitForFunction(() => document.querySelector(".code").scrollLeft === 0);
  }));

test("copied code keeps its blank lines, and takes one side of a diff", () =>
  visit("/xref/kitchen/tabs.txt?a=true", CLIPBOARD, async (page) => {
    assert.equal(
      await copy(page, lineOf(page, 1), lineOf(page, 6)),
      "a\tb\n\n12345678c\n\n\nfinal",
    );
    await page.locator("div:has(> [name='6']) .r").click();
    for (const [side, text] of ["\n\nlast\n", "\n\nfinal\n"].entries()) {
      const cells = page.locator(`.sides tr:not(.hidden-lines) td:nth-child(${side + 1})`);
      assert.equal(await copy(page, cells.nth(1), cells.last()), text);
    }
  }));

test("tab stops count from the start of the text", () =>
  visit("/xref/kitchen/tabs.txt", {}, async (page) => {
    const leftOf = (letter) => {
      const walker = document.createTreeWalker(document.querySelector(".code, .diff"), 4);
      const isText = (node) => node.data.endsWith(letter) && !node.parentElement.closest(".blame");
      while (!isText(walker.nextNode()));
      const range = new Range();
      range.setStart(walker.currentNode, walker.currentNode.length - 1);
      range.setEndAfter(walker.currentNode);
      return range.getBoundingClientRect().left;
    };
    const page1 = page.url();
    const diff = `${page1.replace("xref", "diff")}?r1=v1&r2=v2`;
    for (const address of [page1, `${page1}?a=true`, diff, `${diff}&format=u`]) {
      await page.goto(address);
      const offset = (await page.evaluate(leftOf, "b")) - (await page.evaluate(leftOf, "c"));
      assert.ok(Math.abs(offset) < 1, `${address}: ${offset}`);
    }
  }));

test("every failed request has a message, and can be made again", () =>
  visit("/xref/kitchen/huge.h", {}, async (page) => {
    await page.locator(".tree li").first().waitFor();
    const failsAndRecovers = async (action, result) => {
      await page.route("**/*", (route) => route.abort("internetdisconnected"));
      await action();
      await isOnScreen(page, ".failure:has-text('cannot be reached')");
      await page.waitForTimeout(300);
      await page.unroute("**/*");
      // The step before may have had a request under way too.
      const retry = page.locator(".failure:not(.symbol-card *) button");
      while ((await retry.count()) > 0) await retry.first().dispatchEvent("click");
      await page.locator(result).first().waitFor();
    };
    await failsAndRecovers(() => page.click(".tree summary"), ".tree :text('guide.md')");
    await failsAndRecovers(() => page.evaluate("scrollTo(0, 400000)"), "[name='20010']");
    await failsAndRecovers(() => nameAt(page, 20010, "ROW_20010").click(), ".dock .role");
    await page.keyboard.press("f");
    await failsAndRecovers(() => page.keyboard.type("rare"), "mark.current");
    await failsAndRecovers(() => page.click("[title='Another revision']"), ".choices :text('v1')");
    await page.keyboard.press("Escape");
    await failsAndRecovers(() => page.keyboard.press("t"), "#found-files li");
  }));

test("the finder waits for its list, and takes a path with a line", () =>
  visit("/xref/kitchen/main.c?r=v1", {}, async (page) => {
    await page.keyboard.press("t");
    await page.locator("#found-files li").first().waitFor();
    await page.keyboard.insertText("/kitchen/steps.c:34");
    await page.keyboard.press("Enter");
    await page.waitForURL(/steps\.c\?r=v1#34$/);
  }));

test("j starts where the reader is", () =>
  visit("/xref/kitchen/steps.c", {}, async (page) => {
    await page.evaluate("scrollTo(0, 6000)");
    await page.keyboard.press("j");
    assert.match(page.url(), /#30\d$/);
  }));

test("on a phone, two taps select a range, and blame names the author", () =>
  visit("/xref/kitchen/main.c?a=true", PHONE, async (page) => {
    await page.tap("[name='1']");
    await page.tap("[name='3']");
    assert.match(page.url(), /#1-3$/);
    assert.ok(await page.locator(".blame .a").first().isVisible());
    await assertAccessible(page);
    await page.getByRole("link", { name: "History of the selected lines" }).tap();
    await page.waitForURL(/history.*lines=1-3/);
  }));

test("a Markdown file is rendered, unless its lines are asked for", () =>
  visit("/xref/kitchen/docs/guide.md#far", {}, async (page) => {
    await isOnScreen(page, "h2:text('Far')");
    await assertAccessible(page);
    await page.evaluate("location.hash = 3");
    await isOnScreen(page, ".selected:has-text('[Far]')");
    await travel(page, -1, /#far$/);
    await page.locator(".document").waitFor();
  }));
