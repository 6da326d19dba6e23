//! From a file's bytes to its text and structure, through whichever analyser its language has.

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::OnceLock;

use srcdex_ctags::{Ctags, Session};
use srcdex_store::segment::BlobKey;
use srcdex_store::{Rules, fingerprint};
use srcdex_syntax::{
    Analysis, Decoded, Decoding, DefinitionSource, Language, Shortfall, decode_file, filecheck,
};
use srcdex_unpack::Content;

use super::key;
use crate::rules::ProjectRules;
use crate::{Project, Result, file_traits};

/// A syntax tree takes some tens of times the size of its text.
const MAX_PARSED_BYTES: usize = 4 << 20;
/// A page with more script than this holds a generated bundle, which takes seconds to parse.
const MAX_SCRIPT_BYTES: usize = 1 << 20;

/// The analysers' revisions and the ctags program, which all threads share.
pub struct Tools<'a> {
    ctags_program: Option<&'a Path>,
    /// Found lazily, because the search takes longer than a small update.
    ctags: OnceLock<Option<Ctags>>,
    /// A fingerprint of the analysers' revisions and of the installed ctags.
    revisions: u32,
}

impl<'a> Tools<'a> {
    /// By default, ctags is looked for on `PATH`.
    pub fn new(ctags_program: Option<&'a Path>) -> Tools<'a> {
        let shared = [
            Language::DETECTION_REVISION,
            file_traits::REVISION,
            filecheck::REVISION,
            srcdex_summary::REVISION,
            srcdex_grammars::REVISION,
            srcdex_ctags::REVISION,
            srcdex_unpack::REVISION,
        ];
        let languages: Vec<u32> = Language::all().map(Language::revision).collect();
        let revisions = fingerprint(&(shared, languages, Ctags::stamp(ctags_program)));
        Tools { ctags_program, ctags: OnceLock::new(), revisions }
    }

    /// Changes whenever a file that has not changed might be read differently. Each is then read
    /// again, and those whose key changes are analysed again.
    pub fn fingerprint(&self, rules: &Rules) -> u32 {
        fingerprint(&(self.revisions, rules))
    }

    fn ctags_with(&self, parser: &str) -> Option<&Ctags> {
        let ctags = self.ctags.get_or_init(|| Ctags::find(self.ctags_program).ok());
        ctags.as_ref().filter(|ctags| ctags.has_parser(parser))
    }
}

/// A file as text.
#[allow(missing_docs, reason = "the names say it")]
pub struct Document<'a> {
    pub decoded: Decoded<'a>,
    pub language: Language,
    /// The format that it was unpacked from.
    pub container: Option<Language>,
    /// The path that decides its language. For a compressed file, this is the inner file's.
    path: Cow<'a, [u8]>,
    /// The structure that unpacking gave, if it gave any.
    listing: Option<Analysis>,
    /// Why unpacking stopped early, if it did.
    pub unpacking: Option<Shortfall>,
    pub is_compiled: bool,
}

impl<'a> Document<'a> {
    /// Reads and analyses `bytes` as an update would the file of `project` at `path`.
    pub fn analysed(
        project: Project<'_>,
        path: &'a [u8],
        bytes: &'a [u8],
        limit: usize,
    ) -> Result<Option<(Document<'a>, Analysis)>> {
        let rules = ProjectRules::new(&project.source().rules)?;
        Ok(Document::read(path, bytes, &rules, limit).map(|mut document| {
            let analysis = Analyser::new(&Tools::new(None)).analyse(&mut document, &rules);
            (document, analysis)
        }))
    }

    /// `None` for a binary file of no known format. Unpacking stops at `limit` bytes of text.
    pub fn read(
        path: &'a [u8],
        bytes: &'a [u8],
        rules: &ProjectRules<'_>,
        limit: usize,
    ) -> Option<Document<'a>> {
        let is_source = || {
            let is_lines_of_text = || bytes.contains(&b'\n') && str::from_utf8(bytes).is_ok();
            rules.is_named_as_source(path)
                || path.ends_with(b".txt")
                || bytes.starts_with(b"#!")
                || is_lines_of_text()
        };
        let decoded = decode_file(bytes, rules.encoding, is_source);
        // A very small compressed file may have no NUL, and look like text in some odd encoding.
        let unpacked = match &decoded {
            Some(Decoded { decoding: Decoding::Legacy, .. }) => {
                srcdex_unpack::unpack(path, bytes, limit)
                    .filter(|unpacked| unpacked.shortfall.is_none())
            }
            // A jar may come after a long script.
            Some(Decoded { truncated: true, .. }) if bytes.starts_with(b"#!") => {
                srcdex_unpack::unpack(path, bytes, limit)
            }
            Some(_) => None,
            None => srcdex_unpack::unpack(path, bytes, limit),
        };
        let Some(unpacked) = unpacked else {
            let decoded = decoded?;
            let language = rules.language_of(path, &decoded.text);
            return Some(Document {
                decoded,
                language,
                container: None,
                path: path.into(),
                listing: None,
                unpacking: None,
                is_compiled: false,
            });
        };
        let (language, path, text, listing) = match unpacked.content {
            Content::Inner { path, text } => {
                (rules.language_of(&path, &text), path.into(), text, None)
            }
            Content::Listing { text, analysis } => {
                (unpacked.container, path.into(), text, Some(analysis))
            }
        };
        let original = decoded.map_or(&[][..], |decoded| decoded.original);
        let decoded =
            Decoded { text: text.into(), original, decoding: Decoding::Unpacked, truncated: false };
        Some(Document {
            decoded,
            language,
            container: Some(unpacked.container),
            path,
            listing,
            unpacking: unpacked.shortfall,
            is_compiled: unpacked.is_compiled,
        })
    }
}

