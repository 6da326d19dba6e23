//! Sites: definitions and declarations that can be passed around without their file's text.

use std::rc::Rc;

use srcdex_syntax::{Container, Definition, Kind, Language, Span, c_family};

use crate::languages;

/// A file's position in one [`FileCache`](crate::cache::FileCache).
pub(crate) type FileNumber = usize;

/// A file, and the offset of a name in it.
pub(crate) type SiteKey = (FileNumber, u32);

pub(crate) type Site = Rc<SiteData>;

#[derive(Clone)]
pub(crate) struct SiteData {
    pub file: FileNumber,
    pub language: Language,
    pub name: Box<[u8]>,
    pub kind: Kind,
    pub span: Span,
    pub extent: Span,
    pub signature: Option<Span>,
    pub container: Option<Container>,
}

impl PartialEq for SiteData {
    fn eq(&self, other: &SiteData) -> bool {
        self.key() == other.key()
    }
}

impl SiteData {
    pub fn new(
        file: FileNumber,
        language: Language,
        name: &[u8],
        &Definition { kind, span, extent, signature, .. }: &Definition,
        container: Option<Container>,
    ) -> Site {
        let name = name.into();
        Rc::new(SiteData { file, language, name, kind, span, extent, signature, container })
    }

    pub fn key(&self) -> SiteKey {
        (self.file, self.span.start)
    }

    /// The parts of its container's name, the outermost first.
    pub fn qualifiers(&self) -> impl DoubleEndedIterator<Item = &str> {
        languages::parts(self.container.as_ref().map_or("", |container| &container.name))
    }

    /// Whether its innermost container is called `name`.
    pub fn is_directly_in(&self, name: &[u8]) -> bool {
        self.qualifiers().next_back().is_some_and(|last| last.as_bytes() == name)
    }

    pub fn container_kind(&self) -> Option<Kind> {
        self.container.as_ref().map(|container| container.kind)
    }

    pub fn is_function(&self) -> bool {
        self.kind.opens_scope() || matches!(self.kind, Kind::Prototype | Kind::Constructor)
    }

    pub fn is_constructor(&self) -> bool {
        let has_special_name = matches!(&*self.name, b"__init__" | b"__new__" | b"constructor");
        self.is_function()
            && self.container.is_some()
            && (has_special_name || self.is_directly_in(&self.name) && self.language.name() != "go")
    }

    pub fn is_c_family(&self) -> bool {
        c_family::includes(self.language)
    }

    pub fn is_cpp(&self) -> bool {
        c_family::is_cpp(self.language)
    }

    /// The part of the construct before its name.
    pub fn lead(&self) -> Span {
        Span { end: self.span.start, ..self.extent }
    }

    /// The part of the construct after its name and any parameters.
    pub fn tail(&self) -> Span {
        let start = self.signature.unwrap_or(self.span).end;
        Span { start, end: self.extent.end.max(start) }
    }
}
