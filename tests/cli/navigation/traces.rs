//! `srcdex trace`

use super::Marked;

fn sources() -> Marked {
    Marked::new(&[
        (
            "drivers/kettle.c",
            "int kettle_fill(void) { return 0; }\nint kettle_read(void) {\n  return kettle_fill();\n}\n",
        ),
        (
            "lib/pot.cpp",
            "namespace tea {\nstruct Pot { void pour(int); };\nvoid Pot::pour(int) {\n  spill();\n}\n}\n",
        ),
        ("app/brew.py", "def brew():\n    steep()\n"),
        ("tools/brew.py", "def brew():\n    rinse()\n"),
        ("src/org/tea/Cup.java", "package org.tea;\nclass Cup {\n  Cup() {\n    fill();\n  }\n}\n"),
        ("urn/urn.go", "package urn\ntype Urn struct{}\nfunc (u *Urn) Heat() {\n\tpanic(1)\n}\n"),
        ("src/mug.rs", "struct Mug;\nimpl Mug {\n    fn sip(&self) {\n        todo!()\n    }\n}\n"),
    ])
}

fn linked(marked: &Marked, trace: &str) -> Vec<String> {
    marked.tree.write("crash.log", trace);
    marked.fields(&["trace", "crash.log"], &["path", "line", "certain"])
}

#[test]
fn each_kind_of_trace_is_linked() {
    let marked = sources();
    for (trace, frames) in [
        (
            "[ 3.1] RIP: 0010:kettle_fill.constprop.0+0x5c/0x1a0 [kettle]\n[ 3.2] CPU: 1 6.1.0 #1  Debian\n[ 3.2] Call Trace:\n[ 3.2]  ? kettle_read.cold+0x1/0x9\n",
            &["drivers/kettle.c 1 true", "drivers/kettle.c 2 true"][..],
        ),
        (
            "#0  0x00005555 in tea::Pot::pour (this=0x1, n=2)\n    at /build/lib/pot.cpp:4\n#1  kettle_read () at ../drivers/kettle.c:3\n",
            &["lib/pot.cpp 4 true", "drivers/kettle.c 3 true"],
        ),
        (
            "==7==ERROR: AddressSanitizer: SEGV\n    #0 0x4f1 in tea::Pot::pour(int) /b/lib/pot.cpp:4:3\n    #1 0x4f2 in _ZN3tea3Pot4pourEi (/bin/a+0x4f2)\n",
            &["lib/pot.cpp 4 true", "lib/pot.cpp 3 true"],
        ),
        (
            " #0 0x4f1 tea::Pot::pour(int) pot.cpp:0:0\n1  tea  0x4f2 _ZN3tea3Pot4pourEi + 12\n",
            &["lib/pot.cpp 3 true", "lib/pot.cpp 3 true"],
        ),
        (
            "Traceback (most recent call last):\r\n  File \"C:\\work\\tools\\brew.py\", line 2, in brew\r\n    rinse()\r\n",
            &["tools/brew.py 2 true"],
        ),
        (
            "java.lang.Error: full\n\tat app//org.tea.Cup.<init>(Cup.java:4)\n\tat java.base/java.lang.Thread.run(Thread.java:833)\n",
            &["src/org/tea/Cup.java 4 true"],
        ),
        (
            "goroutine 1 [running]:\nexample.org/tea/urn.(*Urn).Heat(0xc000010000)\n\t/home/a/tea/urn/urn.go:4 +0x1d\n",
            &["urn/urn.go 4 true"],
        ),
        (
            "   3: tea::mug::Mug::sip\n             at ./src/mug.rs:4:9\n   4: _ZN3tea3mug3Mug3sip17h0123456789abcdefE\n",
            &["src/mug.rs 4 true", "src/mug.rs 3 true"],
        ),
    ] {
        assert_eq!(linked(&marked, trace), frames, "{trace}");
    }
}

#[test]
fn a_doubtful_frame_is_marked() {
    let marked = sources();
    let moved = linked(&marked, "#0 kettle_read () at drivers/kettle.c:90\n");
    assert_eq!(moved, ["drivers/kettle.c 2 false"]);
    let ambiguous = linked(&marked, "  File \"brew.py\", line 2, in brew\n");
    assert!(ambiguous[0].ends_with("brew.py 2 false"), "{ambiguous:?}");
    assert!(linked(&marked, "all is well\n").is_empty());
    assert!(marked.tree.run(&["trace", "crash.log"]).err.contains("no frame"));
    assert!(marked.tree.run(&["trace", "absent.log"]).err.contains("cannot read absent.log"));
}
