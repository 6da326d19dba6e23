//! The family's keywords, in a hash table that is built at compile time.

use super::Dialect;
use super::token::Tag;

#[derive(Clone, Copy)]
pub(super) struct Keyword {
    text: &'static str,
    pub tag: Tag,
    /// The dialects in which the word is reserved, and so is not a reference.
    pub reserved_in: Dialect,
    /// The dialects in which the parser sees `tag` instead of [`Tag::Word`].
    pub tagged_in: Dialect,
}

type Group = (Dialect, Tag, &'static [&'static str]);

const COMMON: Dialect = Dialect::COMMON;
const CPP: Dialect = Dialect::CPP;

#[rustfmt::skip]
const RESERVED: &[Group] = &[
    (COMMON, Tag::Type, &[
        "void", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "_Bool",
        "_Complex", "_Imaginary", "__int128", "__signed__", "auto", "__auto_type",
    ]),
    (COMMON, Tag::TypeOf, &[
        "typeof", "__typeof", "__typeof__", "typeof_unqual", "_Atomic", "_BitInt",
    ]),
    (COMMON, Tag::Qualifier, &[
        "const", "volatile", "__const", "__const__", "__volatile", "__volatile__", "__restrict",
        "__restrict__", "__extension__", "_Nullable", "_Nonnull", "_Null_unspecified",
    ]),
    (COMMON, Tag::Storage, &[
        "static", "inline", "register", "__inline", "__inline__", "_Noreturn", "_Thread_local",
        "__thread",
    ]),
    (COMMON, Tag::Attribute, &[
        "__attribute__", "__attribute", "__declspec", "_Alignas", "_Pragma", "asm", "__asm",
        "__asm__",
    ]),
    (COMMON, Tag::Other, &["sizeof", "_Alignof", "__alignof__", "_Generic", "_Static_assert"]),
    (COMMON, Tag::Typedef, &["typedef"]),
    (COMMON, Tag::Extern, &["extern"]),
    (COMMON, Tag::Struct, &["struct"]),
    (COMMON, Tag::Union, &["union"]),
    (COMMON, Tag::Enum, &["enum"]),
    (COMMON, Tag::Condition, &["if", "while", "switch"]),
    (COMMON, Tag::For, &["for"]),
    (COMMON, Tag::Prefix, &["else", "do"]),
    (COMMON, Tag::Case, &["case"]),
    (COMMON, Tag::Default, &["default"]),
    (COMMON, Tag::Jump, &["return", "goto", "break", "continue"]),
    (Dialect::NOT_CPP, Tag::Qualifier, &["restrict"]),

    (CPP, Tag::Type, &["bool", "wchar_t", "char8_t", "char16_t", "char32_t"]),
    (CPP, Tag::TypeOf, &["decltype"]),
    (CPP, Tag::Qualifier, &["typename"]),
    (CPP, Tag::Storage, &[
        "constexpr", "consteval", "constinit", "mutable", "thread_local", "virtual", "export",
    ]),
    (CPP, Tag::Attribute, &["alignas", "explicit", "noexcept", "throw"]),
    (CPP, Tag::Literal, &["true", "false", "nullptr"]),
    (CPP, Tag::Other, &[
        "new", "delete", "this", "alignof", "typeid", "static_assert", "static_cast", "const_cast",
        "dynamic_cast", "reinterpret_cast", "co_await", "not", "not_eq", "xor", "xor_eq", "compl",
        "bitand", "bitor", "and_eq", "or_eq",
    ]),
    (CPP, Tag::AmpAmp, &["and"]),
    (CPP, Tag::OrOr, &["or"]),
    (CPP, Tag::Friend, &["friend"]),
    (CPP, Tag::Class, &["class"]),
    (CPP, Tag::Namespace, &["namespace"]),
    (CPP, Tag::Using, &["using"]),
    (CPP, Tag::Template, &["template"]),
    (CPP, Tag::Concept, &["concept"]),
    (CPP, Tag::Requires, &["requires"]),
    (CPP, Tag::Operator, &["operator"]),
    (CPP, Tag::Access, &["public", "protected", "private"]),
    (CPP, Tag::Catch, &["catch"]),
    (CPP, Tag::Prefix, &["try"]),
    (CPP, Tag::Jump, &["co_return", "co_yield"]),

    (Dialect::GPU, Tag::Qualifier, &[
        "__global__", "__device__", "__host__", "__shared__", "__constant__", "__managed__",
        "__forceinline__", "__noinline__",
    ]),
    (Dialect::GPU, Tag::Attribute, &["__launch_bounds__"]),
    (Dialect::OPENCL, Tag::Qualifier, &[
        "kernel", "__kernel", "global", "__global", "local", "__local", "constant", "__constant",
        "__private", "__generic", "read_only", "__read_only", "write_only", "__write_only",
        "read_write", "__read_write",
    ]),
    (Dialect::OBJC, Tag::Qualifier, &[
        "__block", "__weak", "__strong", "__unsafe_unretained", "__autoreleasing", "__kindof",
    ]),
];

