//! Definitions in C and C++.

use super::resolves;

#[test]
fn blocks_shadow_and_end() {
    resolves(&[(
        "a.c",
        "int ⟦global⟧n;
int tally(int ⟦argument⟧n) {
  { int ⟦inner⟧n = 1; use(⟨inner⟩n); }
  for (int ⟦loop⟧n = 0; ⟨loop⟩n < 3; ⟨loop⟩n++)
    if (⟨loop⟩n) use(0); else use(⟨loop⟩n);
  if (⟨argument⟩n) goto ⟨out⟩n;
⟦out⟧n:
  return ⟨argument⟩n;
}
int other(void) { return ⟨global⟩n + ⟨⟩nowhere; }
#define TWICE(⟦parameter⟧n) (⟨parameter⟩n + \\
   ⟨parameter⟩n)
",
    )]);
}

#[test]
fn lambdas_conditions_and_initialisers_have_their_own_scopes() {
    resolves(&[(
        "a.cpp",
        "struct Bag { int *begin(); int *end(); };
struct Gauge {
  int ⟦member⟧level;
  Gauge(int ⟦argument⟧level) : ⟨member⟩level(⟨argument⟩level) {}
  int read(Bag ⟦bag⟧items) {
    auto step = [&](int ⟦lambda⟧level) { return ⟨lambda⟩level; };
    if (int ⟦condition⟧level = step(1)) { } else { return ⟨condition⟩level; }
    for (int ⟦item⟧items : ⟨bag⟩items) step(⟨item⟩items);
    return ⟨member⟩level;
  }
};
template <typename ⟦T⟧T> ⟨T⟩T same(⟨T⟩T value) { return value; }
",
    )]);
}

#[test]
fn statics_stay_in_their_files_and_prototypes_lead_to_bodies() {
    resolves(&[
        ("include/pump.h", "int prime(void);\nextern int pressure;\n"),
        (
            "one.c",
            "static int ⟦one⟧helper(void) { return 1; }\nint ⟦prime⟧prime(void) { return ⟨one⟩helper(); }\n",
        ),
        (
            "gauge.c",
            "int ⟦pressure⟧pressure;\nint ⟦loose⟧loose(void) { return 0; }\nstatic int prime(void) { return 2; }\n",
        ),
        (
            "two.c",
            "#include <pump.h>
static int helper(void);
int start(void) { return ⟨two⟩helper() + ⟨prime⟩prime() + ⟨pressure⟩pressure + ⟨loose⟩loose(); }
static int ⟦two⟧helper(void) { return 2; }
",
        ),
    ]);
}

#[test]
fn the_include_graph_and_the_architecture_decide() {
    resolves(&[
        (
            "drivers/fan/regs.h",
            "#define ⟦fan⟧LIMIT 4\nstruct ⟦state⟧state { int ⟦speed⟧level; };\n",
        ),
        ("drivers/fan/old_regs.h", "#define LIMIT 5\nstruct state { int level; };\n"),
        ("drivers/fan/fan.h", "#include \"regs.h\"\n"),
        ("drivers/lamp/regs.h", "#define LIMIT 9\nstruct state { int level; };\n"),
        (
            "drivers/fan/fan.c",
            "#include \"fan.h\"\n#include <cpu.h>
int spin(struct ⟨state⟩state *state) { ⟨arm?⟩idle(); return state->⟨speed⟩level < ⟨fan⟩LIMIT; }\n",
        ),
        ("include/cpu.h", "void idle(void);\n"),
        ("arch/arm/idle.c", "void ⟦arm⟧idle(void) {}\n"),
        ("arch/mips/idle.c", "void ⟦mips⟧idle(void) {}\n"),
        ("arch/mips/boot.c", "#include <cpu.h>\nvoid boot(void) { ⟨mips⟩idle(); }\n"),
    ]);
}

#[test]
fn members_of_c_go_through_typedefs_casts_macros_and_designators() {
    resolves(&[(
        "a.c",
        "struct decoy { int open, link, depth, next; };
struct node { struct node *⟦next⟧next; struct { int ⟦depth⟧depth; } place; };
typedef struct job { struct node ⟦link⟧link; struct node *(*⟦open⟧open)(void); } job_t;
static const struct job jobs[] = { { .⟨open⟩open = 0, .⟨link⟩link = { .⟨next⟩next = 0 } } };
#define outer_of(p, type, member) ((type *)((char *)(p) - offsetof(type, member)))
int walk(job_t *job, void *raw) {
  struct node first, *second;
  ((job_t *)raw)->⟨open⟩open()->⟨next⟩next->place.⟨depth⟩depth++;
  outer_of(second, struct job, ⟨link⟩link)->⟨open⟩open = 0;
  return jobs[0].⟨link⟩link.place.⟨depth⟩depth + (*second).place.⟨depth⟩depth + !job->⟨link⟩link.⟨next⟩next;
}
",
    )]);
}

