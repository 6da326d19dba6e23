//! Every method of the route behind `--server`, asked about a file that holds `JEWELS`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use srcdex_api::completion::CompletionRequest;
use srcdex_api::files::*;
use srcdex_api::grep::GrepRequest;
use srcdex_api::history::{BlameRequest, DiffRequest, FollowRequest, LogRequest};
use srcdex_api::navigation::*;
use srcdex_api::search::{Form, LinesRequest, QueryText, SearchRequest};
use srcdex_api::status::StatusRequest;
use srcdex_api::{ErrorKind, ProjectPath, Result, RowLimits, Scope, Service, collect};

/// By method, the printed answers for `file`: as it was last indexed, and in each of `revisions`.
pub fn ask_all(
    service: &dyn Service,
    file: &ProjectPath,
    revisions: &[&str],
) -> BTreeMap<&'static str, String> {
    let mut answers = BTreeMap::<_, String>::new();
    for revision in [None].into_iter().chain(revisions.iter().copied().map(Some)) {
        for (method, answer) in ask_in(service, file, revision) {
            *answers.entry(method).or_default() += &answer;
        }
    }
    let declarations = include_str!("../../../crates/api/src/service.rs").split("    fn ").skip(1);
    let mut methods: BTreeSet<_> =
        declarations.map(|text| text.split('(').next().unwrap()).collect();
    methods.remove("with_budget");
    assert_eq!(BTreeSet::from_iter(answers.keys().copied()), methods, "ask each new method");
    answers
}

/// An error is an answer too, unless the server refused the request or failed.
#[track_caller]
fn print(answer: Result<impl Debug>) -> String {
    if let Err(error) = &answer {
        assert!(!matches!(error.kind, ErrorKind::Unavailable | ErrorKind::Internal), "{error}");
    }
    format!("{answer:#?}\n")
}

fn ask_in(
    service: &dyn Service,
    path: &ProjectPath,
    revision: Option<&str>,
) -> Vec<(&'static str, String)> {
    let file = || path.at(revision);
    let top = || ProjectPath::new(&path.project, b"").at(revision);
    let scope = || Scope { revision: revision.map(str::to_owned), ..Scope::default() };
    let file_scope = || Scope { paths: vec![path.clone()], ..scope() };
    let question = |name: &str| Question::new(Target::Name(name.to_owned()), scope(), 100);
    let query = || QueryText::Text("shared OR crown".to_owned());

    let search = |scope| {
        let request = SearchRequest {
            scope,
            facets: true,
            suggest: true,
            explain: true,
            ..SearchRequest::new(query())
        };
        print(collect(|sink| service.search(&request, sink)))
    };
    let grep = |scope| {
        let request = GrepRequest {
            patterns: vec!["crown".into()],
            scope,
            also_wanted: srcdex_api::grep::AlsoWanted {
                ignored: true,
                linked: true,
                compressed: true,
                binary: true,
            },
            explain: true,
            ..Default::default()
        };
        print(collect(|sink| service.grep(&request, sink)))
    };
    let raw = |from_repository| {
        let request = RawRequest { file: file(), from_repository, ..Default::default() };
        print(collect(|sink| service.raw(&request, sink)))
    };
    let folder = |folder, recursive| {
        print(service.folder(&FolderRequest { folder, recursive, stats: true, last_commits: true }))
    };
    let log = |scope| {
        let request =
            LogRequest { scope, files: true, limit: 100, count: true, ..Default::default() };
        print(collect(|sink| service.log(&request, sink)))
    };
    let symbols = |selection| {
        print(service.symbols(&SymbolRequest { selection, scope: scope(), buffers: Vec::new() }))
    };
    let form = Form { full: "cro".into(), ..Form::default() };
    let completion =
        CompletionRequest { scope: scope(), form, field: "full".into(), caret: 3, limit: 10 };
    let lines = LinesRequest { query: query(), file: file(), row_limits: RowLimits::default() };
    let find = FindRequest { scope: scope(), text: "jewels".into(), limit: 10 };
    let neighbour = ProjectPath::new(&path.project, &[&path.path[..], b".h"].concat()).at(revision);
    let links = LinkRequest { from: neighbour, names: vec![LinkName::Include("jewels.cc".into())] };
    let definitions =
        DefinitionRequest { question: question("unlock"), declarations: false, describe: 10 };
    let references =
        ReferenceRequest { question: question("shared_call"), roles: Role::ALL.into() };
    let calls =
        CallRequest { question: question("shared_call"), direction: Direction::Callers, depth: 2 };
    let to = Target::Name("shared_call".into());
    let paths = CallPathRequest { question: question("unlock"), to };
    let trace =
        TraceRequest { text: "unlock+0x1/0x2\n#0 f () at jewels.cc:1".into(), scope: scope() };
    let diff = DiffRequest {
        to: top(),
        context: 3,
        file_bytes: 1 << 20,
        highlight: true,
        ..Default::default()
    };
    let find_in_file = FindInFileRequest { file: file(), text: "crown".into(), limit: 10 };
    let follow = FollowRequest { from: file(), to: Some("HEAD".into()), lines: Some(1..=2) };
    vec![
        ("find_in_file", print(service.find_in_file(&find_in_file))),
        ("follow", print(service.follow(&follow))),
        ("layout", print(service.layout(&scope()))),
        (
            "find_projects",
            print(service.find_projects(&srcdex_api::status::ProjectQuery {
                limit: 9,
                ..Default::default()
            })),
        ),
        ("projects", print(service.projects(&scope()))),
        ("revision_names", print(service.revision_names(&scope()))),
        ("status", print(service.status(&StatusRequest { scope: scope(), contents: true }))),
        ("search", search(scope()) + &search(file_scope())),
        ("lines", print(service.lines(&lines))),
        ("grep", grep(scope()) + &grep(file_scope())),
        ("complete", print(service.complete(&completion))),
        ("find_paths", print(service.find_paths(&find))),
        ("stat", print(service.stat(&file()))),
        (
            "folder",
            folder(Default::default(), false) + &folder(top(), false) + &folder(top(), true),
        ),
        ("read", print(service.read(&ReadRequest { file: file(), window: Window::of(1..100) }))),
        ("raw", raw(false) + &raw(true)),
        ("outline", print(service.outline(&file()))),
        ("definition_sites", print(service.definition_sites(&file()))),
        ("link_targets", print(service.link_targets(&links))),
        ("definitions", print(service.definitions(&definitions))),
        ("references", print(collect(|sink| service.references(&references, sink)))),
        ("calls", print(service.calls(&calls))),
        ("call_paths", print(service.call_paths(&paths))),
        ("trace", print(service.trace(&trace))),
        ("build_steps", print(service.build_steps(&file()))),
        ("hierarchy", print(service.hierarchy(&question("Base")))),
        ("hierarchy", print(service.hierarchy(&question("Crown")))),
        ("symbols", symbols(SymbolSelection::File(path.clone()))),
        ("symbols", symbols(SymbolSelection::Matching { text: "unl".into(), limit: 10 })),
        ("version", print(service.version(&file()))),
        ("refs", print(service.refs(path))),
        ("log", log(scope()) + &log(file_scope())),
        ("commit", print(service.commit(&top()))),
        ("diff", print(collect(|sink| service.diff(&diff, sink)))),
        ("blame", print(service.blame(&BlameRequest { file: file(), lines: None }))),
    ]
}
