// What the tools say. Each test runs on both transports.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Kitchen } from "./clients.js";

const kitchen = new Kitchen();
kitchen.run("index", ".", "--rev", "v1");
const TRANSPORTS = {
  stdio: { prefix: "", agent: await kitchen.overStdio(["--no-index"]) },
  http: { prefix: "kitchen/", agent: await kitchen.overHttp() },
};

/** @param {string[]} all */
const lines = (...all) => all.join("\n");

for (const [transport, { prefix, agent }] of Object.entries(TRANSPORTS)) {
  const { client, ask, refusal } = agent;
  const KETTLE = `${prefix}src/kettle.c`;
  const TEA = `${prefix}src/tea.c`;
  const STEPS = `${prefix}ware/steps.c`;

  test(`${transport}: the tools describe themselves`, async () => {
    const { tools } = await client.listTools();
    assert.equal(
      tools.map((tool) => tool.name).join(" "),
      "search grep read outline definition references callers hierarchy trace log blame",
    );
    assert.ok(tools.every((tool) => tool.description && tool.annotations?.readOnlyHint));
    assert.equal(client.getServerVersion()?.name, "srcdex");
    assert.match(client.getInstructions() ?? "", /\[brackets\]/);
    assert.ok(JSON.stringify(tools).length < 7000, "every agent pays for the list of tools");
    await client.ping();
    await assert.rejects(client.callTool({ name: "cook" }), /there are search, grep/);
  });

  test(`${transport}: schemas are flat, and arguments are read leniently`, async () => {
    for (const { name, inputSchema } of (await client.listTools()).tools) {
      assert.equal(inputSchema.additionalProperties, false, name);
      for (const property of Object.values(inputSchema.properties ?? {})) {
        const shape = /^(description )?(enum )?(maximum )?type$/;
        assert.match(Object.keys(property).sort().join(" "), shape, name);
        assert.match(JSON.stringify(property), /"type":"(string|integer|boolean)"/, name);
      }
    }
    assert.equal(
      await ask("grep", { pattern: 100, word: "true", limit: "1", path: null, rev: "" }),
      await ask("grep", { pattern: "100", word: true, limit: 1 }),
    );
  });

  test(`${transport}: search ranks, and says where it is cut`, async () => {
    assert.equal(
      await ask("search", { query: "boil", limit: 1 }),
      lines(
        KETTLE,
        "  5: int boil(struct kettle *pot) {  [function]",
        "[Cut: these are files 1-1 of 4. For more, repeat the call with offset=1.]",
      ),
    );
    assert.match(await ask("search", { query: "boil", offset: 9 }), /Nothing at offset=9.* has 4/);
    const within = await ask("search", { query: "boil OR tick", path: `${prefix}ware` });
    assert.match(within, /^\S*steps\.c {2}\[more lines\](\n.*){4}$/);
    assert.match(await ask("search", { query: "boil(" }), /^\[read as code, ignoring case\]/);
    const answer = await ask("search", { query: "where is the kettle boiled?", limit: 1 });
    assert.match(answer, /^\[read as a question\]\n\S*kettle\.c\n {2}5: int boil\(/);
    assert.match(await ask("search", { query: "hist:hotter" }), /commit \w+: Boil hotter/);
    assert.match(await ask("search", { query: "boi" }), /^No file matches.\n.*with `text:"boi"`/);
    assert.match(await ask("search", { query: "defs:simmre" }), /nearly alike: simmer\]/);
    const best = await ask("search", { query: "step_400 tick", lines: 1 });
    assert.match(best, /steps\.c.*\n {2}401: int step_400/);
  });

  test(`${transport}: grep has context, globs and revisions`, async () => {
    assert.equal(
      await ask("grep", {
        pattern: "RINSE();",
        fixed: true,
        ignore_case: true,
        context: 1,
        path: TEA,
      }),
      lines(TEA, "  6-   boil(pot);", "  7:   rinse();", "  8- }"),
    );
    const files = await ask("grep", { pattern: "boil", files_only: true, glob: "!src/" });
    assert.equal(files, `${prefix}include/kettle.h: 1 line`);
    assert.match(await ask("grep", { pattern: "= \\d+", rev: "v1" }), /= 90/);
    const spanning = await ask("grep", { pattern: "brew\\(pot\\);\\s+boil", multiline: true });
    assert.equal(spanning, lines(TEA, "  11:   brew(pot);", "  12:   boil(pot);"));
  });

  test(`${transport}: the pages of a list add up to all of it`, async () => {
    for (const [tool, given, item, count] of /** @type {const} */ ([
      ["grep", { pattern: "tick\\(\\)" }, /step_\d+/g, 450],
      ["references", { symbol: "tick", role: "call", limit: 170 }, /in step_\d+/g, 450],
      ["callers", { symbol: "tick", limit: 500 }, /- step_\d+/g, 450],
      ["outline", { path: STEPS }, /step_\d+/g, 450],
      ["search", { query: "boil", limit: 3 }, /^\S+\.[ch]$/gm, 4],
      ["log", { limit: 1 }, /^\w{8} /gm, 2],
    ])) {
      const pages = [await ask(tool, given)];
      for (;;) {
        const offset = /repeat the call with offset=(\d+)/.exec(pages.at(-1) ?? "")?.[1];
        if (!offset) break;
        pages.push(await ask(tool, { ...given, offset }));
      }
      const items = pages.flatMap((page) => page.match(item) ?? []);
      assert.ok(pages.length > 1, tool);
      assert.deepEqual([items.length, new Set(items).size], [count, count], tool);
    }
  });

  test(`${transport}: read takes a range or a symbol, at any revision`, async () => {
    assert.equal(
      await ask("read", { path: TEA, start_line: 6, end_line: 7 }),
      lines(`${TEA}, 14 lines`, "6\t  boil(pot);", "7\t  rinse();"),
    );
    const cut = await ask("read", { path: STEPS });
    assert.ok(cut.endsWith(`with path=${STEPS} start_line=401 end_line=451.]`), cut);
    assert.equal(
      await ask("read", { symbol: "rinse", path: TEA, line: 7 }),
      lines(`function rinse at ${TEA}:3`, "3\tstatic int rinse(void) { return 1; }"),
    );
    assert.match(await ask("read", { symbol: "rinse" }), /^\[A guess.*\n\[Also: function rinse/);
    for (const rev of ["v1", "HEAD~1"])
      assert.match(await ask("read", { path: KETTLE, rev }), /90/);
  });

  test(`${transport}: outline lists projects, folders and files`, async () => {
    assert.match(await ask("outline"), /^\S*\/ {2}project kitchen, updated .*, revisions v1$/);
    assert.equal(
      await ask("outline", { path: `${prefix}src` }),
      lines(`${prefix}src/`, "  kettle.c", "  soup.c", "  tea.c"),
    );
    assert.equal(
      await ask("outline", { path: KETTLE }),
      lines(
        `${KETTLE}, c, 8 lines`,
        "3 function rinse(void)",
        "5-8 function boil(struct kettle *pot)",
      ),
    );
  });

  test(`${transport}: a definition is certain or said to be a guess`, async () => {
    assert.equal(
      await ask("definition", { symbol: "boil", path: TEA, line: 6 }),
      lines(
        `function boil at ${KETTLE}:5, lines 5-8`,
        "  int boil(struct kettle *pot)",
        "  | Heats the <b>water</b>.",
      ),
    );
    for (const given of [{ symbol: "rinse", path: `${KETTLE}:6` }, { path: `${KETTLE}:6:33` }]) {
      assert.match(await ask("definition", given), /^function rinse at \S*kettle\.c:3\n/);
    }
    assert.match(await ask("definition", { symbol: "boil", path: TEA }), /^function boil/);
    assert.match(await ask("definition", { symbol: "rinse" }), /^\[Guesses by name alone/);
    const unknown = { symbol: "fill", path: `${prefix}ware/vessels.cpp`, line: 11 };
    assert.match(await ask("definition", unknown), /^\[Guesses, the likeliest first/);
    assert.match(await ask("definition", { symbol: "fry" }), /no definition of `fry`/);
  });

  test(`${transport}: references, calls and hierarchies`, async () => {
    assert.equal(
      await ask("references", { symbol: "rinse", path: TEA }),
      lines(
        `References to function rinse at ${TEA}:3: definition 1, call 1`,
        "## Definitions",
        TEA,
        "  3: static int rinse(void) { return 1; }  [function]",
        "## Calls",
        TEA,
        "  7: rinse();  [in brew]",
      ),
    );
    assert.match(await ask("references", { symbol: "rinse" }), /\[By name alone/);
    assert.doesNotMatch(await ask("references", { symbol: "boil", rev: "v1" }), /simmer/);
    assert.equal(
      await ask("callers", { symbol: "rinse", path: TEA, depth: 2 }),
      lines(
        `Callers of function rinse at ${TEA}:3`,
        `- brew at ${TEA}:5`,
        "  7: rinse();",
        `  - serve at ${TEA}:10`,
        "    11: brew(pot);",
      ),
    );
    const callees = await ask("callers", { symbol: "brew", direction: "callees" });
    assert.ok(callees.includes(`\n- boil at ${KETTLE}:5\n  called at 6: boil(pot);\n`), callees);
    const hierarchy = await ask("hierarchy", { symbol: "Pot" });
    assert.match(hierarchy, /## Bases\n- struct Vessel .*\n## Derived types\n- struct Teapot/);
  });

  test(`${transport}: traces and call paths`, async () => {
    const trace = await ask("trace", { text: "boil+0x5c/0x1a0\nabsent+0x1/0x2" });
    assert.ok(trace.includes(`boil at ${KETTLE}:5: `), trace);
    assert.match(trace, /absent {2}\[not in the index\]/);
    assert.match(await ask("callers", { symbol: "brew", to: "boil" }), /\n- boil at /);
  });

  test(`${transport}: log and blame`, async () => {
    const log = await ask("log", { path: KETTLE, details: true, limit: 1 });
    assert.match(
      log,
      /^\w{8} [\d-]{10} Author One: Boil hotter {2}\[tag v2\]\n {2}\| Tea needs it\./,
    );
    assert.ok(log.includes(`\n  M ${KETTLE}\n`), log);
    assert.match(await ask("log", { changed: "simmer" }), /^.*Boil hotter.*$/);
    const blame = await ask("blame", { path: KETTLE, start_line: 5, end_line: 6 });
    assert.match(blame, /^.*Add the kettle\n {2}5\tint boil.*\n.*Boil hotter\n {2}6\t.*100.*$/);
    assert.match(await ask("blame", { path: STEPS }), /\n {2}200\t.*\n\[Cut.*start_line=201\.\]$/);
  });

  test(`${transport}: an error says what to do instead`, async () => {
    for (const [tool, given, advice] of /** @type {const} */ ([
      ["search", {}, "`query` is missing"],
      ["search", { q: "a" }, "no argument `q`; it takes limit, lines, offset, path, query"],
      ["search", { query: "" }, "`query` is missing"],
      ["search", { query: ["a"] }, "`query` must be one string"],
      ["grep", { pattern: "a", fixed: "yes" }, "`fixed` must be true or false"],
      ["callers", { symbol: "a", direction: "up" }, "`direction` must be one of callers, callees"],
      ["callers", { symbol: "a", lime: 1 }, "no argument `lime`"],
      ["blame", { path: TEA, start_line: 0 }, "`start_line` must be a whole number from 1"],
      ["search", { query: "a", limit: 0 }, "from 1 to 200"],
      ["search", { query: "lang:nonesuch" }, "use `grep`"],
      ["grep", { pattern: "boil(" }, "fixed=true"],
      ["grep", { pattern: "a\\nb" }, "multiline=true"],
      ["grep", { pattern: "a", rev: "v2" }, "some that are: v1"],
      ["read", { path: "tea.c" }, `similar paths: ${TEA}`],
      ["read", { path: "../outside" }, "the index has no"],
      ["read", { path: `${prefix}src` }, "`outline` lists"],
      ["read", { path: TEA, start_line: 99 }, "its last is 14"],
      ["read", { path: TEA, start_line: 9, end_line: 2 }, "not a count"],
      ["read", { path: TEA, rev: "nonesuch" }, "as `log` lists them"],
      ["definition", { symbol: "boil", path: TEA, line: 7 }, "it reads: rinse();"],
      ["definition", { symbol: "fry", path: TEA }, `${TEA}: the code has no \`fry\`; leave`],
      ["definition", { path: TEA, line: 2, column: 1 }, "give `symbol`"],
      ["references", { symbol: "pot", path: TEA }, "add the `line` of one"],
      ["hierarchy", { symbol: "rinse" }, "`definition` lists"],
    ])) {
      const text = await refusal(tool, given);
      assert.ok(text.includes(advice), `${tool} ${JSON.stringify(given)}: ${text}`);
    }
  });
}
