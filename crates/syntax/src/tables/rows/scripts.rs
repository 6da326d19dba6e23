//! Scripting and query languages. Codes 70 to 89.

use super::{LEXED, claim_if};
use crate::DefinitionSource::Ctags;
use crate::RegionKind;
use crate::language::{Claim, Row};
use crate::tables::heredoc::heredoc;
use crate::tables::literals::{self, BACKSLASH};
use crate::tables::rule::*;
use crate::tables::{Lexicon, operands, sniff};

const IN_PERL_STRING: &[Interpolation] = &[Variable("${"), Variable("$"), Variable("@")];
const IN_POWERSHELL_STRING: &[Interpolation] =
    &[Expression("$(", b')'), Variable("${"), Variable("$")];

const fn quote_like(letter: &'static str) -> Rule {
    special(letter, operands::quote_like).with(IN_PERL_STRING)
}

const fn remark(word: &'static str) -> Rule {
    line(word).at(Placement::FirstOrAfter(b":"))
}

const SQL_RULES: &[Rule] = &[
    line("--"),
    SLASH_STAR,
    special("'", literals::oracle_string).prefixed(&["q", "nq"]),
    SINGLE.multiline().prefixed(&["e"]),
    SINGLE.multiline().doubled().prefixed(&["n", "x", "b"]),
    SINGLE.multiline().doubled(),
    special("\"", literals::quoted_name),
    special("`", literals::quoted_name),
];

macro_rules! sql_keywords {
    () => {
        "add all alter and as asc begin between by case check column commit constraint create \
        cross declare default delete desc distinct drop else end exists false foreign from full \
        function grant group having if in index inner insert intersect into is join left like \
        limit not null on or order outer primary procedure references replace return returns right \
        rollback select set table then trigger true union unique update using values view when \
        where with"
    };
}

const SQL: Row = Row { ignores_case: true, definitions: Ctags("SQL"), ..LEXED };

