//! Parsers made of line patterns, for what ctags does not know.

use srcdex_syntax::Kind;

#[derive(Clone, Copy)]
pub(crate) enum Role {
    /// Used if ctags has no parser of the name.
    StandIn,
    /// Runs beside ctags' parser of the name.
    Supplement,
}

/// All patterns are POSIX extended regexes, in which `\t` is a tab.
pub(crate) struct OwnParser {
    pub name: &'static str,
    pub role: Role,
    pub ignores_case: bool,
    /// What every pattern starts with.
    pub opening: &'static str,
    /// What `NAME` stands for.
    pub name_pattern: &'static str,
    /// The first that matches a line counts. At most eight groups may open before `NAME`.
    pub patterns: &'static [(Kind, &'static str)],
}

const SUPPLEMENT: OwnParser = OwnParser {
    name: "",
    role: Role::Supplement,
    ignores_case: false,
    opening: r"^[ \t]*",
    // By what it lacks, so that it takes the bytes of other scripts too.
    name_pattern: r"([^[:space:][:punct:]]|_)+",
    patterns: &[],
};

const STAND_IN: OwnParser = OwnParser { role: Role::StandIn, ..SUPPLEMENT };

pub(crate) const OWN_PARSERS: &[OwnParser] = &[
    OwnParser {
        name: "Scala",
        // Annotations and modifiers.
        opening: r"^[ \t]*((@[A-Za-z.]+(\([^)]*\))?|[a-z]+(\[[A-Za-z0-9_]*\])?)[ \t]+)*",
        name_pattern: r"([^[:space:][:punct:]]|_)+|[-+*%<>=!&|^~:?\/]+",
        patterns: &[
            (Kind::Class, r"class[ \t]+NAME"),
            (Kind::Object, r"object[ \t]+NAME"),
            (Kind::Trait, r"trait[ \t]+NAME"),
            (Kind::Enum, r"enum[ \t]+NAME"),
            (Kind::Method, r"def[ \t]+`?NAME"),
            (Kind::Type, r"type[ \t]+NAME"),
            (Kind::Constant, r"(val|given)[ \t]+`?NAME`?[ \t]*([:=,]|$)"),
            (Kind::Variable, r"var[ \t]+`?NAME"),
            (Kind::Package, r"package[ \t]+([A-Za-z0-9_]+\.)*NAME"),
        ],
        ..STAND_IN
    },
    OwnParser {
        name: "Swift",
        // Attributes and modifiers, but not the `if` of `if let`, nor `import`.
        opening: concat!(
            r"^[ \t]*((@[A-Za-z_]+|public|private|fileprivate|internal|package|open|final|static|",
            r"class|override|mutating|nonmutating|lazy|weak|unowned|dynamic|required|optional|",
            r"convenience|indirect|nonisolated|distributed|prefix|postfix)(\([^)]*\))?[ \t]+)*",
        ),
        name_pattern: r"([^[:space:][:punct:]]|_)+|[-+*%<>=!&|^~?\/]+",
        patterns: &[
            (Kind::Function, r"func[ \t]+`?NAME"),
            (Kind::Constant, r"let[ \t]+`?NAME"),
            (Kind::Variable, r"var[ \t]+`?NAME"),
            (Kind::Class, r"class[ \t]+NAME"),
            (Kind::Struct, r"struct[ \t]+NAME"),
            (Kind::Enum, r"enum[ \t]+NAME"),
            (Kind::Protocol, r"protocol[ \t]+NAME"),
            (Kind::Actor, r"actor[ \t]+NAME"),
            (Kind::Extension, r"extension[ \t]+([A-Za-z0-9_]+\.)*NAME"),
            (Kind::Typealias, r"(typealias|associatedtype)[ \t]+NAME"),
            // The cases of a switch have a colon outside their brackets.
            (Kind::Enumerator, r"case[ \t]+`?NAME`?(\([^)]*\))?[ \t]*(=.*|,[^:]+|\/\/.*)?$"),
        ],
        ..STAND_IN
    },
    OwnParser {
        name: "Terraform",
        name_pattern: r#"[^[:space:]"{=]+"#,
        patterns: &[
            (Kind::Resource, r#"resource[ \t]+[^ \t=]+[ \t]+"?NAME"#),
            (Kind::Data, r#"data[ \t]+[^ \t=]+[ \t]+"?NAME"#),
            (Kind::Variable, r#"variable[ \t]+"?NAME"#),
            (Kind::Output, r#"output[ \t]+"?NAME"#),
            (Kind::Module, r#"module[ \t]+"?NAME"#),
            (Kind::Provider, r#"provider[ \t]+"?NAME"#),
        ],
        ..STAND_IN
    },
    OwnParser {
        name: "Haskell",
        opening: "^",
        name_pattern: r"[A-Za-z_][A-Za-z0-9_']*",
        patterns: &[
            (Kind::Class, r"class[ \t]+(.*=>[ \t]*)?NAME"),
            // A signature, an equation, or the head of one whose guards follow.
            (Kind::Function, r"NAME([ \t]*(::|,|=|$)|[ \t]+[][A-Za-z0-9_({!~'])"),
        ],
        ..SUPPLEMENT
    },
    OwnParser {
        name: "Clojure",
        opening: r"^[ \t]*\(",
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
    OwnParser {
        name: "Pascal",
        ignores_case: true,
        opening: r"^[ \t]*(type[ \t]+)?",
        patterns: &[
            (Kind::Class, r"NAME[ \t]*=[ \t]*(class|object)([ \t(]|$)"),
            (Kind::Interface, r"NAME[ \t]*=[ \t]*interface([ \t(]|$)"),
            (Kind::Record, r"NAME[ \t]*=[ \t]*(packed[ \t]+)?record([ \t]|$)"),
            (Kind::Module, r"unit[ \t]+NAME[ \t]*;"),
        ],
        ..SUPPLEMENT
    },
    OwnParser {
        name: "Basic",
        ignores_case: true,
        opening: concat!(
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
    OwnParser {
        name: "PowerShell",
        ignores_case: true,
        patterns: &[(Kind::Class, r"class[ \t]+NAME"), (Kind::Enum, r"enum[ \t]+NAME")],
        ..SUPPLEMENT
    },
];