/// One thread's parsers.
pub struct Analyser<'a> {
    tools: &'a Tools<'a>,
    parser: srcdex_grammars::Parser,
    ctags: Option<Session>,
}

impl<'a> Analyser<'a> {
    /// Starts no parser until it is needed.
    pub fn new(tools: &'a Tools<'a>) -> Analyser<'a> {
        Analyser { tools, parser: Default::default(), ctags: None }
    }

    /// The key of a file's blob. It covers just what bears on this file's analysis.
    pub fn key(&self, bytes: &[u8], document: &Document<'_>, rules: &ProjectRules<'_>) -> BlobKey {
        let language = document.language;
        let text = &document.decoded.text;
        let time = || key::time_limit(rules.parse_time());
        let mut analyser = format!(
            "{} {} {} {}",
            language.code(),
            language.revision(),
            filecheck::REVISION,
            text.len()
        );
        analyser += &match language.definition_source() {
            DefinitionSource::BuiltIn => {
                rules.macros_for(text).map(|rule| format!(" {}", key::macro_rule(rule))).collect()
            }
            DefinitionSource::Parser => format!(" parsed {}", srcdex_summary::REVISION),
            DefinitionSource::Grammar => format!(" {} {}", srcdex_grammars::REVISION, time()),
            DefinitionSource::Embedded => {
                format!(" {} {} {}", srcdex_summary::REVISION, srcdex_grammars::REVISION, time())
            }
            DefinitionSource::Ctags(parser) => {
                let version = self.tools.ctags_with(parser).map(Ctags::version).map(key::quoted);
                format!(" {} {} {}", srcdex_ctags::REVISION, key::optional(version), time())
            }
        };
        if document.decoded.decoding == Decoding::Legacy {
            // The same bytes give another text in another encoding.
            analyser += &format!(" {}", key::digest(text));
        }
        if document.container.is_some() {
            analyser += &format!(" unpacked {}", srcdex_unpack::REVISION);
        }
        BlobKey::of(bytes, analyser.as_bytes())
    }

    /// A bug in an analyser costs only that file its structure.
    pub fn analyse(&mut self, document: &mut Document<'_>, rules: &ProjectRules<'_>) -> Analysis {
        let analysed = catch_unwind(AssertUnwindSafe(|| self.analyse_or_panic(document, rules)));
        analysed.unwrap_or_else(|_| {
            *self = Analyser::new(self.tools);
            Analysis { shortfall: Some(Shortfall::Crashed), ..Analysis::default() }
        })
    }

    fn analyse_or_panic(
        &mut self,
        document: &mut Document<'_>,
        rules: &ProjectRules<'_>,
    ) -> Analysis {
        if let Some(listing) = document.listing.take() {
            return listing;
        }
        let text = &document.decoded.text[..];
        let mut analysis = self.analyse_text(document.language, text, &document.path, rules);
        filecheck::overlay(text, &mut analysis);
        Analysis { shortfall: document.unpacking.or(analysis.shortfall), ..analysis }
    }

    fn analyse_text(
        &mut self,
        language: Language,
        text: &[u8],
        path: &[u8],
        rules: &ProjectRules<'_>,
    ) -> Analysis {
        let lexed = |shortfall: Option<Shortfall>| {
            let analysis = language.analyse_with(text, &rules.macros);
            Analysis { shortfall: shortfall.or(analysis.shortfall), ..analysis }
        };
        match language.definition_source() {
            DefinitionSource::BuiltIn => lexed(None),
            DefinitionSource::Parser => srcdex_summary::analyse(language, text),
            DefinitionSource::Embedded => match language.embedded(text) {
                Some(code) if is_bundle(code.language, &code.text) => {
                    lexed(Some(Shortfall::TooLarge))
                }
                Some(code) => code
                    .merge(&lexed(None), self.analyse_text(code.language, &code.text, path, rules)),
                None => lexed(None),
            },
            DefinitionSource::Grammar if text.len() > MAX_PARSED_BYTES => {
                lexed(Some(Shortfall::TooLarge))
            }
            DefinitionSource::Grammar => {
                match self.parser.analyse(language.name(), text, rules.parse_time()) {
                    Some(parsed) if self.parser.had_syntax_error() => {
                        Analysis { shortfall: Some(Shortfall::SyntaxError), ..parsed }
                    }
                    Some(parsed) => parsed,
                    None => lexed(Some(Shortfall::TimeLimit)),
                }
            }
            DefinitionSource::Ctags(parser) => match self.tools.ctags_with(parser) {
                None => lexed(Some(Shortfall::NoCtags)),
                Some(ctags) => {
                    let session = self.ctags.get_or_insert_with(|| ctags.session());
                    let mut analysis = lexed(None);
                    let limit = rules.parse_time();
                    let tagged = session.definitions(parser, path, text, limit, &mut analysis);
                    Analysis { shortfall: tagged.err().or(analysis.shortfall), ..analysis }
                }
            },
        }
    }
}

/// `script` has blanks where its page has markup.
fn is_bundle(language: Language, script: &[u8]) -> bool {
    let mut code = script.iter().filter(|byte| !byte.is_ascii_whitespace());
    language.definition_source() == DefinitionSource::Grammar
        && code.nth(MAX_SCRIPT_BYTES).is_some()
}

/// The version of the Universal Ctags that an update would use, or else why it would use none.
pub fn ctags_version(program: Option<&Path>) -> std::result::Result<String, String> {
    Ctags::find(program).map(|ctags| ctags.version().to_owned()).map_err(|error| error.to_string())
}
