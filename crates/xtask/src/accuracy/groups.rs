//! The groups of kinds that the report has rows for.

use srcdex_syntax::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Group {
    Functions,
    /// What ctags takes for a function named `TEST_F`, say. These are its mistakes.
    MacroUses,
    Methods,
    Types,
    Macros,
    Enumerators,
    Members,
    Variables,
    Locals,
    Arguments,
}

impl Group {
    /// The group of a kind's long name, in ctags or in srcdex.
    pub fn of(language: Language, kind: &str) -> Option<Group> {
        Some(match (language.name(), kind) {
            ("python", "member") => Group::Methods,
            // Other names for a method or an import, not for a type.
            ("ruby" | "php", "alias") => return None,
            // To ctags every value is a tag.
            ("json", _) => return None,
            (_, "function" | "func" | "generator") => Group::Functions,
            (_, "method" | "singletonMethod" | "methodSpec" | "getter" | "setter") => {
                Group::Methods
            }
            (_, "class" | "struct" | "union" | "enum" | "interface" | "trait" | "protocol")
            | (_, "record" | "object" | "annotation" | "message")
            | (_, "type" | "typedef" | "alias" | "talias" | "typealias") => Group::Types,
            (_, "macro") => Group::Macros,
            (_, "enumerator" | "enumConstant") => Group::Enumerators,
            (_, "member" | "anonMember" | "field" | "property" | "accessor" | "event") => {
                Group::Members
            }
            (_, "variable" | "var" | "constant" | "const" | "define") => Group::Variables,
            (_, "local") => Group::Locals,
            (_, "argument" | "parameter" | "receiver") => Group::Arguments,
            _ => return None,
        })
    }

    pub fn title(self) -> String {
        match self {
            Group::MacroUses => "macro uses that ctags calls functions".to_owned(),
            _ => format!("{self:?}").to_lowercase(),
        }
    }
}
