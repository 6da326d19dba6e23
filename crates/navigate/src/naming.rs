//! The table of names that one language defines and others write in their own way.
//!
//! A symbol has a stem. Its definition is a prefix and the stem; each use is one of the forms.
//! Functions that C declares and assembly defines need no row: they keep their name.

use srcdex_syntax::{Kind, Language, c_family};

pub(crate) struct Rule {
    pub origin: Origin,
    pub prefix: &'static str,
    pub forms: &'static [Form],
}

/// Where a symbol is defined.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    /// As a definition of this kind in this language.
    Definition(&'static str, Kind),
    /// As a record of TableGen, whose name may be computed.
    Record,
    /// As a string in a record of TableGen, whose text must have one of these words, if any are given.
    Quoted(&'static [&'static str]),
    /// As the first argument of an entry in a `.def` list.
    Entry,
}

pub(crate) struct Form {
    pub languages: fn(Language) -> bool,
    pub qualifier: Qualifier,
    pub prefix: &'static str,
    /// Optional endings.
    pub suffixes: &'static [&'static str],
    /// Whether dots stand for the stem's underscores, and more dotted parts may follow.
    pub is_dotted: bool,
    /// Whether the stem's first letter is written in lower case.
    pub is_uncapitalised: bool,
    /// Whether it is so unlike other names that it comes before the rules of its own language.
    pub is_marked: bool,
}

/// What comes before a form and `::`.
pub(crate) enum Qualifier {
    None,
    Any,
    Optional,
    Named(&'static str),
}

const PLAIN: Form = Form {
    languages: |_| true,
    qualifier: Qualifier::None,
    prefix: "",
    suffixes: &[],
    is_dotted: false,
    is_uncapitalised: false,
    is_marked: false,
};
const MARKED: Form = Form { is_marked: true, ..PLAIN };
const IN_CPP: Form =
    Form { languages: c_family::includes, qualifier: Qualifier::Optional, ..PLAIN };
const BUILTIN: &[Form] =
    &[Form { prefix: "__builtin_", ..PLAIN }, Form { prefix: "BI__builtin_", ..IN_CPP }];

fn is_machine_code(language: Language) -> bool {
    matches!(language.name(), "mir" | "llvm" | "asm")
}

pub(crate) const RULES: &[Rule] = &[
    // `int_sqrt` is `@llvm.sqrt.f32` in IR, and `Intrinsic::sqrt` in C++.
    Rule {
        origin: Origin::Record,
        prefix: "int_",
        forms: &[
            Form { prefix: "llvm.", is_dotted: true, ..MARKED },
            Form { qualifier: Qualifier::Named("Intrinsic"), is_marked: true, ..IN_CPP },
        ],
    },
    // Any record is an enumerator of its target's namespace in C++, and a bare word in machine IR.
    // A register class is an object there too, and an option has a prefix.
    Rule {
        origin: Origin::Record,
        prefix: "",
        forms: &[
            Form { qualifier: Qualifier::Any, suffixes: &["RegClass", "RegClassID"], ..IN_CPP },
            Form { prefix: "OPT_", ..IN_CPP },
            Form {
                languages: |language| matches!(language.name(), "mir" | "llvm" | "tablegen"),
                ..PLAIN
            },
        ],
    },
    // The feature with the field "HasAVX" gives a subtarget that field, and `hasAVX()`.
    Rule {
        origin: Origin::Quoted(&["SubtargetFeature", "Extension"]),
        prefix: "",
        forms: &[IN_CPP, Form { is_uncapitalised: true, ..IN_CPP }],
    },
    // A builtin is listed, or is a spelling of some record.
    Rule { origin: Origin::Entry, prefix: "__builtin_", forms: BUILTIN },
    Rule { origin: Origin::Quoted(&[]), prefix: "__builtin_", forms: BUILTIN },
    // A mnemonic starts a string of its instruction.
    Rule {
        origin: Origin::Quoted(&[]),
        prefix: "",
        forms: &[Form { languages: is_machine_code, ..PLAIN }],
    },
    // `config NAME` is `CONFIG_NAME` everywhere else.
    Rule {
        origin: Origin::Definition("kconfig", Kind::Config),
        prefix: "",
        forms: &[Form { prefix: "CONFIG_", suffixes: &["_MODULE"], ..MARKED }],
    },
    // Linux wraps each system call for each calling convention.
    Rule {
        origin: Origin::Definition("c", Kind::Function),
        prefix: "sys_",
        forms: &[
            Form { prefix: "__do_sys_", ..MARKED },
            Form { prefix: "__se_sys_", ..MARKED },
            Form { prefix: "__x64_sys_", ..MARKED },
            Form { prefix: "__ia32_sys_", ..MARKED },
            Form { prefix: "__arm64_sys_", ..MARKED },
            Form { prefix: "__riscv_sys_", ..MARKED },
            Form { prefix: "__s390x_sys_", ..MARKED },
        ],
    },
];
