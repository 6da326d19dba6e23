//! One parse with libclang, which is loaded at run time.
//!
//! Each parse runs in its own process: the `clang` crate serves one thread, and a parse may crash.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use clang::diagnostic::Severity;
use clang::source::{File, Location};
use clang::{Clang, Entity, EntityKind, EntityVisitResult, Index, TranslationUnit};
use itertools::Itertools;

use super::findings::{Declaration, Origin, Parsed, Position, Use, starts_with_name};

/// The current folder is the tree. The findings go to standard output, as JSON.
#[derive(clap::Args)]
pub struct Options {
    file: String,
    /// Find the declarations outside function bodies, and not the uses.
    #[arg(long)]
    declarations: bool,
    #[arg(long)]
    generated: Vec<PathBuf>,
    #[arg(last = true)]
    flags: Vec<String>,
}

pub fn run(options: &Options) -> Result<()> {
    let clang = Clang::new().map_err(|error| anyhow!("cannot load libclang: {error}"))?;
    let index = Index::new(&clang, false, false);
    let mut flags = ["-w", "-ferror-limit=0"].map(String::from).to_vec();
    flags.extend_from_slice(&options.flags);
    flags.extend(options.generated.iter().map(|folder| format!("-I{}", folder.display())));
    let path = &options.file;
    let mut parser = index.parser(path);
    parser.arguments(&flags).keep_going(true);
    parser.skip_function_bodies(options.declarations);
    parser.detailed_preprocessing_record(!options.declarations);
    let unit = match parser.parse() {
        Ok(unit) => unit,
        Err(error) => return print::<Use>(Err(vec![error.to_string()])),
    };
    let mut reader = Reader {
        tree: std::env::current_dir()?,
        generated: &options.generated,
        main: unit.get_file(path).context("libclang lost the file")?,
        sources: HashMap::new(),
    };
    // A file from anywhere in the tree may lack headers. What it does declare still counts.
    if options.declarations {
        return print(Ok(reader.declarations(&unit)));
    }
    let mut errors = unit.get_diagnostics();
    errors.retain(|error| matches!(error.get_severity(), Severity::Error | Severity::Fatal));
    let errors = errors.iter().map(|error| error.get_text()).collect_vec();
    print(if errors.is_empty() { Ok(reader.uses(&unit)) } else { Err(errors) })
}

fn print<T: serde::Serialize>(findings: Parsed<T>) -> Result<()> {
    Ok(serde_json::to_writer(std::io::stdout().lock(), &findings)?)
}

/// A file that the parse read.
struct Source {
    path: String,
    origin: Origin,
    text: Vec<u8>,
}

struct Reader<'a> {
    tree: PathBuf,
    generated: &'a [PathBuf],
    main: File<'a>,
    sources: HashMap<File<'a>, Source>,
}

impl<'a> Reader<'a> {
    fn declarations(&mut self, unit: &'a TranslationUnit<'a>) -> Vec<Declaration> {
        let mut declarations = Vec::new();
        for entity in self.entities(unit).into_iter().filter(Entity::is_declaration) {
            let usr = usr(entity);
            if usr.is_empty() {
                continue;
            }
            let places = self.places(entity).into_iter();
            declarations.extend(places.map(|(place, _)| Declaration { place, usr: usr.clone() }));
        }
        declarations
    }

    fn uses(&mut self, unit: &'a TranslationUnit<'a>) -> Vec<Use> {
        let mut meanings = BTreeMap::<u32, Vec<(Location<'a>, Entity<'a>)>>::new();
        let mut declared = HashSet::new();
        for entity in self.entities(unit) {
            if entity.is_declaration() {
                declared.extend(self.token(entity, entity).map(|token| token.offset));
            } else if let Some(symbol) = referenced(entity)
                && let Some(token) = self.token(entity, symbol)
            {
                meanings.entry(token.offset).or_default().push((token, symbol));
            }
        }
        let mut uses = Vec::new();
        for (_, meanings) in meanings.iter().filter(|(offset, _)| !declared.contains(offset)) {
            let (token, symbol) = meanings[0];
            // A macro may use its argument twice, and mean two things by it.
            let origin = |symbol: Entity<'a>| symbol.get_canonical_entity().get_location();
            if meanings.iter().all(|(_, other)| origin(*other) == origin(symbol)) {
                uses.extend(self.describe(token, symbol));
            }
        }
        // A symbol counts as defined if any use with its USR led to a definition.
        let defined = uses.iter().filter(|used| used.is_defined).map(|used| used.usr.clone());
        let defined: HashSet<String> = defined.collect();
        uses.iter_mut().for_each(|used| used.is_defined = defined.contains(&used.usr));
        uses
    }

