use super::{check_regions, overlaid, references};

#[track_caller]
fn check(name: &str, source: &str, expected: &str) {
    for line_end in ["\n", "\r\n", "\r"] {
        let source = source.replace('\n', line_end);
        assert_eq!(
            crate::outline(&overlaid(name, source.as_bytes()), &source).join("; "),
            expected
        );
    }
}

#[test]
fn directives_are_code_and_markers_comments() {
    check_regions(
        "llvm",
        "«c; A note.\n; »RUN: opt %s | FileCheck %s --check-prefix=GPU\n«c; »REQUIRES: asserts
         «c; »GPU-NEXT: ret \"a\"\n«c;\n; CPU: not declared\n; COM: GPU: off\n; NOGPU: a»
         ret void «c; »CHECK-COUNT-2: b\n«c; »GPU-NEXT: c\n«c; NOGPU-NEXT: d»",
    );
    check_regions("c", "«c/* »RUN: cc «c*/» a ? b : c; «c// »CHECK: d\n«s\"CHECK: [[E:f]]\"»");
}

#[test]
fn only_tests_are_touched() {
    check_regions("c", "«c/* CHECK: is it so? */» case DRY_RUN: «c// then RUN: it»");
    check_regions("c", "«c// »CHECK-LABEL: f\n«c// »CHECK: g");
}

#[test]
fn prefixes() {
    check(
        "text",
        "RUN: a | FileCheck -check-prefix A %s --check-prefixes=B-1,\"C\",\\
         RUN:   D,E-%os
         DEFINE: %{check} = FileCheck --check-prefix='F'
         Pass --check-prefix=G to it.",
        "prefix A; prefix B-1; prefix C; prefix D; prefix E; prefix F",
    );
    check("text", "RUN: FileCheck -DFILE=%s -D#%x,N=1 | cc -DNO=1", "capture FILE; capture N");
}

#[test]
fn variables() {
    check(
        "llvm",
        "; RUN: FileCheck %s\ndefine void @f() {
         ; CHECK: [[TEX:%.*]] = [[[$IN:[a-z]+]]] [[TEX]] [[#N:]] [[#%.8x, M : N + 1]] [[#N]]
         ; CHECK-DAG{LITERAL}: [[NO:x]]
         ; CHECK: [[gnu::hot]] {{[[:space:]]}} [[@LINE]]
         ; Prose [[NO:x]].
         %v = add i8 0, 0\n}",
        "function f; capture TEX; capture IN; capture N; capture M; local v",
    );
    let source = "; RUN:\n; CHECK: [[TEX]] @a.b\n; TEX";
    assert_eq!(references("llvm", source), ["RUN", "CHECK", "TEX", "a", "a.b", "b"]);
}
