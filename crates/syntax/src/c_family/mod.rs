//! C, C++, CUDA, HIP, OpenCL, Objective-C and Objective-C++, read without a preprocessor.
//!
//! The lexer finds regions and macros, and turns all other code into tokens whose brackets
//! always balance. The parser walks those once and recognises declarations by their shape.

mod keywords;
mod lexer;
mod parser;
mod rows;
pub(crate) mod sniff;
mod token;

pub(crate) use rows::ROWS;
pub use token::{Tag, Token};

use crate::{Analysis, Language, MacroRules};

/// A set of the family's extensions to C.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Dialect(u8);

impl Dialect {
    const NONE: Dialect = Dialect(0);
    /// In every dialect.
    const COMMON: Dialect = Dialect(1);
    const CPP: Dialect = Dialect(2);
    const GPU: Dialect = Dialect(4);
    const OPENCL: Dialect = Dialect(8);
    const OBJC: Dialect = Dialect(16);
    /// In C and its extensions, but not in C++.
    const NOT_CPP: Dialect = Dialect(32);

    fn of(language: Language) -> Dialect {
        let extensions = match language {
            Language::CPP => Dialect::CPP.0,
            Language::CUDA | Language::HIP => Dialect::CPP.0 | Dialect::GPU.0,
            Language::OBJCPP => Dialect::CPP.0 | Dialect::OBJC.0,
            Language::OBJC => Dialect::NOT_CPP.0 | Dialect::OBJC.0,
            Language::OPENCL => Dialect::NOT_CPP.0 | Dialect::OPENCL.0,
            _ => Dialect::NOT_CPP.0,
        };
        Dialect(Dialect::COMMON.0 | extensions)
    }

    fn has(self, extension: Dialect) -> bool {
        self.0 & extension.0 != 0
    }
}

pub(crate) fn analyse(language: Language, text: &[u8], rules: &MacroRules) -> Analysis {
    let dialect = Dialect::of(language);
    let (tokens, mut analysis) = lexer::lex(text, dialect);
    parser::parse(text, &tokens, dialect, rules, &mut analysis);
    if !analysis.definitions.is_sorted_by_key(|definition| definition.span.start) {
        // The macros and the rest are nearly two sorted runs, which the stable sort merges.
        analysis.definitions.sort_by_key(|definition| definition.span.start);
    }
    analysis
}

/// Whether `language` is of the family.
pub fn includes(language: Language) -> bool {
    ROWS.iter().any(|row| row.code == language.code())
}

/// Whether `language` is C++ or an extension of it.
pub fn is_cpp(language: Language) -> bool {
    Dialect::of(language).has(Dialect::CPP)
}

/// The tokens that the parser reads: all code outside directives, with brackets that balance.
pub fn tokens(language: Language, text: &[u8]) -> Vec<Token> {
    let (tokens, ..) = lexer::lex(text, Dialect::of(language));
    tokens
}

pub(crate) fn is_keyword(language: Language, word: &[u8]) -> bool {
    keywords::find(word).is_some_and(|keyword| Dialect::of(language).has(keyword.reserved_in))
}
