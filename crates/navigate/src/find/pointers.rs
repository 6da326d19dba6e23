//! Function pointers in the C family: what is stored in one, and where a function is stored.

use srcdex_api::navigation::UseFilter;
use srcdex_reader::Result;
use srcdex_syntax::{Kind, Span, c_family};

use super::references::{Filter, ReferenceFinder};
use crate::occurrence::Occurrence;
use crate::resolve::{Certainty, Resolver};
use crate::site::Site;
use crate::text::{contains, leading_word, trailing_word};
use crate::{Position, Role, Target};

/// A function that is stored in a pointer.
pub(crate) struct Implementation {
    pub function: Site,
    /// The variable that is initialised with it, or the function that assigns it.
    pub holder: Option<String>,
}

fn ends_value(after: &[u8]) -> bool {
    matches!(after.first(), Some(b',' | b';' | b'}'))
}

/// Whether `site` is a variable or a member, which may hold a function.
pub(crate) fn may_be_pointer(site: &Site) -> bool {
    site.is_c_family() && matches!(site.kind, Kind::Member | Kind::Variable | Kind::ExternVar)
}

/// The pointer that the function at `occurrence` is assigned to, as in `.read = &jug_read,`.
pub(crate) fn pointer_assigned<'a>(
    resolver: &Resolver<'a>,
    occurrence: &Occurrence<'a>,
) -> Option<Position> {
    let source = &occurrence.source;
    let before = occurrence.before();
    let left = before
        .strip_suffix(b"&")
        .unwrap_or(before)
        .trim_ascii_end()
        .strip_suffix(b"=")?
        .trim_ascii_end();
    let name = trailing_word(left);
    (c_family::includes(source.language()) && ends_value(occurrence.after()) && !name.is_empty())
        .then_some(())?;
    let resolved =
        resolver.resolve(&Occurrence::new(source, Span::new(left.len() - name.len(), left.len())));
    let pointer = resolved
        .sites
        .first()
        .filter(|site| resolved.certainty >= Certainty::Ambiguous && may_be_pointer(site))?;
    Some(resolver.cache.symbol(pointer)?.location.position)
}

/// The name that is assigned to the one at `pointer`.
pub(crate) fn assigned_name<'a>(pointer: &Occurrence<'a>) -> Option<Occurrence<'a>> {
    let value = pointer.after().strip_prefix(b"=")?.trim_ascii_start();
    let value = value.strip_prefix(b"&").unwrap_or(value).trim_ascii_start();
    let start = pointer.source.text().len() - value.len();
    let name =
        Occurrence::new(&pointer.source, Span::new(start, start + leading_word(value).len()));
    ends_value(name.after()).then_some(name)
}

/// The functions that are assigned to `pointer`, and whether `limit` left some out.
pub(crate) fn implementations(
    resolver: &Resolver<'_>,
    pointer: &Target,
    limit: usize,
) -> Result<(Vec<Implementation>, bool)> {
    let Resolver { cache, linker, .. } = resolver;
    let mut writes = Vec::new();
    let filter = Filter {
        files: &UseFilter::default(),
        roles: &[Role::Write, Role::Definition],
        limit,
        only_assignments: true,
    };
    let unread_files = ReferenceFinder::new(resolver, pointer, false)?.run(filter, |usage| {
        writes.extend(
            (usage.reference.role != Role::Unresolved).then_some(usage.reference.location.position),
        );
    })?;
    let mut found = Vec::new();
    for position in writes {
        let (source, offset) = cache.offset_of(&position)?;
        let assigned = Occurrence::at(&source, offset).and_then(|pointer| {
            let resolved = resolver.resolve(&assigned_name(&pointer)?);
            let function = resolved.sites.into_iter().find(|site| site.is_function())?;
            linker.definitions_of(&function, source.file).sites.into_iter().next()
        });
        let earlier = source.definitions_in(Span { start: 0, end: offset }).last();
        let table =
            earlier.filter(|table| table.kind == Kind::Variable && contains(table.extent, offset));
        let holder = table.or_else(|| source.function_at(offset));
        let holder =
            holder.map(|holder| String::from_utf8_lossy(holder.name(source.text())).into_owned());
        found.extend(assigned.map(|function| Implementation { function, holder }));
        resolver.evict();
    }
    Ok((found, unread_files > 0))
}