/// Well-known attribute macros, which the parser would otherwise take for the declared name.
#[rustfmt::skip]
const ANNOTATIONS: &[Group] = &[
    (COMMON, Tag::Qualifier, &["__packed", "__maybe_unused", "__always_unused"]),
    (Dialect::NOT_CPP, Tag::Qualifier, &[
        "__read_mostly", "__ro_after_init", "__initdata", "__initconst", "__randomize_layout",
        "__cacheline_aligned", "__cacheline_aligned_in_smp", "____cacheline_aligned",
        "____cacheline_aligned_in_smp", "____cacheline_internodealigned_in_smp",
    ]),
    (Dialect::NOT_CPP, Tag::Attribute, &["__aligned", "__section"]),
];

const SLOT_BITS: u32 = 12;
const SLOT_MASK: usize = (1 << SLOT_BITS) - 1;

/// Open-addressed and sparse, so that most names hit an empty slot and need no comparison.
struct Table {
    /// Indices into `keywords`, where 0 is unused.
    slots: [u8; 1 << SLOT_BITS],
    keywords: [Keyword; 256],
    count: usize,
}

static TABLE: Table = {
    let none = Dialect::NONE;
    let unused = Keyword { text: "", tag: Tag::Word, reserved_in: none, tagged_in: none };
    let mut table = Table { slots: [0; _], keywords: [unused; _], count: 0 };
    table.add_groups(RESERVED, true);
    table.add_groups(ANNOTATIONS, false);
    table
};

impl Table {
    const fn add_groups(&mut self, mut groups: &[Group], are_reserved: bool) {
        while let &[(tagged_in, tag, mut words), ref later_groups @ ..] = groups {
            let reserved_in = if are_reserved { tagged_in } else { Dialect::NONE };
            while let &[text, ref later_words @ ..] = words {
                self.insert(Keyword { text, tag, reserved_in, tagged_in });
                words = later_words;
            }
            groups = later_groups;
        }
    }

    const fn insert(&mut self, keyword: Keyword) {
        let mut slot = hash(keyword.text.as_bytes());
        while self.slots[slot] != 0 {
            slot = (slot + 1) & SLOT_MASK;
        }
        self.count += 1;
        self.slots[slot] = self.count as u8;
        self.keywords[self.count] = keyword;
    }
}

#[inline]
const fn hash(word: &[u8]) -> usize {
    let sample = [word[0], word[word.len() / 2], word[word.len() - 1], word.len() as u8];
    (u32::from_le_bytes(sample).wrapping_mul(0x9e37_79b1) >> (32 - SLOT_BITS)) as usize
}

#[inline]
pub(super) fn find(word: &[u8]) -> Option<&'static Keyword> {
    if word.is_empty() {
        return None;
    }
    let mut slot = hash(word);
    while TABLE.slots[slot] != 0 {
        let keyword = &TABLE.keywords[usize::from(TABLE.slots[slot])];
        if keyword.text.as_bytes() == word {
            return Some(keyword);
        }
        slot = (slot + 1) & SLOT_MASK;
    }
    None
}
