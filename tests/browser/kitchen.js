// The history of the project that the browser tests read.

/**
 * @param {number} count
 * @param {(number: number) => string} line
 */
const lines = (count, line) =>
  Array.from({ length: count }, (_, at) => `${line(at + 1)}\n`).join("");

/** @param {number} degrees */
const kettle = (degrees) => `#include "kettle.h"

/* Heats the <b>water</b>. */
int boil(struct kettle *pot) {
  pot->degrees = ${degrees};
  return pot->degrees;
}

int descale(struct kettle *pot) {
${lines(60, (round) => `  pot->rounds = ${round};`)}  return 0;
}
`;

export const ODD_NAMES = ["F#/m.fs", "g++ old/n.c", "p::q.js", "50%.c", "a?b&c=<i>.c"];
export const LONG_LINES = 30_000;

/** @type {import("./site.js").Commit[]} */
export const COMMITS = [
  {
    message: "Add the kettle",
    files: {
      "README.md":
        "# Kitchen\n\nSee [the kettle](src/kettle.c).<script>document.title = 1</script>\n",
      "include/kettle.h":
        "struct kettle { int degrees, rounds; };\nint boil(struct kettle *pot);\n",
      "include/table.h": lines(LONG_LINES, (number) => `#define ENTRY_${number} ${number}`),
      "src/kettle.c": kettle(90),
      "src/tea.c": `#include "kettle.h"\n\nvoid brew(struct kettle *pot) {\n${lines(12, () => "  boil(pot);")}}\n`,
      "tools/order.py": "def order():\n    return 'boil'\n",
      ...Object.fromEntries(ODD_NAMES.map((name) => [name, `// pebble in ${name}\n`])),
    },
  },
  { message: "Boil <hotter>\n\nTea needs it.", files: { "src/kettle.c": kettle(100) } },
];
