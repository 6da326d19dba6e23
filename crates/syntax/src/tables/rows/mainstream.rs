//! The languages whose definitions come from a parser or a grammar. Codes 30 to 49.
//!
//! A word that is reserved only in some places and often names things, as `type` or `get` does, is
//! left out of the keywords, so that its references are found.

use super::{LEXED, claim_if};
use crate::DefinitionSource;
use crate::language::{Claim, Row};
use crate::tables::heredoc::{heredoc, tight_heredoc};
use crate::tables::literals::{self, CHARACTER, DIRECTIVE};
use crate::tables::rule::*;
use crate::tables::sniff;
use crate::tables::{Lexicon, operands, php};

const PARSED: Row = Row { definitions: DefinitionSource::Grammar, ..LEXED };

const OWN_PARSER: Row = Row { definitions: DefinitionSource::Parser, ..LEXED };

const SHEBANG: Rule = line("#!/").at(Placement::LineStart);

const IN_KOTLIN_STRING: &[Interpolation] = &[Expression("${", b'}'), Variable("$")];
const IN_DOUBLE_DOLLAR_STRING: &[Interpolation] = &[Expression("$${", b'}'), Variable("$$")];
const IN_FORMAT_STRING: &[Interpolation] = &[Escaped("{{"), Formatted];
const IN_RUBY_STRING: &[Interpolation] = &[Expression("#{", b'}'), Variable("#@"), Variable("#$")];
const IN_PHP_STRING: &[Interpolation] = &[Expression("{$", b'}'), Variable("${"), Variable("$")];

const PYTHON_PLAIN: &[&str] = &["", "r", "b", "u", "br", "rb", "ur"];
const PYTHON_FORMATTED: &[&str] = &["f", "fr", "rf", "t", "tr", "rt"];

const ECMASCRIPT: &[Rule] = &[
    SLASHES,
    SLASH_STAR,
    SHEBANG,
    special("/", operands::regex),
    DOUBLE,
    // The text of an element may hold an apostrophe.
    SINGLE.prefixed(&["from", "of", "as"]),
    SINGLE.at(Placement::ApartFromName),
    BACKTICK.multiline().with(&[Expression("${", b'}')]),
];

macro_rules! ecmascript_keywords {
    () => {
        "async await break case catch class const continue debugger default delete do else export \
        extends false finally for function if import in instanceof let new null return static \
        super switch this throw true try typeof undefined var void while with yield"
    };
}

const TYPESCRIPT: Row = Row {
    opengrok_type: Some("typescript"),
    lexicon: &Lexicon::new(
        ECMASCRIPT,
        concat!(
            ecmascript_keywords!(),
            " abstract any as bigint boolean declare enum implements infer interface keyof never \
            number private protected public readonly satisfies string unknown"
        ),
    ),
    ..PARSED
};

