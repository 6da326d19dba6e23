//! The table of names that one language defines and others write in their own way.
//!
//! A symbol has a stem. Its definition is a prefix and the stem; each use is one of the forms.
//! Functions that C declares and assembly defines need no row: they keep their name.

use srcdex_syntax::{Kind, Language, c_family};

pub(crate) struct Rule {
    /// The language that defines the symbol.
    pub language: &'static str,
    pub kinds: &'static [Kind],
    pub prefix: &'static str,
    /// Whether a `defm` of a shorter stem may generate the name.
    pub has_families: bool,
    pub forms: &'static [Form],
}

pub(crate) struct Form {
    pub languages: fn(Language) -> bool,
    pub qualifier: Qualifier,
    pub prefix: &'static str,
    /// Optional endings.
    pub suffixes: &'static [&'static str],
    /// Whether dots stand for the stem's underscores, and more dotted parts may follow.
    pub is_dotted: bool,
}

/// What comes before a form and `::`.
pub(crate) enum Qualifier {
    None,
    Any,
    Named(&'static str),
}

const PLAIN: Form = Form {
    languages: |_| true,
    qualifier: Qualifier::None,
    prefix: "",
    suffixes: &[],
    is_dotted: false,
};

const RECORDS: &[Kind] = &[Kind::Def, Kind::Defm];

pub(crate) const RULES: &[Rule] = &[
    // `int_sqrt` is `@llvm.sqrt.f32` in IR, and `Intrinsic::sqrt` in C++.
    Rule {
        language: "tablegen",
        kinds: RECORDS,
        prefix: "int_",
        has_families: false,
        forms: &[
            Form { prefix: "llvm.", is_dotted: true, ..PLAIN },
            Form {
                languages: c_family::includes,
                qualifier: Qualifier::Named("Intrinsic"),
                ..PLAIN
            },
        ],
    },
    // Any record is an enumerator of its target's namespace in C++, and a bare word in machine IR.
    Rule {
        language: "tablegen",
        kinds: RECORDS,
        prefix: "",
        has_families: true,
        forms: &[
            Form { languages: c_family::includes, qualifier: Qualifier::Any, ..PLAIN },
            Form { languages: |language| matches!(language.name(), "mir" | "llvm"), ..PLAIN },
        ],
    },
    // `config NAME` is `CONFIG_NAME` everywhere else.
    Rule {
        language: "kconfig",
        kinds: &[Kind::Config],
        prefix: "",
        has_families: false,
        forms: &[Form { prefix: "CONFIG_", suffixes: &["_MODULE"], ..PLAIN }],
    },
];