const SHAPES: &str = "namespace geo {
class Shape {
public:
  int ⟦area⟧area() const { return 0; }
  virtual int sides() const;
  enum Fill { ⟦solid⟧Solid };
  enum class Edge { ⟦edge⟧Solid };
protected:
  int ⟦tint⟧tint;
};
class ⟦square⟧Square : public Shape {
public:
  int sides() const override;
  Shape &outline();
};
namespace flat { int ⟦flat⟧measure(int) { return 0; } }
namespace round { int ⟦round⟧measure(int) { return 1; } }
}
namespace other { struct Square { int area(), tint; int sides() const { return 0; } }; }
";

#[test]
fn classes_bases_qualifiers_and_using() {
    resolves(&[
        ("include/shapes.h", SHAPES),
        (
            "shapes.cpp",
            "#include \"shapes.h\"
using namespace geo;
int Shape::⟦base⟧sides() const { return ⟨solid⟩Solid + int(Edge::⟨edge⟩Solid); }
int ⟨square⟩Square::⟦derived⟧sides() const { return ⟨tint⟩tint + ⟨area⟩area() + Shape::⟨base⟩sides(); }
",
        ),
        (
            "main.cpp",
            "#include \"shapes.h\"
namespace g = geo;
using geo::round::measure;
struct Frame { geo::Square pane; geo::Square *next(); };
int run(Frame &frame) {
  auto *made = new g::⟨square⟩Square();
  return frame.pane.⟨derived⟩sides() + frame.next()->outline().⟨base⟩sides() + made->⟨area⟩area()
       + ⟨round⟩measure(1) + geo::flat::⟨flat⟩measure(2);
}
",
        ),
    ]);
}

