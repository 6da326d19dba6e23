//! Parsers made of one regex for each kind of definition, for what ctags misses.

use srcdex_syntax::Kind;

#[derive(Clone, Copy)]
pub(crate) enum Role {
    /// Used if ctags has no parser of the name.
    Fallback,
    /// Runs beside ctags' parser of the name.
    Supplement,
}

/// All patterns are POSIX extended regexes, in which `\t` is a tab.
pub(crate) struct RegexParser {
    pub name: &'static str,
    pub role: Role,
    pub ignores_case: bool,
    /// What every pattern starts with.
    pub prefix: &'static str,
    /// The regex that replaces `NAME` in the patterns.
    pub name_pattern: &'static str,
    /// The first that matches a line counts. At most eight groups may open before `NAME`.
    pub patterns: &'static [(Kind, &'static str)],
}

const SUPPLEMENT: RegexParser = RegexParser {
    name: "",
    role: Role::Supplement,
    ignores_case: false,
    prefix: r"^[ \t]*",
    // A negated class, so that it matches non-ASCII bytes too.
    name_pattern: r"([^[:space:][:punct:]]|_)+",
    patterns: &[],
};

pub(crate) const REGEX_PARSERS: &[RegexParser] = &[
    RegexParser {
        name: "Terraform",
        role: Role::Fallback,
        name_pattern: r#"[^[:space:]"{=]+"#,
        patterns: &[
            (Kind::Resource, r#"resource[ \t]+[^ \t=]+[ \t]+"?NAME"#),
            (Kind::Data, r#"data[ \t]+[^ \t=]+[ \t]+"?NAME"#),
            (Kind::Variable, r#"variable[ \t]+"?NAME"#),
            (Kind::Output, r#"output[ \t]+"?NAME"#),
            (Kind::Module, r#"module[ \t]+"?NAME"#),
            (Kind::Provider, r#"provider[ \t]+"?NAME"#),
        ],
        ..SUPPLEMENT
    },
    RegexParser {
        name: "Haskell",
        prefix: "^",
        name_pattern: r"[A-Za-z_][A-Za-z0-9_']*",
        patterns: &[
            (Kind::Class, r"class[ \t]+(.*=>[ \t]*)?NAME"),
            // A signature, an equation, or the head of one whose guards follow.
            (Kind::Function, r"NAME([ \t]*(::|,|=|$)|[ \t]+[][A-Za-z0-9_({!~'])"),
        ],
        ..SUPPLEMENT
    },
    RegexParser {
        name: "Clojure",
        prefix: r"^[ \t]*\(",
        name_pattern: r"[^][:space:](){}[^]+",
        patterns: &[
            (Kind::Function, r"def(n-?|multi)[ \t]+(\^(\{[^}]*\}|[^ {]+)[ \t]+)*NAME"),
            (Kind::Macro, r"defmacro[ \t]+(\^(\{[^}]*\}|[^ {]+)[ \t]+)*NAME"),
            (Kind::Variable, r"def(once)?[ \t]+(\^(\{[^}]*\}|[^ {]+)[ \t]+)*NAME"),
            (Kind::Protocol, r"def(protocol|interface)[ \t]+NAME"),
            (Kind::Record, r"def(record|type|struct)[ \t]+NAME"),
        ],
        ..SUPPLEMENT
    },
    RegexParser {
        name: "Pascal",
        ignores_case: true,
        prefix: r"^[ \t]*(type[ \t]+)?",
        patterns: &[
            (Kind::Class, r"NAME[ \t]*=[ \t]*(class|object)([ \t(]|$)"),
            (Kind::Interface, r"NAME[ \t]*=[ \t]*interface([ \t(]|$)"),
            (Kind::Record, r"NAME[ \t]*=[ \t]*(packed[ \t]+)?record([ \t]|$)"),
            (Kind::Module, r"unit[ \t]+NAME[ \t]*;"),
        ],
        ..SUPPLEMENT
    },
    RegexParser {
        name: "Basic",
        ignores_case: true,
        prefix: concat!(
            r"^[ \t]*((public|private|protected|friend|shared|static|partial|overrides|overloads|",
            r"overridable|mustoverride|mustinherit|notinheritable|readonly|default|async)[ \t]+)*",
        ),
        patterns: &[
            (Kind::Function, r"(sub|function)[ \t]+NAME"),
            (Kind::Class, r"class[ \t]+NAME"),
            (Kind::Module, r"module[ \t]+NAME"),
            (Kind::Interface, r"interface[ \t]+NAME"),
            (Kind::Struct, r"structure[ \t]+NAME"),
            (Kind::Property, r"property[ \t]+([gls]et[ \t]+)?NAME"),
        ],
        ..SUPPLEMENT
    },
    RegexParser {
        name: "PowerShell",
        ignores_case: true,
        patterns: &[(Kind::Class, r"class[ \t]+NAME"), (Kind::Enum, r"enum[ \t]+NAME")],
        ..SUPPLEMENT
    },
];
