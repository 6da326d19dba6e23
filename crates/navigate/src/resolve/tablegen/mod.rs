//! The records that TableGen computes, as sites.

mod evaluations;
mod parents;
mod roots;

use std::rc::Rc;

use bstr::ByteSlice;
use foldhash::HashSet;
use srcdex_syntax::{Kind, Span};
use srcdex_tablegen::{Place, RecordId};

use self::evaluations::Evaluation;
pub(crate) use self::parents::{derived_from, parents_of};
use super::Resolved;
use crate::cache::{Candidate, FileCache};
use crate::memo::Memo;
use crate::nearness::Nearness;
use crate::site::{FileNumber, Site, SiteData};

/// How many roots are evaluated for one name.
const MAX_ROOTS: usize = 4;
const MAX_SHOWN_FIELDS: usize = 80;

pub(crate) fn is_tablegen(site: &Site) -> bool {
    site.language.name() == "tablegen"
}

/// What is known of where a record is.
#[derive(Clone, Copy)]
pub(crate) struct Hints<'h> {
    /// The file that uses it.
    pub from: Option<FileNumber>,
    pub namespace: Option<&'h [u8]>,
    /// Whether its name was written with no prefix that marks it as a record's.
    pub is_plain: bool,
}

type Namespace = Option<Vec<u8>>;

struct Record {
    evaluation: Rc<Evaluation>,
    id: RecordId,
}

/// The records that set a field, with the values, and whether there may be others.
pub(crate) struct Settings {
    pub records: Vec<(Site, String)>,
    pub is_complete: bool,
    pub root: FileNumber,
}

pub(crate) struct TableGen<'a> {
    cache: Rc<FileCache<'a>>,
    nearness: Rc<Nearness<'a>>,
    evaluations: Memo<FileNumber, Option<Rc<Evaluation>>>,
    /// The evaluation that includes a file, for a namespace.
    including: Memo<(FileNumber, Namespace), Option<Rc<Evaluation>>>,
    namespaces: Memo<Vec<u8>, Vec<Candidate<'a>>>,
    parts: Memo<(Vec<u8>, bool), Vec<Candidate<'a>>>,
}

impl<'a> TableGen<'a> {
    pub fn new(cache: Rc<FileCache<'a>>, nearness: Rc<Nearness<'a>>) -> Self {
        let (evaluations, including, namespaces, parts) = Default::default();
        TableGen { cache, nearness, evaluations, including, namespaces, parts }
    }

    pub fn evict(&self) {
        self.evaluations.clear();
        self.including.clear();
    }

    fn evaluation_of(&self, file: FileNumber, namespace: Option<&[u8]>) -> Option<Rc<Evaluation>> {
        self.including.get_or_insert_with((file, namespace.map(Vec::from)), || {
            let evaluate = |root| {
                self.evaluations.get_or_insert_with(root, || {
                    evaluations::evaluate(&self.cache, root).map(Rc::new)
                })
            };
            self.roots_of(file, namespace)
                .filter_map(evaluate)
                .find(|evaluation| evaluation.files.contains(&file))
        })
    }

    /// The outermost `defm` that makes the record `name`, or else its `def`. The other makers are
    /// related to it.
    pub fn record(&self, name: &[u8], hints: Hints<'_>) -> Resolved {
        let Some(record) = self.find(name, hints) else { return Resolved::default() };
        let mut makers = self.makers(&record).into_iter();
        let outermost = makers.next().map(|maker| renamed(&maker, name));
        let resolved = Resolved { related: makers.collect(), ..Resolved::of(outermost) };
        if record.evaluation.records.lock().is_guess(record.id) {
            resolved.guessed()
        } else {
            resolved
        }
    }

    fn find(&self, name: &[u8], hints: Hints<'_>) -> Option<Record> {
        let Hints { from, namespace, .. } = hints;
        let own = from.filter(|&file| self.cache.path(file).ends_with(b".td"));
        let of_namespace =
            namespace.map(|namespace| self.files_of_namespace(namespace, from)).unwrap_or_default();
        let by_parts = std::iter::once_with(|| self.files_of_parts(name, hints)).flatten();
        let by_parts = by_parts
            .filter(|&file| namespace.is_none_or(|namespace| self.is_named_after(file, namespace)));
        let mut seen = HashSet::default();
        let evaluations = own
            .into_iter()
            .chain(of_namespace)
            .chain(by_parts)
            .filter_map(|file| self.evaluation_of(file, namespace));
        evaluations.filter(|evaluation| seen.insert(evaluation.files[0])).take(MAX_ROOTS).find_map(
            |evaluation| {
                let mut records = evaluation.records.lock();
                let id = records.find(name.to_str().ok()?)?;
                let declared = namespace
                    .and_then(|_| records.text_of(id, "Namespace"))
                    .filter(|declared| !declared.is_empty());
                drop(records);
                declared
                    .is_none_or(|declared| Some(declared.as_bytes()) == namespace)
                    .then_some(Record { evaluation, id })
            },
        )
    }

