//! The catalogue of definition kinds, under Universal Ctags' long names.

/// How far a kind of name is visible, which decides where it is listed and how it ranks.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Visibility {
    Global,
    /// Global, and with a body of statements.
    Routine,
    Member,
    Local,
    Declaration,
}

macro_rules! kinds {
    ($($code:literal $variant:ident $name:literal $visibility:ident,)*) => {
        /// What a definition defines. The codes are stored in the index: add, never renumber.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[repr(u8)]
        pub enum Kind {
            $(#[doc = $name] $variant = $code,)*
        }

        impl Kind {
            /// Every kind.
            pub const ALL: &[Kind] = &[$(Kind::$variant),*];

            /// The name that listings print and `kind:` takes.
            pub fn name(self) -> &'static str {
                match self { $(Kind::$variant => $name,)* }
            }

            /// The kind stored under `code`.
            pub fn from_code(code: u8) -> Option<Kind> {
                match code { $($code => Some(Kind::$variant),)* _ => None }
            }

            fn visibility(self) -> Visibility {
                match self { $(Kind::$variant => Visibility::$visibility,)* }
            }
        }
    };
}

kinds! {
    0 Function "function" Routine,
    1 Macro "macro" Global,
    2 Variable "variable" Global,
    3 Struct "struct" Global,
    4 Union "union" Global,
    5 Enum "enum" Global,
    6 Enumerator "enumerator" Global,
    7 Typedef "typedef" Global,
    8 Class "class" Global,
    9 Namespace "namespace" Member,
    10 Member "member" Member,
    11 Local "local" Local,
    12 Argument "argument" Local,
    13 Label "label" Local,
    14 Prototype "prototype" Declaration,
    15 ExternVar "externvar" Declaration,
    16 Method "method" Routine,
    17 Interface "interface" Global,
    18 Implementation "implementation" Global,
    19 Protocol "protocol" Global,
    20 Category "category" Member,
    21 Property "property" Member,
    22 Field "field" Member,
    23 Concept "concept" Global,
    24 Type "type" Global,
    25 Constant "constant" Global,
    26 Module "module" Member,
    27 Package "package" Member,
    28 Alias "alias" Global,
    29 Trait "trait" Global,
    30 Object "object" Global,
    31 Annotation "annotation" Global,
    32 EnumConstant "enumConstant" Global,
    33 SingletonMethod "singletonMethod" Routine,
    34 Generator "generator" Routine,
    35 Event "event" Member,
    36 Record "record" Global,
    37 Multiclass "multiclass" Global,
    38 Def "def" Global,
    39 Defm "defm" Global,
    40 Defvar "defvar" Global,
    41 Attributes "attributes" Local,
    42 Metadata "metadata" Local,
    43 Block "block" Local,
    44 Register "register" Local,
    45 Operation "operation" Global,
    46 Capture "capture" Local,
    47 Prefix "prefix" Local,
    48 Symbol "symbol" Global,
    49 Section "section" Member,
    50 Target "target" Global,
    51 Option "option" Global,
    52 Project "project" Global,
    53 Config "config" Global,
    54 Node "node" Member,
    55 Message "message" Global,
    56 Service "service" Global,
    57 Rpc "rpc" Global,
    // For what Universal Ctags calls by a name that is not here.
    58 Unknown "unknown" Member,
    // Routines.
    59 Subroutine "subroutine" Routine,
    60 Procedure "procedure" Routine,
    61 Subprogram "subprogram" Routine,
    62 Task "task" Routine,
    63 Entry "entry" Global,
    64 Feature "feature" Routine,
    65 Filter "filter" Routine,
    66 Inline "inline" Routine,
    67 Subst "subst" Routine,
    68 Trigger "trigger" Routine,
    69 Paragraph "paragraph" Global,
    70 Subprogspec "subprogspec" Declaration,
    71 Entryspec "entryspec" Declaration,
    72 SubroutineDeclaration "subroutineDeclaration" Declaration,
    // Units of programs.
    73 Program "program" Global,
    74 Submodule "submodule" Member,
    75 Packspec "packspec" Global,
    76 Taskspec "taskspec" Global,
    77 Protectspec "protectspec" Global,
    78 Protected "protected" Global,
    79 BlockData "blockData" Global,
    80 Division "division" Member,
    81 Extension "extension" Member,
    // Types and their parts.
    82 Subtype "subtype" Global,
    83 Typealias "typealias" Global,
    84 Actor "actor" Global,
    85 Exception "exception" Global,
    86 Constructor "constructor" Global,
    87 Literal "literal" Global,
    88 Component "component" Member,
    89 RecordField "RecordField" Member,
    // Values.
    90 Const "const" Global,
    91 Val "val" Global,
    92 Var "var" Global,
    93 Set "set" Member,
    94 Common "common" Member,
    95 Namelist "namelist" Member,
    96 Data "data" Member,
    97 Fd "fd" Global,
    98 Group "group" Member,
    99 Format "format" Global,
    100 GlobalVar "globalVar" Global,
    101 FunctionVar "functionVar" Local,
    102 List "list" Global,
    103 Vector "vector" Global,
    104 Dataframe "dataframe" Global,
    105 Nameattr "nameattr" Member,
    106 Parameter "parameter" Local,
    107 Formal "formal" Local,
    108 Identifier "identifier" Local,
    109 Heredoc "heredoc" Local,
    // Emacs Lisp.
    110 Custom "custom" Global,
    111 DerivedMode "derivedMode" Global,
    112 MinorMode "minorMode" Global,
    113 Face "face" Global,
    114 Theme "theme" Global,
    115 Varalias "varalias" Global,
    116 Error "error" Global,
    // Databases.
    117 Table "table" Global,
    118 View "view" Global,
    119 Index "index" Global,
    120 Cursor "cursor" Member,
    121 Domain "domain" Global,
    122 Synonym "synonym" Global,
    123 Publication "publication" Global,
    124 Schema "schema" Global,
    125 Database "database" Global,
    // Hardware.
    126 Instance "instance" Member,
    127 Net "net" Member,
    128 Port "port" Member,
    129 Assert "assert" Member,
    130 Checker "checker" Global,
    131 Clocking "clocking" Member,
    132 Modport "modport" Member,
    133 Nettype "nettype" Global,
    134 Constraint "constraint" Member,
    135 Covergroup "covergroup" Global,
    136 Sequence "sequence" Global,
    137 Ifclass "ifclass" Global,
    138 Define "define" Global,
    139 Entity "entity" Global,
    140 Architecture "architecture" Global,
    141 Signal "signal" Member,
    142 Process "process" Member,
    143 Generic "generic" Member,
    // Data and configuration.
    144 Anchor "anchor" Member,
    145 Array "array" Member,
    146 Boolean "boolean" Member,
    147 Number "number" Member,
    148 String "string" Member,
    149 Null "null" Member,
    150 Resource "resource" Global,
    151 Provider "provider" Member,
    152 Output "output" Global,
    153 Command "command" Global,
    // Object systems and playbooks, which parsers within those of Perl, R and YAML know.
    154 Attribute "attribute" Member,
    155 Role "role" Global,
    156 Wrapper "wrapper" Member,
    157 Play "play" Global,
    // RPM packages.
    158 Tag "tag" Member,
    159 Global "global" Global,
    160 Patch "patch" Member,
}

impl Kind {
    /// The kind that `name` names.
    pub fn from_name(name: &str) -> Option<Kind> {
        Kind::ALL.iter().copied().find(|kind| kind.name().eq_ignore_ascii_case(name))
    }

    /// Whether this only declares a name that is defined elsewhere. `defs:` leaves these out.
    pub fn is_declaration(self) -> bool {
        self.visibility() == Visibility::Declaration
    }

    /// Whether the name is visible in one function only.
    pub fn is_local(self) -> bool {
        self.visibility() == Visibility::Local
    }

    /// Whether someone who searches for the name most likely wants this definition.
    pub fn is_prominent(self) -> bool {
        matches!(self.visibility(), Visibility::Global | Visibility::Routine)
    }

    /// Whether listings say `in NAME()` for the lines of such a definition.
    pub fn opens_scope(self) -> bool {
        self.visibility() == Visibility::Routine
    }
}
