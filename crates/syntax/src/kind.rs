//! The catalogue of definition kinds, under Universal Ctags' long names.

/// How far a kind of name is visible, which decides where it is listed and how it ranks.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Global,
    Member,
    Local,
    Declaration,
}

macro_rules! kinds {
    ($($code:literal $variant:ident $name:literal $reach:ident,)*) => {
        /// What a definition defines. The codes are stored in the index: add, never renumber.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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

            fn reach(self) -> Reach {
                match self { $(Kind::$variant => Reach::$reach,)* }
            }
        }
    };
}

kinds! {
    0 Function "function" Global,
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
    16 Method "method" Global,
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
    33 SingletonMethod "singletonMethod" Global,
    34 Generator "generator" Global,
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
}

impl Kind {
    /// The kind that `name` names.
    pub fn from_name(name: &str) -> Option<Kind> {
        Kind::ALL.iter().copied().find(|kind| kind.name().eq_ignore_ascii_case(name))
    }

    /// Whether this only announces a name that is defined elsewhere. `defs:` leaves these out.
    pub fn is_declaration(self) -> bool {
        self.reach() == Reach::Declaration
    }

    /// Whether the name is visible in one function only.
    pub fn is_local(self) -> bool {
        self.reach() == Reach::Local
    }

    /// Whether someone who searches for the name most likely wants this definition.
    pub fn is_prominent(self) -> bool {
        self.reach() == Reach::Global
    }

    /// Whether listings say `in NAME()` for the lines of such a definition.
    pub fn opens_scope(self) -> bool {
        matches!(self, Kind::Function | Kind::Method | Kind::SingletonMethod | Kind::Generator)
    }
}
