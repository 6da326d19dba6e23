//! Definitions in C++, and in CUDA.

use srcdex_syntax::{Kind, Language};

#[track_caller]
fn check(source: &str, expected: &str) {
    crate::check(Language::CPP, source, expected);
}

#[test]
fn namespaces() {
    check(
        "namespace geo { struct Pin {}; }\ngeo::Pin home;\n",
        "namespace geo; struct Pin in geo; variable home",
    );
    check(
        "namespace a::b { inline namespace v1 { namespace { int x; } } } namespace c = a::b; using namespace a; using a::b;",
        "namespace a; namespace b in a; namespace v1 in a::b; variable x in a::b::v1; namespace c",
    );
    check("extern \"C\" { int f(); } extern \"C\" int g() {}", "prototype f; function g");
}

#[test]
fn modules() {
    check(
        "export module shapes; import geometry; export { int f(); }",
        "module shapes; prototype f",
    );
}

#[test]
fn classes() {
    check(
        "class API_EXPORT Late; class API_EXPORT Box final : public Base<int, 2> { Q_OBJECT
         public: Box(); explicit Box(Size) noexcept; virtual ~Box() = default;
         int area(Unit unit) const override { return 0; } void hide(Unit unit) = 0;
         friend class Lid; friend void swap(Box &, Box &);
         private: int width{1}, height = 2; Lock lock GUARDED_BY(m); enum class Side : char { Top }; };",
        "class Box; prototype Box in Box; prototype Box in Box; prototype ~Box in Box;
         function area in Box; argument unit; prototype hide in Box; member width in Box;
         member height in Box; member lock in Box; enum Side in Box; enumerator Top in Box::Side",
    );
    check("struct stat status{}; enum class Late : int;", "variable status");
    check(
        "struct A { void __f(Tag) NO_THROW {} int n; };",
        "struct A; function __f in A; member n in A",
    );
}

#[test]
fn macros_that_pose_as_keywords() {
    check(
        "class W { Q_OBJECT\nsignals:\nvoid moved(int);\npublic slots:\nvoid f() { emit moved(x); DEBUG(int n;); } };",
        "class W; function moved in W; function f in W; local n",
    );
}

#[test]
fn members_defined_outside() {
    check(
        "Box::Box(int w) : width(w), tags{1, 2}, Base<int>{} { int n; } Box::~Box() {}
         template <class T> T &ui::List<T>::at(int i) & {} int Box::count = 0;",
        "function Box in Box; argument w; local n; function ~Box in Box;
         function at in ui::List; argument i; member count in Box",
    );
    check(
        "A::A() try : x(1) { int a; } catch (Error &e) { int b; }",
        "function A in A; local a; local e; local b",
    );
}

#[test]
fn a_qualifier_is_a_class_unless_the_text_says_otherwise() {
    let analysis = Language::CPP.analyse(b"namespace n {} void n::f() {} void C::g() {}");
    let kinds = analysis.definitions.iter().filter_map(|definition| definition.container);
    let kinds: Vec<_> = kinds.map(|index| analysis.containers[index as usize].kind).collect();
    assert_eq!(kinds, [Kind::Namespace, Kind::Class]);
}

#[test]
fn operators() {
    check(
        "V operator+(V) {} bool V::operator<(V) {} int V::operator()() {} int V::operator[](int) {}
         V::operator const char*() {} void *operator new[](size_t) {} O &operator>>(O &, V) {}
         auto operator<=>(V, V) {} V &V::operator=(V &&) {} V operator\"\"_v(long) {}",
        "function operator +; function operator < in V; function operator () in V;
         function operator [] in V; function operator const char* in V; function operator new[];
         function operator >>; function operator <=>; function operator = in V;
         function operator \"\"_v",
    );
}

#[test]
fn templates() {
    check(
        "template <class T, int N = (1 > 2), class = enable_if_t<N < 3>> struct Row<T *, N> {};
         template <class T> using Ptr = T *; template class Row<int>;
         template <class T> concept Small = requires(T t) { t.size(); };
         template <class... T> requires Small<T> && (N > 1) auto sum(T &&...all) -> map<int, T> requires Ok<T> {}
         map<string, vector<int>> index = make<a, b>(), other;",
        "struct Row; typedef Ptr; concept Small; function sum; argument all; variable index;
         variable other",
    );
}

#[test]
fn constructed_variables() {
    check(
        "static opt<bool> Verbose(\"v\", init(false)); Size measure(Text);
         void f() { Guard guard(mutex); Point p(a * b, 2), q{1}; ns::call(x); ok && run(x); a < b; out << x; }",
        "variable Verbose; prototype measure; function f; local guard; local p; local q",
    );
}

#[test]
fn locals_in_headers() {
    check(
        "void f() { for (const auto &[key, value] : all) {} if (auto *p = get(); p) {}
         while (Item i = next()) {} if (a && b) {} if (a * b) {} for (T x : xs) {} auto [l, r] = g();
         try {} catch (const Error &error) {} catch (...) {} DEBUG(for (int i : v) log(i);); }",
        "function f; local key; local value; local p; local i; local x; local l; local r;
         local error; local i",
    );
}

#[test]
fn lambdas() {
    check(
        "void f() { sort(v, [&, n = 1](const T &a, auto b) mutable -> bool { int c; });
         auto g = []<class T>(T t) { int d; }; [&] { int e; }(); table[i](x); T t{[](int u) {}}; }",
        "function f; local n; argument a; argument b; local c; local g; argument t; local d;
         local e; local t; argument u",
    );
}

#[test]
fn scopes_run_from_the_name_to_the_brace() {
    let source = "struct A {\n  int\n  f(int a,\n    int b) const {\n    struct B { void g() {} };\n  }\n  void h();\n};";
    crate::check_scopes(Language::CPP, source, "f 3-6");
}

#[test]
fn cuda() {
    crate::check(
        Language::CUDA,
        "__global__ void __launch_bounds__(256) add(float *v) { __shared__ float tile[8]; }
         void run() { add<<<grid, block>>>(v); dim3 size(1, 2); }",
        "function add; argument v; local tile; function run; local size",
    );
}
