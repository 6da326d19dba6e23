//! Lisps and functional languages. Codes 90 to 109.

use super::LEXED;
use crate::DefinitionSource::Ctags;
use crate::RegionKind;
use crate::language::Row;
use crate::tables::Lexicon;
use crate::tables::literals::{self, BACKSLASH, CHARACTER, DIRECTIVE};
use crate::tables::rule::*;

const LISP_RULES: &[Rule] = &[BACKSLASH, line(";"), nested("#|", "|#"), DOUBLE.multiline()];

const LISP: Row = Row { opengrok_type: Some("lisp"), joiners: b"-", ..LEXED };

pub(crate) const ROWS: &[Row] = &[
    Row {
        code: 90,
        name: "lisp",
        aliases: &["common-lisp"],
        extensions: &["lisp", "lsp"],
        interpreters: &["sbcl", "clisp"],
        lexicon: &Lexicon::new(
            LISP_RULES,
            "and cond defclass defconstant defgeneric defmacro defmethod defpackage defparameter \
            defstruct defun defvar flet if labels lambda let loop nil or progn quote setf setq t \
            unless when",
        ),
        ignores_case: true,
        definitions: Ctags("Lisp"),
        ..LISP
    },
    Row {
        code: 91,
        name: "elisp",
        aliases: &["emacs-lisp"],
        extensions: &["el"],
        lexicon: &Lexicon::new(
            &[
                BACKSLASH,
                code("?\"").at(Placement::AfterSpaceOr(b"(")),
                code("?;").at(Placement::AfterSpaceOr(b"(")),
                line(";"),
                DOUBLE.multiline(),
            ],
            "and cond defconst defcustom defface defgroup defmacro defsubst defun defvar if \
            interactive lambda let nil or progn quote setq t unless when while",
        ),
        definitions: Ctags("EmacsLisp"),
        ..LISP
    },
    Row {
        code: 92,
        name: "scheme",
        extensions: &["scm"],
        interpreters: &["guile"],
        lexicon: &Lexicon::new(
            LISP_RULES,
            "and begin case cond define do else if lambda let letrec or quote unless when",
        ),
        definitions: Ctags("Scheme"),
        ..LISP
    },
    Row {
        code: 93,
        name: "clojure",
        aliases: &["clj"],
        opengrok_type: Some("clojure"),
        extensions: &["clj", "cljs", "cljx", "cljc"],
        lexicon: &Lexicon::new(
            &[BACKSLASH, line(";"), DOUBLE.multiline()],
            "catch def defmacro defmethod defmulti defn defprotocol defrecord deftype do false \
            finally fn if let loop nil ns quote recur throw true try",
        ),
        definitions: Ctags("Clojure"),
        ..LISP
    },
    Row {
        code: 94,
        name: "erlang",
        extensions: &["erl", "hrl", "escript"],
        interpreters: &["escript"],
        lexicon: &Lexicon::new(
            &[
                special("$\\", literals::escaped),
                special("$", literals::escaped),
                line("%"),
                TRIPLE_DOUBLE.raw(),
                DOUBLE.multiline(),
                special("'", literals::quoted_name),
            ],
            "after and andalso band begin bnot bor bsl bsr bxor case catch div end fun if not of \
            or orelse receive rem try when xor",
        ),
        definitions: Ctags("Erlang"),
        ..LEXED
    },
    Row {
        code: 95,
        name: "haskell",
        aliases: &["hs"],
        extensions: &["hs", "hsc"],
        interpreters: &["runhaskell", "runghc"],
        lexicon: &Lexicon::new(
            &[
                nested("{-", "-}"),
                special("--", literals::dashes).of_kind(RegionKind::Comment),
                DIRECTIVE,
                DOUBLE,
                CHARACTER,
            ],
            "case class data default deriving do else foreign if import in infix infixl infixr \
            instance let module newtype of qualified then type where",
        ),
        definitions: Ctags("Haskell"),
        ..LEXED
    },
    Row {
        code: 96,
        name: "ocaml",
        aliases: &["ml", "tuareg"],
        extensions: &["ml", "mli"],
        interpreters: &["ocaml"],
        lexicon: &Lexicon::new(
            &[
                nested("(*", "*)"),
                special("{", literals::tagged_string),
                DOUBLE.multiline(),
                CHARACTER,
            ],
            "and as assert begin class constraint do done downto else end exception external false \
            for fun function functor if in include inherit initializer lazy let match method module \
            mutable new nonrec object of open or private rec sig struct then to true try type val \
            virtual when while with",
        ),
        definitions: Ctags("OCaml"),
        ..LEXED
    },
];
