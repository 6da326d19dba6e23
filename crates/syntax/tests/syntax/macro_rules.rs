//! Definitions that macros make.

use srcdex_syntax::{Kind, Language, MacroRule, MacroRules};

use crate::{check, check_scopes, outline};

#[test]
fn functions() {
    let source = "SYSCALL_DEFINE2(read, int, fd, char __user *, buffer)\n{\n\tint n;\n}";
    check(Language::C, source, "function sys_read; argument fd; argument buffer; local n");
    check_scopes(Language::C, source, "sys_read 1-4");
    check(Language::CPP, "TEST_F(Parser, Empty) { int n; }", "function Empty in Parser; local n");
    check(Language::CPP, "LLVM_LIBC_FUNCTION(int, abs, (int n)) {}", "function abs; argument n");
    check(Language::C, "TEST(a, b); void f() { TEST(c, d) {} }", "function f");
}

#[test]
fn variables_take_their_kind_from_their_place() {
    check(
        Language::C,
        "static DEFINE_MUTEX(lock); DEFINE_PER_CPU(struct a *, slots[2]) = {};
         extern DECLARE_BITMAP(all, 8); struct s { DECLARE_BITMAP(bits, 8); };
         void f(void) { LIST_HEAD(queue); }",
        "variable lock; variable slots; externvar all; struct s; member bits in s; function f;
         local queue",
    );
    check(Language::C, "LIST_HEAD(tag, item) heads;", "variable heads");
}

#[test]
fn enums() {
    check(
        Language::OBJC,
        "typedef NS_ENUM(int, Side) { Top };",
        "enum Side; enumerator Top in Side",
    );
}

#[test]
fn a_project_can_add_and_override_rules() {
    let mut rules = MacroRules::built_in().clone();
    rules.extend([
        MacroRule { template: "cmd_{}".into(), ..MacroRule::new("command*", Kind::Function) },
        MacroRule { argument: 1, ..MacroRule::new("STATISTIC", Kind::Variable) },
    ]);
    let source = "command_v2(quit) {} STATISTIC(a, b); DEFINE_MUTEX(m);";
    let analysis = Language::C.analyse_with(source.as_bytes(), &rules);
    assert_eq!(outline(&analysis, source), ["function cmd_quit", "variable b", "variable m"]);
}
