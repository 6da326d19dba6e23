// Which index `srcdex mcp` answers from, and what it does without one.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Kitchen } from "./clients.js";

test("it indexes the repository that it starts in, and follows edits", async () => {
  const kitchen = new Kitchen();
  const { ask } = await kitchen.overStdio([], join(kitchen.root, "src"));
  const files = await ask("grep", { pattern: "^int boil", files_only: true });
  assert.equal(files, "../include/kettle.h: 1 line\nkettle.c: 1 line");
  assert.match(await ask("read", { path: join(kitchen.root, "src/tea.c") }), /^tea\.c, 14 lines/);
  for (const symbol of ["fry", "roast", "steam"]) {
    writeFileSync(join(kitchen.root, "src/pan.c"), `void ${symbol}(void) {}\n`);
    assert.match(await ask("definition", { symbol }), /pan\.c:1/);
  }
});

test("it brings an old index up to date first, with the flags that made it", async () => {
  const kitchen = new Kitchen();
  kitchen.run("index", ".", "--rev", "v1", "--exclude", "ware");
  writeFileSync(join(kitchen.root, "src/pan.c"), "void fry(void) {}\n");
  const { ask, refusal } = await kitchen.overStdio([kitchen.root], kitchen.home);
  assert.match(await ask("definition", { symbol: "fry" }), /src\/pan\.c:1/);
  assert.match(await ask("grep", { pattern: "= 90", rev: "v1" }), /^src\/kettle\.c/);
  assert.match(await refusal("read", { path: "ware/steps.c" }), /the index has no/);
});

test("it indexes no folder that it merely happens to start in", async () => {
  const kitchen = new Kitchen();
  mkdirSync(join(kitchen.home, ".git"));
  const { refusal } = await kitchen.overStdio([], kitchen.home);
  assert.match(await refusal("search", { query: "boil" }), /no index covers .*`srcdex index DIR`/);
  assert.ok(!existsSync(join(kitchen.home, ".cache")));
});

test("it only reads a named index, as soon and as often as that is published", async () => {
  const kitchen = new Kitchen();
  const named = ["--index", join(kitchen.home, "shared")];
  const { ask, refusal } = await kitchen.overStdio([...named, "--no-index"]);
  assert.match(await refusal("outline"), /`srcdex index --index /);
  kitchen.run("index", ".", ...named);
  writeFileSync(join(kitchen.root, "pan.c"), "void fry(void) {}\n");
  assert.match(await ask("search", { query: "fry" }), /^No file matches/);
  kitchen.run("index", ".", ...named);
  assert.match(await ask("search", { query: "fry" }), /^pan\.c\n/);
});

test("a long line is cut around its match, and a binary file is refused", async () => {
  const kitchen = new Kitchen();
  writeFileSync(join(kitchen.root, "long.txt"), `${"é".repeat(1e6)} needle ${"y".repeat(1e6)}\n`);
  writeFileSync(join(kitchen.root, "logo.bin"), "\0\0\0");
  const { ask, refusal } = await kitchen.overStdio();
  const excerpt = /^long\.txt\n {2}1: …é+ needle y+…$/;
  assert.match(await ask("grep", { pattern: "needle" }), excerpt);
  assert.match(await ask("search", { query: "needle" }), excerpt);
  assert.match(await ask("read", { path: "long.txt" }), /é{500}… \[1999508 more characters\]$/);
  assert.match(await refusal("read", { path: "logo.bin" }), /no text of logo\.bin/);
});

test("it is current in the tree of a named index, even of one that is made later", async () => {
  const kitchen = new Kitchen();
  const named = ["--index", join(kitchen.home, "shared")];
  const early = await kitchen.overStdio(named);
  kitchen.run("index", ".", ...named);
  const late = await kitchen.overStdio(named);
  for (const [symbol, { ask }] of Object.entries({ fry: early, roast: late })) {
    writeFileSync(join(kitchen.root, "pan.c"), `void ${symbol}(void) {}\n`);
    assert.match(await ask("search", { query: symbol }), /^pan\.c\n/);
  }
});
