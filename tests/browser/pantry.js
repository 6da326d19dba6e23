// A project with symbols that share their names, for the tests of navigation.

const HEADER = `struct kettle { int degrees; };

/** Heats the <b>water</b>. */
int boil(struct kettle *pot);
`;

/** @param {number} degrees */
const kettle = (degrees) => `#include "kettle.h"

static int rinse(void) { return 0; }

int boil(struct kettle *pot) {
  /* 🫖 */ pot->degrees = ${degrees} + rinse();
  return pot->degrees;
}
`;

const TEA = `#include "kettle.h"

static int rinse(void) { return 1; }

void brew(struct kettle *pot) {
  boil(pot);
  rinse();
}

void serve(struct kettle *pot) {
  brew(pot);
  boil(pot);
  serve(pot);
}
`;

const VESSELS = `struct Vessel {
  virtual void fill();
};
struct Pot : Vessel {
  void fill() override {}
};
struct Teapot : Pot {};
struct Sink {
  void fill() {}
};
template <class T> void use(T thing) { thing.fill(); }
`;

const STEPS = Array.from(
  { length: 450 },
  (_, at) => `int step_${at + 1}(void) { return tick(); }\n`,
);

/** @type {import("./site.js").Commit[]} */
export const COMMITS = [
  {
    message: "Add the kettle",
    files: {
      "include/kettle.h": HEADER,
      "src/kettle.c": kettle(90),
      "src/tea.c": TEA,
      "ware/vessels.cpp": VESSELS,
      "ware/steps.c": `int tick(void) { return 1; }\n${STEPS.join("")}`,
    },
  },
  {
    message: "Boil hotter\n\nTea needs it.",
    files: {
      "src/kettle.c": kettle(100),
      "src/soup.c": '#include "kettle.h"\nvoid simmer(struct kettle *pot) { boil(pot); }\n',
    },
  },
];