    /// The record that `site` stands for, as it is written or as [`TableGen::record`] gives it.
    fn record_at(&self, site: &Site) -> Option<Record> {
        (is_tablegen(site) && site.kind == Kind::Def).then_some(())?;
        let evaluation = self.evaluation_of(site.file, None)?;
        let id = evaluation.records.lock().find(site.name.to_str().ok()?)?;
        Some(Record { evaluation, id })
    }

    fn site_at(&self, evaluation: &Evaluation, place: &Place) -> Option<Site> {
        let source = self.cache.source(*evaluation.files.get(place.file)?)?;
        let span = Span::new(place.bytes.start, place.bytes.end);
        let listed = source.definitions_in(span).first().map(|definition| source.site(definition));
        Some(listed.unwrap_or_else(|| source.implied(span, Kind::Def, source.line_at(span.start))))
    }

    fn makers(&self, record: &Record) -> Vec<Site> {
        let places = record.evaluation.records.lock().makers(record.id);
        places.iter().filter_map(|place| self.site_at(&record.evaluation, place)).collect()
    }

    /// What makes the record of `site`, and then its classes, each with its distance.
    pub fn ancestry(&self, site: &Site) -> Option<Vec<(Site, usize)>> {
        let record = self.record_at(site)?;
        let mut ancestry = Vec::new();
        for maker in self.makers(&record).into_iter().skip(1) {
            let source = self.cache.source(maker.file)?;
            let multiclass =
                source.enclosing(maker.span.start).find(|outer| outer.kind == Kind::Multiclass);
            for step in
                multiclass.map(|multiclass| source.site(multiclass)).into_iter().chain([maker])
            {
                ancestry.push((step, ancestry.len() + 1));
            }
        }
        let depth = ancestry.len();
        let classes = record.evaluation.records.lock().ancestors(record.id);
        let sites = classes.iter().filter_map(|class| {
            Some((self.site_at(&record.evaluation, &class.place)?, depth + class.distance))
        });
        ancestry.extend(sites);
        Some(ancestry)
    }

    /// The record of `site` with its classes, and the fields that do not have their defaults.
    pub fn printed(&self, site: &Site) -> Option<String> {
        let Record { evaluation, id } = self.record_at(site)?;
        let mut records = evaluation.records.lock();
        let classes: Vec<String> =
            records.ancestors(id).into_iter().map(|class| class.name).collect();
        let fields = records.changed_fields(id);
        let colon = if classes.is_empty() { "" } else { " : " };
        let mut text = format!("def {}{colon}{} {{\n", records.name(id), classes.join(", "));
        text.extend(
            fields
                .iter()
                .take(MAX_SHOWN_FIELDS)
                .map(|(field, value)| format!("  {field} = {value};\n")),
        );
        text += if fields.len() > MAX_SHOWN_FIELDS { "  …\n}" } else { "}" };
        Some(text)
    }

    /// The records that set `field`, among those of the root that includes the file `from`.
    pub fn settings(&self, field: &Site, from: FileNumber, limit: usize) -> Option<Settings> {
        let class = field.qualifiers().next_back()?;
        let evaluation = self.evaluation_of(from, None)?;
        let mut records = evaluation.records.lock();
        let setting = records.setting(class, field.name.to_str().ok()?, limit);
        let found: Vec<_> = setting
            .into_iter()
            .map(|(id, value)| (records.name(id).to_owned(), records.makers(id), value))
            .collect();
        let is_complete = records.is_complete();
        drop(records);
        let sites = found.into_iter().filter_map(|(name, makers, value)| {
            Some((renamed(&self.site_at(&evaluation, makers.first()?)?, name.as_bytes()), value))
        });
        Some(Settings { records: sites.collect(), is_complete, root: evaluation.files[0] })
    }
}

/// The record `name`, at the place of `maker`.
pub(crate) fn renamed(maker: &Site, name: &[u8]) -> Site {
    Rc::new(SiteData { name: name.into(), kind: Kind::Def, container: None, ..(**maker).clone() })
}
