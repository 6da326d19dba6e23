//! Lists a Java class: its definitions, much as in source, then what it uses and its strings.

use srcdex_syntax::{Kind, Span};

use crate::class_file::{ClassFile, Constant, Index, Member};
use crate::listing::Listing;

const INTERFACE: u16 = 0x0200;
const SYNTHETIC: u16 = 0x1000;
const ANNOTATION: u16 = 0x2000;
const ENUM: u16 = 0x4000;
const CONSTRUCTOR: &str = "<init>";
const STATIC_INITIALISER: &str = "<clinit>";

pub(crate) fn list(bytes: &[u8], listing: &mut Listing) {
    let class = ClassFile::parse(bytes);
    let name = class.text(class.this_class).unwrap_or_default();
    let mut lister = Lister { class: &class, listing, simple_name: simple_name(&name) };
    let declarations = lister.list_declarations(&name);
    // Even a class that is damaged before its members has constants.
    let constants = lister.list_constants();
    if declarations.is_none() || constants.is_none() || !class.is_complete {
        listing.mark_partial();
    }
}

/// Its methods return `None` on damage, or when the listing is full.
struct Lister<'a> {
    class: &'a ClassFile<'a>,
    listing: &'a mut Listing,
    simple_name: &'a str,
}

impl Lister<'_> {
    fn list_declarations(&mut self, name: &str) -> Option<()> {
        let class = self.class;
        let kind = match class.flags {
            _ if name.is_empty() => return None,
            flags if flags & ANNOTATION != 0 => Kind::Annotation,
            flags if flags & INTERFACE != 0 => Kind::Interface,
            flags if flags & ENUM != 0 => Kind::Enum,
            _ => Kind::Class,
        };
        self.list_heading(name, kind)?;
        let container = self.listing.container(&name.replace(['/', '$'], "."), kind);
        let is_written = |member: &&Member| member.flags & SYNTHETIC == 0;
        for field in class.fields.iter().filter(is_written) {
            self.list_field(field, container)?;
        }
        for method in class.methods.iter().filter(is_written) {
            self.list_method(method, container)?;
        }
        Some(())
    }

    fn list_heading(&mut self, name: &str, kind: Kind) -> Option<()> {
        let qualifier = &name[..name.len() - self.simple_name.len()];
        self.listing.label(kind.name());
        self.class_name(qualifier);
        let span = self.listing.code(self.simple_name);
        self.supertypes("extends", &[self.class.super_class]);
        self.supertypes("implements", &self.class.interfaces);
        let container = qualifier.strip_suffix(['/', '$']).map(|outer| {
            let kind = if qualifier.ends_with('/') { Kind::Package } else { Kind::Class };
            self.listing.container(&outer.replace(['/', '$'], "."), kind)
        });
        self.listing.define(span, kind, None, container);
        self.end_line()
    }

    fn supertypes(&mut self, label: &str, classes: &[Index]) {
        let class = self.class;
        for (position, name) in classes.iter().filter_map(|&index| class.text(index)).enumerate() {
            if self.listing.is_full() {
                break;
            } else if position == 0 {
                self.listing.code(" ");
                self.listing.label(label);
            } else {
                self.listing.code(", ");
            }
            self.class_name(&name);
        }
    }

    fn list_field(&mut self, field: &Member, container: u32) -> Option<()> {
        let name = self.class.text(field.name)?;
        let descriptor = self.class.text(field.descriptor)?;
        self.listing.code("  ");
        self.first_type(&descriptor);
        self.listing.code(" ");
        let span = self.listing.code(&name);
        let kind = if field.flags & ENUM != 0 { Kind::EnumConstant } else { Kind::Field };
        self.listing.define(span, kind, None, Some(container));
        self.end_line()
    }

    fn list_method(&mut self, method: &Member, container: u32) -> Option<()> {
        let name = self.class.text(method.name)?;
        if name == STATIC_INITIALISER {
            return Some(());
        }
        let descriptor = self.class.text(method.descriptor)?;
        let (mut parameters, result) = descriptor.strip_prefix('(')?.split_once(')')?;
        self.listing.code("  ");
        let span = if name == CONSTRUCTOR {
            self.listing.code(self.simple_name)
        } else {
            self.first_type(result);
            self.listing.code(" ");
            self.listing.code(&name)
        };
        let start = self.listing.code("(").start;
        while !parameters.is_empty() {
            parameters = self.first_type(parameters);
            self.listing.code(if parameters.is_empty() { "" } else { ", " });
        }
        let signature = Span { start, end: self.listing.code(")").end };
        self.listing.define(span, Kind::Method, Some(signature), Some(container));
        self.end_line()
    }

    fn list_constants(&mut self) -> Option<()> {
        let class = self.class;
        for (index, constant) in (0..=Index::MAX).zip(&class.constants) {
            match *constant {
                Constant::Class { .. } if index != class.this_class => {
                    self.list_use(index, None)?
                }
                Constant::Member { class, name_and_type } => {
                    self.list_use(class, Some(name_and_type))?;
                }
                _ => {}
            }
        }
        for constant in &class.constants {
            if let Constant::String { text } = *constant {
                let text = class.text(text)?;
                self.listing.code("  ");
                self.listing.string_line(format!("\"{text}\"").as_bytes());
                self.has_room()?;
            }
        }
        Some(())
    }

    fn list_use(&mut self, class: Index, member: Option<Index>) -> Option<()> {
        let class = self.class.text(class)?;
        let member = match member {
            Some(member) => Some(self.class.text(member)?),
            None => None,
        };
        let is_constructor = member.as_deref() == Some(CONSTRUCTOR);
        self.listing.code("  ");
        self.listing.label(if is_constructor { "new" } else { "uses" });
        if class.starts_with('[') {
            self.first_type(&class);
        } else {
            self.class_name(&class);
        }
        if !is_constructor && let Some(member) = member {
            self.listing.code(".");
            self.listing.code(&member);
        }
        self.end_line()
    }

    /// Writes the type that `descriptor` starts with, and returns the rest.
    fn first_type<'d>(&mut self, descriptor: &'d str) -> &'d str {
        let element = descriptor.trim_start_matches('[');
        let mut chars = element.chars();
        let letter = chars.next();
        let mut rest = chars.as_str();
        if letter == Some('L') {
            let (name, after_name) = rest.split_once(';').unwrap_or((rest, ""));
            self.class_name(name);
            rest = after_name;
        } else {
            self.listing.keyword(letter.map_or("", primitive));
        }
        for _ in element.len()..descriptor.len() {
            self.listing.code("[]");
        }
        rest
    }

    fn class_name(&mut self, name: &str) {
        for (position, part) in name.split('/').enumerate() {
            self.listing.code(if position == 0 { "" } else { "." });
            self.listing.code(part);
        }
    }

    fn end_line(&mut self) -> Option<()> {
        self.listing.end_line();
        self.has_room()
    }

    fn has_room(&self) -> Option<()> {
        (!self.listing.is_full()).then_some(())
    }
}

/// `Pin` for `geo/Map$Pin`. A class without a name of its own stays `Map$1`.
fn simple_name(name: &str) -> &str {
    let unqualified = name.rsplit('/').next().unwrap_or(name);
    let innermost = unqualified.rsplit('$').next().unwrap_or(unqualified);
    if innermost.starts_with(|c: char| !c.is_ascii_digit()) { innermost } else { unqualified }
}

fn primitive(letter: char) -> &'static str {
    match letter {
        'B' => "byte",
        'C' => "char",
        'D' => "double",
        'F' => "float",
        'I' => "int",
        'J' => "long",
        'S' => "short",
        'V' => "void",
        'Z' => "boolean",
        _ => "?",
    }
}