    /// The cursors of the main file, with all that they hold.
    fn entities(&self, unit: &'a TranslationUnit<'a>) -> Vec<Entity<'a>> {
        let root = unit.get_entity();
        let mut entities = Vec::new();
        for top in root.get_children() {
            let file = top.get_location().and_then(|at| at.get_expansion_location().file);
            if file == Some(self.main) {
                entities.push(top);
                top.visit_children(|entity, _| {
                    entities.push(entity);
                    EntityVisitResult::Recurse
                });
            }
        }
        entities
    }

    /// Where `entity` has the name of `symbol`, if that is in the main file and in no `#define`.
    fn token(&mut self, entity: Entity<'a>, symbol: Entity<'a>) -> Option<Location<'a>> {
        let location = entity.get_location()?;
        let token = location.get_file_location();
        if token.file != Some(self.main) || token != location.get_spelling_location() {
            return None;
        }
        let text = self.source(self.main).text.get(token.offset as usize..)?;
        starts_with_name(text, &symbol.get_name()?).then_some(token)
    }

    /// `None` if the token declares the symbol, as that of a lambda's capture may.
    fn describe(&mut self, token: Location<'a>, symbol: Entity<'a>) -> Option<Use> {
        let (here, _) = self.place(token)?;
        let declarations = template_chain(symbol).flat_map(|entity| {
            [entity.get_canonical_entity(), entity].into_iter().chain(entity.get_definition())
        });
        let places = declarations.flat_map(|declaration| self.places(declaration));
        let (places, origins): (Vec<_>, Vec<_>) = places.unique().unzip();
        let has_definition = template_chain(symbol).any(|entity| entity.get_definition().is_some());
        // A system macro may expand to a name that the tree declares, so go by the declaration.
        let origin = match origins.first() {
            None | Some(Origin::System) => Origin::System,
            _ if origins.contains(&Origin::Tree) => Origin::Tree,
            _ => Origin::Generated,
        };
        (!places.contains(&here)).then(|| Use {
            position: here,
            name: symbol.get_name().unwrap_or_default(),
            is_local: is_local(symbol),
            is_defined: has_definition && !is_local(symbol),
            kind: format!("{:?}", symbol.get_kind()),
            origin,
            usr: usr(symbol),
            places,
        })
    }

    /// Where a declaration's name is. One from a macro's body is also where the macro is used.
    fn places(&mut self, declaration: Entity<'a>) -> Vec<(Position, Origin)> {
        let Some(location) = declaration.get_location() else { return Vec::new() };
        let mut both = vec![location.get_file_location(), location.get_spelling_location()];
        both.dedup();
        both.into_iter().filter_map(|location| self.place(location)).collect()
    }

    fn place(&mut self, location: Location<'a>) -> Option<(Position, Origin)> {
        let source = self.source(location.file?);
        let end = location.offset as usize;
        let before = source.text.get((end + 1).checked_sub(location.column as usize)?..end)?;
        let column =
            String::from_utf8_lossy(before).trim_start_matches('\u{feff}').chars().count() + 1;
        let position = Position { path: source.path.clone(), line: location.line as usize, column };
        Some((position, source.origin))
    }

    fn source(&mut self, file: File<'a>) -> &Source {
        self.sources.entry(file).or_insert_with(|| {
            let path = file.get_path().canonicalize().unwrap_or_else(|_| file.get_path());
            let text = std::fs::read(&path).unwrap_or_default();
            let is_generated = self.generated.iter().any(|folder| path.starts_with(folder));
            let (origin, shown): (_, &Path) = match path.strip_prefix(&self.tree) {
                _ if is_generated => (Origin::Generated, &path),
                Ok(within) => (Origin::Tree, within),
                Err(_) => (Origin::System, &path),
            };
            Source { path: shown.to_string_lossy().into_owned(), origin, text }
        })
    }
}

/// The symbol that a cursor names. A dependent name has none, or only a set of candidates.
fn referenced(entity: Entity<'_>) -> Option<Entity<'_>> {
    use EntityKind::*;
    let is_name = matches!(
        entity.get_kind(),
        DeclRefExpr
            | MemberRefExpr
            | TypeRef
            | TemplateRef
            | NamespaceRef
            | MemberRef
            | VariableRef
            | LabelRef
            | MacroExpansion
    );
    is_name.then(|| entity.get_reference())?.filter(|symbol| symbol.get_kind() != OverloadedDeclRef)
}

/// A symbol, then the template that it was instantiated from, and so on.
fn template_chain(symbol: Entity<'_>) -> impl Iterator<Item = Entity<'_>> {
    std::iter::successors(Some(symbol), |entity| {
        entity.get_template().filter(|next| next != entity)
    })
}

fn usr(symbol: Entity<'_>) -> String {
    let usr = template_chain(symbol).last().and_then(|entity| entity.get_usr());
    usr.map(|usr| usr.0).unwrap_or_default()
}

fn is_local(symbol: Entity<'_>) -> bool {
    use EntityKind::*;
    match symbol.get_kind() {
        ParmDecl => true,
        // libclang does not expose structured bindings.
        VarDecl | UnexposedDecl => matches!(
            symbol.get_semantic_parent().map(|parent| parent.get_kind()),
            Some(
                FunctionDecl
                    | FunctionTemplate
                    | Method
                    | Constructor
                    | Destructor
                    | ConversionFunction
            )
        ),
        _ => false,
    }
}