#[test]
fn overloads_go_by_count_type_and_constness() {
    resolves(&[(
        "a.cpp",
        "struct Base {}; struct Leaf : Base {}; struct Other {};
void ⟦none⟧put() {}
void ⟦base⟧put(Base *) {}
void ⟦other⟧put(Other *) {}
void ⟦text⟧put(const char *) {}
void ⟦two⟧put(int, int, int = 0) {}
struct Box { int &⟦plain⟧top() { return n; } int ⟦const⟧top() const { return n; } int n; };
void run(Leaf *leaf, Other other, Box &box, const Box *view) {
  ⟨none⟩put(); ⟨base⟩put(leaf); ⟨other⟩put(&other); ⟨text⟩put(\"a, b\"); ⟨two⟩put(1, 2);
  box.⟨plain⟩top(); view->⟨const⟩top();
  ⟨base?⟩put(unknown());
}
",
    )]);
}

#[test]
fn templates_pass_their_arguments_on() {
    resolves(&[(
        "a.cpp",
        "struct Decoy { void ring(); int size(); };
struct Bell { void ⟦ring⟧ring() {} };
template <class T> struct Ptr { T *operator->(); };
template <class T> struct Store { using iterator = T *; iterator begin(); T &operator[](int); };
template <class T> struct List : Store<T> {};
template <class To, class From> auto as(From *from) { return (To *)from; }
struct Job { using Result = Bell; };
template <class J> typename J::Result &run();
void go(List<Bell *> &bells, Ptr<Bell> held, Decoy *decoy, std::map<int, std::unique_ptr<Bell>> &map) {
  for (auto *bell : bells) bell->⟨ring⟩ring();
  bells[0]->⟨ring⟩ring();
  held->⟨ring⟩ring();
  if (auto *bell = as<Bell>(decoy)) bell->⟨ring⟩ring();
  run<Job>().⟨ring⟩ring();
  map.find(1)->second->⟨ring⟩ring();
  for (auto &[key, bell] : map) bell->⟨ring⟩ring();
  auto make = [&]() -> Bell * { return nullptr; };
  make()->⟨ring⟩ring();
  map.⟨⟩size();
}
",
    )]);
}

#[test]
fn members_that_macros_and_included_lists_make() {
    resolves(&[
        ("ops.def", "#ifndef OP\n#define OP(n)\n#endif\nOP(⟦add⟧Add)\nOP(Sub)\n"),
        (
            "a.cpp",
            "struct Part { int ⟦weight⟧weight; };
#define PARTS(Kind) public: Kind *⟦part⟧part(unsigned) const; void clear()
struct Base { int part(unsigned) const; };
struct Op : Base {
  enum Code {
#define OP(n) n,
#include \"ops.def\"
  };
  PARTS(Part);
};
int f(Op &op) { return Op::⟨add⟩Add + op.⟨part⟩part(0)->⟨weight⟩weight; }
",
        ),
    ]);
}

#[test]
fn a_list_declares_only_what_its_macro_makes_of_it() {
    resolves(&[
        ("ops.def", "OP(1, ⟦add⟧Add, Sum)\nOP(2, ⟦sub⟧Sub, Add)\n"),
        (
            "a.cpp",
            "struct ⟦sum⟧Sum { int ⟦terms⟧terms; };
struct Visitor {
  enum Code {
#define OP(number, name, Class) name##Code = number,
#include \"ops.def\"
  };
#undef OP
#define OP(number, name, Class) static Sum *make##name(Class &);
#include \"ops.def\"
  int f(⟨sum⟩Sum &s) { return ⟨sub⟩SubCode + ⟨add⟩makeAdd(s)->⟨terms⟩terms; }
};
",
        ),
    ]);
}

#[test]
fn specialisations_are_chosen_or_leave_a_guess() {
    resolves(&[
        (
            "set.h",
            "template <class T> struct Pointers { T ⟦any⟧any(); };
template <class T, int N> struct Set { int ⟦plain⟧size(); };
template <class T, int N> struct Set<T *, N> : Pointers<T *> { int ⟦pointers⟧size(); };
template <class T, bool = std::is_trivially_copyable<T>::value> struct Row { void ⟦slow⟧put(T); };
template <class T> struct Row<T, true> { void ⟦quick⟧put(T); };
template <class T> struct ⟦traits⟧Traits { static int ⟦rank⟧rank(); };
",
        ),
        ("cup.h", "struct Cup { int ⟦ml⟧ml; };\ntemplate <> struct Traits<Cup> { static int rank(); };\n"),
        (
            "a.cpp",
            "#include \"cup.h\"
int f(Set<Cup, 2> cups, Set<Cup *, 2> some, Row<int> numbers, Row<Cup> row, Cup cup) {
  numbers.⟨quick⟩put(1);
  row.⟨slow?⟩put(cup);
  return cups.⟨plain⟩size() + some.⟨pointers⟩size() + some.⟨any⟩any()->⟨ml⟩ml + ⟨traits⟩Traits<int>::⟨rank?⟩rank();
}
",
        ),
    ]);
}

#[test]
fn a_named_value_is_copied_and_a_moved_one_is_not() {
    resolves(&[(
        "a.cpp",
        "struct Cup {};
struct Shelf { void ⟦copy⟧put(const Cup &); void ⟦move⟧put(Cup &&); Cup &top(); };
void f(Shelf shelf, Cup cup) { shelf.⟨copy⟩put(cup); shelf.⟨move⟩put(std::move(cup)); }
",
    )]);
}

#[test]
fn an_unknown_receiver_gives_only_a_guess() {
    resolves(&[(
        "a.cpp",
        "struct Near { int ⟦one⟧weigh(int) { return 0; } };
struct Far { int ⟦none⟧weigh() { return 0; } };
template <class T> int f(T item) { return item.⟨one?⟩weigh(1) + item.⟨none?⟩weigh(); }
#ifdef WIDE
#define SLOT 8
#else
#define ⟦narrow⟧SLOT 4
#endif
int slot = ⟨narrow?⟩SLOT;
",
    )]);
}

#[test]
fn circles_and_deep_nesting_end() {
    let chain = format!("int f(A a) {{ return a{}.⟨end?⟩last; }}\n", ".next()".repeat(3000));
    let brackets =
        format!("int g(A a) {{ return {}a{}.⟨end?⟩last; }}\n", "(".repeat(3000), ")".repeat(3000));
    resolves(&[(
        "a.cpp",
        &format!(
            "struct A {{ A next(); int ⟦end⟧last; }};
struct B : C {{}}; struct C : B {{}}; typedef D E; typedef E D; namespace x = y; namespace y = x;
template <class T> struct R : R<R<T>> {{}};
int h(B b, D d, R<int> r) {{ auto z = z; return b.⟨end?⟩last + d.⟨end?⟩last + z.⟨end?⟩last + r.⟨end?⟩last + x::⟨⟩none; }}
{chain}{brackets}"
        ),
    )]);
}

#[test]
fn the_arm_that_a_plain_build_takes_comes_first() {
    resolves(&[
        (
            "jug.h",
            "#ifdef JUG_DEBUG\n#define CHECK(x) x\n#else\n#define ⟦check⟧CHECK(x)\n#endif
INLINE int peek(void);\nINLINE int ⟦peek⟧peek(void) { return 1; }
#ifndef _WIN32\nstatic inline int ⟦pour⟧pour(void) { return 1; }\n#else\nint pour(void);\n#endif\n",
        ),
        ("old.c", "INLINE int peek(void) { return 0; }\nint pour(void) { return 0; }\n"),
        (
            "use.c",
            "#include \"jug.h\"\nvoid use(void) { ⟨check?⟩CHECK(⟨peek⟩peek()); ⟨pour⟩pour(); }\n",
        ),
    ]);
}
