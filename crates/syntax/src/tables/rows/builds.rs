//! Build and system configuration languages, each with its own recogniser. Codes 50 to 69.

use super::{LEXED, claim_if};
use crate::RegionKind;
use crate::language::{Claim, Row};
use crate::tables::definitions::{
    analyse_with, cmake, devicetree, kconfig, linker, make, protobuf, shell, soong, starlark,
};
use crate::tables::heredoc::heredoc;
use crate::tables::literals::{self, BACKSLASH, DIRECTIVE};
use crate::tables::rule::*;
use crate::tables::{Lexicon, sniff};

const FIRST: Placement = Placement::FirstOrAfter(b"");

const IN_SHELL_STRING: &[Interpolation] = &[
    Escaped("$$"),
    Expression("$(", b')'),
    Expression("`", b'`'),
    Variable("${#"),
    Variable("${!"),
    Variable("${"),
    Variable("$"),
];

/// A language that OpenGrok reads as plain text.
const PLAIN: Row = Row { opengrok_type: Some("plain"), ..LEXED };

pub(crate) const ROWS: &[Row] = &[
    Row {
        code: 50,
        name: "make",
        aliases: &["makefile", "mk", "kbuild", "makefile-gmake"],
        opengrok_type: Some("sh"),
        extensions: &["mk", "gmk", "mak", "make", "am"],
        file_names: &["makefile", "Makefile*", "makefile*", "gnumakefile", "Kbuild*", "Build"],
        interpreters: &["make", "gmake"],
        analyse: |language, text, _| analyse_with(language, text, b"-./", make::recognise),
        // Quotes mean nothing to Make, and variables are expanded within them.
        lexicon: &Lexicon::new(
            &[special("#", literals::make_comment)
                .at(Placement::AfterSpaceOr(b"@)"))
                .of_kind(RegionKind::Comment)],
            "define else endef endif export ifdef ifeq ifndef ifneq include override sinclude \
            undefine unexport vpath",
        ),
        joiners: b"-.",
        ..LEXED
    },
    Row {
        code: 51,
        name: "cmake",
        extensions: &["cmake"],
        file_names: &["cmakelists.txt"],
        analyse: |language, text, _| analyse_with(language, text, b"-.+", cmake::recognise),
        lexicon: &Lexicon::new(
            &[
                BACKSLASH,
                special("#[", literals::long_bracket).of_kind(RegionKind::Comment),
                HASH,
                special("[", literals::long_bracket).at(Placement::AfterSpaceOr(b"(")),
                DOUBLE.multiline().with(&[Variable("${"), Variable("$ENV{"), Variable("@")]),
            ],
            "break continue else elseif endforeach endfunction endif endmacro endwhile foreach \
            function if macro return while AND ELSE ELSEIF ENDFOREACH ENDFUNCTION ENDIF ENDMACRO \
            ENDWHILE FOREACH FUNCTION IF MACRO NOT OR WHILE",
        ),
        joiners: b"-",
        ..PLAIN
    },
    Row {
        code: 52,
        name: "kconfig",
        file_names: &["Kconfig*", "Config.in", "Config.in.host", "Config.src"],
        analyse: |language, text, _| analyse_with(language, text, b"-", kconfig::recognise),
        lexicon: &Lexicon::new(
            &[
                HASH,
                special("help", literals::help_text).at(FIRST),
                special("---help---", literals::help_text).at(FIRST),
                DOUBLE.with(&[Variable("$(")]),
                SINGLE,
            ],
            "bool choice comment config def_bool def_tristate default depends endchoice endif \
            endmenu hex if imply int m mainmenu menu menuconfig modules n on option optional prompt \
            range select source string tristate visible y",
        ),
        joiners: b"-",
        ..PLAIN
    },
    Row {
        code: 53,
        name: "devicetree",
        aliases: &["dts"],
        extensions: &["dts", "dtsi", "dtso"],
        analyse: |language, text, _| analyse_with(language, text, b"-,.+@", devicetree::recognise),
        lexicon: &Lexicon::new(&[SLASHES, SLASH_STAR, DIRECTIVE, DOUBLE], ""),
        joiners: b"-,",
        ..PLAIN
    },
    Row {
        code: 54,
        name: "ldscript",
        aliases: &["ld", "lds", "linker-script", "ld-script"],
        extensions: &["lds", "ld", "ldscript", "lds.s", "ld.s"],
        claims: &[Claim {
            extensions: &["x", "script"],
            recognise: |text| claim_if(54, sniff::is_linker_script(text)),
        }],
        analyse: |language, text, _| analyse_with(language, text, b".$", linker::recognise),
        lexicon: &Lexicon::new(
            // A file pattern may hold `/*`.
            &[
                SLASH_STAR.at(Placement::ApartFromName),
                SLASHES.at(Placement::AfterSpaceOr(b";")),
                DIRECTIVE,
                HASH.at(FIRST),
                DOUBLE,
            ],
            "ABSOLUTE ADDR ALIGN ALIGNOF ASSERT AT BYTE DEFINED ENTRY EXCLUDE_FILE EXTERN FILL \
            GROUP HIDDEN INCLUDE INPUT KEEP LENGTH LOADADDR LONG MEMORY NOLOAD ORIGIN OUTPUT \
            OUTPUT_ARCH OUTPUT_FORMAT OVERLAY PHDRS PROVIDE PROVIDE_HIDDEN QUAD SEARCH_DIR \
            SECTIONS SHORT SIZEOF SIZEOF_HEADERS SORT SUBALIGN VERSION",
        ),
        joiners: b".",
        ..PLAIN
    },
    Row {
        code: 55,
        name: "starlark",
        aliases: &["bazel", "bzl"],
        extensions: &["bzl", "bazel", "star", "BUILD"],
        file_names: &["BUILD", "WORKSPACE", "WORKSPACE.bzlmod", "BUCK"],
        analyse: |language, text, _| analyse_with(language, text, b"", starlark::recognise),
        lexicon: &Lexicon::new(
            &[
                HASH,
                TRIPLE_DOUBLE.prefixed(&["", "r", "b", "rb"]),
                DOUBLE.prefixed(&["r", "b", "rb"]),
                DOUBLE,
                TRIPLE_SINGLE.prefixed(&["", "r", "b", "rb"]),
                SINGLE.prefixed(&["r", "b", "rb"]),
                SINGLE,
            ],
            "False None True and break continue def elif else for if in lambda load not or pass \
            return",
        ),
        ..PLAIN
    },
    Row {
        code: 56,
        name: "soong",
        aliases: &["blueprint", "bp"],
        extensions: &["bp"],
        analyse: |language, text, _| analyse_with(language, text, b"", soong::recognise),
        lexicon: &Lexicon::new(
            &[SLASHES, SLASH_STAR, DOUBLE, BACKTICK.raw().multiline()],
            "false true",
        ),
        ..PLAIN
    },
    Row {
        code: 57,
        name: "protobuf",
        aliases: &["proto"],
        extensions: &["proto"],
        analyse: |language, text, _| analyse_with(language, text, b".", protobuf::recognise),
        lexicon: &Lexicon::new(
            &[SLASHES, SLASH_STAR, DOUBLE, SINGLE],
            "bool bytes double enum extend false fixed32 fixed64 float import int32 int64 oneof \
            option optional repeated required reserved returns rpc sfixed32 sfixed64 sint32 sint64 \
            string syntax true uint32 uint64",
        ),
        ..PLAIN
    },
    Row {
        code: 58,
        name: "shell",
        aliases: &["sh", "bash", "zsh", "ksh", "shell-script"],
        opengrok_type: Some("sh"),
        extensions: &["sh", "bash", "ksh", "kshlib", "zsh", "csh", "tcsh", "bats"],
        file_names: &[".bashrc", ".bash_profile", ".profile", ".zshrc", "PKGBUILD"],
        interpreters: &["sh", "bash", "dash", "ash", "ksh", "mksh", "zsh", "csh", "tcsh"],
        analyse: |language, text, _| analyse_with(language, text, b"-.:", shell::recognise),
        lexicon: &Lexicon::new(
            &[
                BACKSLASH,
                HASH.at(Placement::AfterSpaceOr(b";")),
                quoted("$'", "'").multiline(),
                SINGLE.raw().multiline(),
                DOUBLE.multiline().with(IN_SHELL_STRING),
                special("<<", heredoc).with(IN_SHELL_STRING),
            ],
            "break case continue declare do done elif else esac export fi for function if in \
            local readonly return select then typeset until while",
        ),
        joiners: b"-",
        ..LEXED
    },
];