pub(crate) const ROWS: &[Row] = &[
    Row {
        code: 70,
        name: "perl",
        aliases: &["pl", "cperl"],
        extensions: &["plx", "perl", "pm", "ph"],
        claims: &[Claim {
            extensions: &["pl"],
            recognise: |text| claim_if(70, sniff::is_perl(text)),
        }],
        interpreters: &["perl"],
        lexicon: &Lexicon::new(
            &[
                special("$", literals::escaped),
                code("*\"").at(Placement::FirstOrAfter(b"=")),
                HASH,
                paragraph("=pod", "=cut"),
                paragraph("=head", "=cut"),
                paragraph("=over", "=cut"),
                paragraph("=item", "=cut"),
                paragraph("=back", "=cut"),
                paragraph("=begin", "=cut"),
                paragraph("=for", "=cut"),
                paragraph("=encoding", "=cut"),
                paragraph("__END__", ""),
                paragraph("__DATA__", ""),
                DOUBLE.multiline().with(IN_PERL_STRING),
                SINGLE.multiline(),
                BACKTICK.multiline().with(IN_PERL_STRING),
                special("/", operands::regex).with(IN_PERL_STRING),
                special("<<", heredoc).with(IN_PERL_STRING),
                quote_like("q"),
                quote_like("m"),
                quote_like("s"),
                quote_like("tr"),
                quote_like("y"),
            ],
            "and cmp do else elsif eq for foreach ge goto gt if le local lt my ne no not or our \
            redo require return sub undef unless until use while xor",
        ),
        definitions: Ctags("Perl"),
        ..LEXED
    },
    Row {
        code: 71,
        name: "lua",
        extensions: &["lua"],
        interpreters: &["lua", "luajit"],
        lexicon: &Lexicon::new(
            &[
                special("--[", literals::long_bracket).of_kind(RegionKind::Comment),
                line("--"),
                line("#!").at(Placement::LineStart),
                special("[", literals::long_bracket),
                DOUBLE,
                SINGLE,
            ],
            "and break do else elseif end false for function goto if in local nil not or repeat \
            return then true until while",
        ),
        definitions: Ctags("Lua"),
        ..LEXED
    },
    Row {
        code: 72,
        name: "r",
        extensions: &["rdata", "rda", "rds"],
        claims: &[Claim { extensions: &["r"], recognise: |text| claim_if(72, sniff::is_r(text)) }],
        interpreters: &["Rscript"],
        lexicon: &Lexicon::new(
            &[
                HASH,
                quoted("\"(", ")\"").prefixed(&["r"]).raw().multiline(),
                DOUBLE.multiline(),
                SINGLE.multiline(),
                special("`", literals::quoted_name),
            ],
            "FALSE Inf NA NULL NaN TRUE break else for function if in next repeat while",
        ),
        joiners: b".",
        definitions: Ctags("R"),
        ..LEXED
    },
    Row {
        code: 73,
        name: "tcl",
        extensions: &["tcl", "tm", "tk", "wish", "exp", "tclx", "itcl", "itk"],
        interpreters: &["tclsh", "wish", "expect"],
        lexicon: &Lexicon::new(
            &[
                BACKSLASH,
                HASH.at(Placement::FirstOrAfter(b";")),
                // Braces quote too, so a lone quote must not reach past its line.
                DOUBLE.at(Placement::AfterSpaceOr(b"[{(")).with(&[
                    Expression("[", b']'),
                    Variable("${"),
                    Variable("$"),
                ]),
            ],
            "break catch continue else elseif expr for foreach global if namespace proc return set \
            switch then unset uplevel upvar variable while",
        ),
        definitions: Ctags("Tcl"),
        ..LEXED
    },
    Row {
        code: 74,
        name: "powershell",
        aliases: &["pwsh", "ps1"],
        extensions: &["ps1", "psm1", "psd1"],
        interpreters: &["pwsh"],
        lexicon: &Lexicon::new(
            &[
                special("`", literals::escaped),
                block("<#", "#>"),
                HASH.at(Placement::AfterSpaceOr(b";(){}")),
                quoted("@\"", "\"@").multiline().escaped_by(b'`').with(IN_POWERSHELL_STRING),
                quoted("@'", "'@").multiline().raw(),
                DOUBLE.multiline().escaped_by(b'`').with(IN_POWERSHELL_STRING),
                SINGLE.multiline().doubled(),
            ],
            "begin break catch class continue do else elseif end enum exit false finally for \
            foreach function if in null param return switch throw trap true try until while",
        ),
        joiners: b"-",
        ignores_case: true,
        definitions: Ctags("PowerShell"),
        ..LEXED
    },
    Row {
        code: 75,
        name: "vb",
        aliases: &["visualbasic", "vbscript", "basic"],
        extensions: &["vb", "bas", "vbs"],
        claims: &[Claim {
            extensions: &["cls", "ctl", "frm"],
            recognise: |text| claim_if(75, sniff::is_visual_basic(text)),
        }],
        lexicon: &Lexicon::new(
            &[line("'"), remark("REM "), remark("Rem "), remark("rem "), DOUBLE.doubled()],
            "and andalso as boolean byref byte byval call case catch class const dim do double \
            each else elseif end enum exit false finally for friend function get goto if implements \
            imports in inherits integer interface is let long loop me mod module namespace new next \
            not nothing on option optional or orelse overrides private property protected public \
            readonly redim return select set shared single static step string structure sub then \
            throw to true try until wend while with xor",
        ),
        ignores_case: true,
        definitions: Ctags("Basic"),
        ..LEXED
    },
    Row {
        code: 76,
        name: "awk",
        opengrok_type: Some("sh"),
        extensions: &["awk"],
        interpreters: &["awk", "gawk", "mawk", "nawk"],
        lexicon: &Lexicon::new(
            &[HASH, DOUBLE, special("/", operands::regex)],
            "BEGIN END break continue delete do else exit for function getline if in next print \
            printf return while",
        ),
        definitions: Ctags("Awk"),
        ..LEXED
    },
    // A script whose `#!` line names an unknown interpreter.
    Row {
        code: 77,
        name: "script",
        opengrok_type: Some("sh"),
        lexicon: &Lexicon::new(&[HASH.at(Placement::AfterSpaceOr(b""))], ""),
        ..LEXED
    },
    Row {
        code: 78,
        name: "sql",
        extensions: &["sql"],
        lexicon: &Lexicon::new(SQL_RULES, sql_keywords!()),
        ..SQL
    },
    Row {
        code: 79,
        name: "plsql",
        aliases: &["pl/sql"],
        extensions: &["pls", "plb", "pld", "pks", "pkb", "pck"],
        claims: &[Claim {
            extensions: &["pkg", "prc", "fnc", "trg", "tps", "tpb", "vw"],
            recognise: |text| claim_if(79, sniff::is_sql(text)),
        }],
        lexicon: &Lexicon::new(
            SQL_RULES,
            concat!(
                sql_keywords!(),
                " body constant cursor elsif exception exit fetch for loop of out package pragma \
                raise while"
            ),
        ),
        ..SQL
    },
];