pub(crate) const ROWS: &[Row] = &[
    Row {
        code: 30,
        name: "rust",
        aliases: &["rs"],
        extensions: &["rs"],
        lexicon: &Lexicon::new(
            &[
                SLASHES,
                NESTED_SLASH_STAR,
                special("\"", literals::raw_string),
                DOUBLE.multiline().prefixed(&["b", "c"]),
                DOUBLE.multiline(),
                CHARACTER,
            ],
            "as async await break const continue crate dyn else enum extern false fn for if impl \
            in let loop match mod move mut pub ref return self Self static struct super trait true \
            type unsafe use where while",
        ),
        ..OWN_PARSER
    },
    Row {
        code: 31,
        name: "go",
        aliases: &["golang"],
        opengrok_type: Some("golang"),
        extensions: &["go"],
        lexicon: &Lexicon::new(
            &[SLASHES, SLASH_STAR, DOUBLE, SINGLE, BACKTICK.raw().multiline()],
            "break case chan const continue default defer else fallthrough false for func go goto \
            if import interface map nil package range return select struct switch true type var",
        ),
        ..OWN_PARSER
    },
    Row {
        code: 32,
        name: "java",
        extensions: &["java", "jav", "aidl"],
        lexicon: &Lexicon::new(
            &[SLASHES, SLASH_STAR, TRIPLE_DOUBLE, DOUBLE, SINGLE],
            "abstract assert boolean break byte case catch char class const continue default do \
            double else enum extends false final finally float for goto if implements import \
            instanceof int interface long native new null package private protected public return \
            short static strictfp super switch synchronized this throw throws transient true try \
            void volatile while",
        ),
        ..OWN_PARSER
    },
    Row {
        code: 33,
        name: "kotlin",
        aliases: &["kt"],
        extensions: &["kt", "kts"],
        interpreters: &["kotlin"],
        lexicon: &Lexicon::new(
            &[
                SLASHES,
                NESTED_SLASH_STAR,
                quoted("$$\"\"\"", "\"\"\"").multiline().raw().with(IN_DOUBLE_DOLLAR_STRING),
                quoted("$$\"", "\"").with(IN_DOUBLE_DOLLAR_STRING),
                TRIPLE_DOUBLE.raw().with(IN_KOTLIN_STRING),
                DOUBLE.with(IN_KOTLIN_STRING),
                SINGLE,
                special("`", literals::quoted_name),
            ],
            "abstract as break catch class companion const continue do else enum false finally \
            for fun if import in interface is lateinit null object override package private \
            protected public return sealed super this throw true try typealias val var vararg \
            when while",
        ),
        ..PARSED
    },
    Row {
        code: 34,
        name: "python",
        aliases: &["py", "python3"],
        extensions: &["py", "pyi", "pyw"],
        file_names: &["SConstruct", "SConscript", "lit.cfg", "lit.local.cfg", "lit.site.cfg"],
        interpreters: &["python", "pypy"],
        lexicon: &Lexicon::new(
            &[
                HASH,
                TRIPLE_DOUBLE.prefixed(PYTHON_PLAIN),
                TRIPLE_DOUBLE.prefixed(PYTHON_FORMATTED).with(IN_FORMAT_STRING),
                TRIPLE_DOUBLE,
                DOUBLE.prefixed(PYTHON_PLAIN),
                DOUBLE.prefixed(PYTHON_FORMATTED).with(IN_FORMAT_STRING),
                DOUBLE,
                TRIPLE_SINGLE.prefixed(PYTHON_PLAIN),
                TRIPLE_SINGLE.prefixed(PYTHON_FORMATTED).with(IN_FORMAT_STRING),
                TRIPLE_SINGLE,
                SINGLE.prefixed(PYTHON_PLAIN),
                SINGLE.prefixed(PYTHON_FORMATTED).with(IN_FORMAT_STRING),
                SINGLE,
            ],
            "False None True and as assert async await break class continue def del elif else \
            except finally for from global if import in is lambda nonlocal not or pass raise \
            return try while with yield",
        ),
        ..OWN_PARSER
    },
    Row {
        code: 35,
        name: "javascript",
        aliases: &["js", "jsx", "node"],
        extensions: &["js", "jsx", "mjs", "cjs"],
        interpreters: &["node", "nodejs"],
        lexicon: &Lexicon::new(ECMASCRIPT, ecmascript_keywords!()),
        ..PARSED
    },
    Row {
        code: 36,
        name: "typescript",
        aliases: &["ts"],
        extensions: &["mts", "cts"],
        claims: &[Claim {
            extensions: &["ts"],
            recognise: |text| claim_if(36, !sniff::is_markup(text)),
        }],
        interpreters: &["ts-node", "deno"],
        ..TYPESCRIPT
    },
    Row { code: 37, name: "tsx", extensions: &["tsx"], ..TYPESCRIPT },
    Row {
        code: 38,
        name: "csharp",
        aliases: &["c#", "cs"],
        extensions: &["cs", "csx"],
        lexicon: &Lexicon::new(
            &[
                SLASHES,
                SLASH_STAR,
                DIRECTIVE,
                quoted("$\"\"\"", "\"\"\"").multiline().raw().with(&[Formatted]),
                quoted("$@\"", "\"").multiline().doubled().with(IN_FORMAT_STRING),
                quoted("@$\"", "\"").multiline().doubled().with(IN_FORMAT_STRING),
                quoted("$\"", "\"").with(IN_FORMAT_STRING),
                quoted("@\"", "\"").multiline().doubled(),
                TRIPLE_DOUBLE.raw(),
                DOUBLE,
                SINGLE,
            ],
            "abstract as async await base bool break byte case catch char checked class const \
            continue decimal default delegate do double else enum event explicit extern false \
            finally fixed float for foreach goto if implicit in int interface internal is lock \
            long namespace new null object operator out override params private protected public \
            readonly ref return sbyte sealed short sizeof stackalloc static string struct switch \
            this throw true try typeof uint ulong unchecked unsafe ushort using var virtual void \
            volatile while",
        ),
        ..PARSED
    },
    Row {
        code: 39,
        name: "ruby",
        aliases: &["rb"],
        extensions: &["rb", "ruby", "rake", "gemspec"],
        file_names: &["rakefile", "Gemfile", "Vagrantfile", "Podfile"],
        interpreters: &["ruby", "jruby"],
        lexicon: &Lexicon::new(
            &[
                HASH,
                paragraph("=begin", "=end"),
                paragraph("__END__", ""),
                special("$", literals::escaped),
                special("?", operands::char_literal).at(Placement::AfterSpaceOr(b"([,")),
                DOUBLE.multiline().with(IN_RUBY_STRING),
                SINGLE.multiline(),
                BACKTICK.with(IN_RUBY_STRING),
                special("/", operands::ruby_regex).with(IN_RUBY_STRING),
                special("%", operands::percent_literal).with(IN_RUBY_STRING),
                special("<<", tight_heredoc).with(IN_RUBY_STRING),
            ],
            "BEGIN END alias and begin break case class def defined do else elsif end ensure false \
            for if in module next nil not or redo rescue retry return self super then true undef \
            unless until when while yield",
        ),
        ..PARSED
    },
    Row {
        code: 40,
        name: "php",
        extensions: &["php", "php3", "php4", "php5", "phps", "phtml"],
        interpreters: &["php"],
        analyse: php::analyse,
        lexicon: &Lexicon::new(
            &[
                code("#["),
                special("#", php::comment),
                special("//", php::comment),
                SLASH_STAR,
                special("?>", php::markup),
                DOUBLE.multiline().with(IN_PHP_STRING),
                SINGLE.multiline(),
                BACKTICK.with(IN_PHP_STRING),
                special("<<<", heredoc).with(IN_PHP_STRING),
            ],
            "FALSE NULL TRUE abstract and as break case catch class clone const continue declare default do echo \
            else elseif endfor endforeach endif endswitch endwhile extends false final finally fn \
            for foreach function global goto if implements include include_once instanceof \
            insteadof interface isset namespace new null or private protected public readonly require \
            require_once return static switch this throw trait true try unset use while xor yield",
        ),
        ..PARSED
    },
];
