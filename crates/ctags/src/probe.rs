//! Finds the ctags program, and checks that it is suitable.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;
use std::{env, io, thread};

use crate::Installation;
use crate::arguments::{NO_OPTION_FILES, Parsers};
use crate::process::{ChildGuard, Process};

const PROGRAM_NAMES: [&str; 4] = ["ctags", "ctags-universal", "universal-ctags", "uctags"];
const NEEDED_FEATURES: [&str; 2] = ["json", "interactive"];
const TIME_LIMIT: Duration = Duration::from_secs(10);
const MAX_OUTPUT_BYTES: u64 = 1 << 20;

/// Why there is no ctags to use. Its text is fit to show to a user.
#[derive(Debug, thiserror::Error)]
pub enum Unavailable {
    /// No program of a usual name is on `PATH`.
    #[error(
        "Universal Ctags is not installed: no ctags, ctags-universal, universal-ctags or uctags is on PATH"
    )]
    NotInstalled,
    /// The program does not start, or does not answer.
    #[error("cannot run {0}: {1}")]
    CannotRun(PathBuf, io::Error),
    /// The program is Universal Ctags' predecessor.
    #[error("{0} is Exuberant Ctags, not Universal Ctags")]
    Exuberant(PathBuf),
    /// The program is another ctags, or none at all.
    #[error("{0} is not Universal Ctags; the ctags of BSD, macOS or Emacs will not do")]
    NotUniversal(PathBuf),
    /// The program was built without this feature.
    #[error("{0} was built without the `{1}` feature, which needs the Jansson library")]
    MissingFeature(PathBuf, &'static str),
    /// The program fails with the options that it is given.
    #[error("{0} (Universal Ctags {1}) does not work with the options that srcdex needs")]
    Incompatible(PathBuf, String),
}

pub(crate) fn find(program: Option<&Path>) -> Result<Installation, Unavailable> {
    let Some(program) = program else {
        let mut first_error = None;
        for program in candidates(None) {
            match check(program) {
                Ok(installation) => return Ok(installation),
                Err(unavailable) => first_error = first_error.or(Some(unavailable)),
            }
        }
        return Err(first_error.unwrap_or(Unavailable::NotInstalled));
    };
    let absolute = if program.parent() == Some(Path::new("")) {
        let missing = || io::Error::new(io::ErrorKind::NotFound, "it is not on PATH");
        on_path(program).into_iter().next().ok_or_else(missing)
    } else {
        std::path::absolute(program)
    };
    check(absolute.map_err(|error| Unavailable::CannotRun(program.into(), error))?)
}

/// The files that [`find`] would try.
pub(crate) fn candidates(program: Option<&Path>) -> Vec<PathBuf> {
    match program {
        None => PROGRAM_NAMES.iter().flat_map(|name| on_path(Path::new(name))).collect(),
        Some(program) if program.parent() == Some(Path::new("")) => on_path(program),
        Some(program) => vec![program.to_owned()],
    }
}

/// Relative folders are left out: they could be in the tree that is indexed.
fn on_path(name: &Path) -> Vec<PathBuf> {
    let mut file_name = name.as_os_str().to_owned();
    if name.extension().is_none() {
        file_name.push(env::consts::EXE_SUFFIX);
    }
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .map(|folder| folder.join(&file_name))
        .filter(|program| program.is_absolute() && program.is_file())
        .collect()
}

fn check(program: PathBuf) -> Result<Installation, Unavailable> {
    let run = |arguments: &[&str]| {
        output(&program, arguments).map_err(|error| Unavailable::CannotRun(program.clone(), error))
    };
    let [quiet, no_options] = NO_OPTION_FILES;
    // Exuberant Ctags has no `--quiet`.
    let banner = run(&[no_options, "--version"])?;
    let Some(version) = banner.strip_prefix("Universal Ctags ") else {
        let is_exuberant = banner.starts_with("Exuberant Ctags");
        let unavailable =
            if is_exuberant { Unavailable::Exuberant } else { Unavailable::NotUniversal };
        return Err(unavailable(program));
    };
    let version = version.split([',', '\n']).next().unwrap_or_default().trim().to_owned();

    let features = run(&[quiet, no_options, "--list-features"])?;
    let is_missing =
        |needed: &&str| !features.lines().any(|line| line.split(' ').next() == Some(needed));
    if let Some(feature) = NEEDED_FEATURES.into_iter().find(is_missing) {
        return Err(Unavailable::MissingFeature(program, feature));
    }

    let languages = run(&[quiet, no_options, "--list-languages"])?;
    // A parser that is disabled has a note after its name.
    let enabled: Vec<_> =
        languages.lines().filter(|line| !line.is_empty() && !line.contains(' ')).collect();
    let installation = Installation { program, version, parsers: Parsers::new(&enabled) };
    match Process::start(&installation).map(|mut trial| trial.is_ready(TIME_LIMIT)) {
        Ok(true) => Ok(installation),
        Ok(false) => Err(Unavailable::Incompatible(installation.program, installation.version)),
        Err(error) => Err(Unavailable::CannotRun(installation.program, error)),
    }
}

/// What the program prints, whether or not it succeeds.
fn output(program: &Path, arguments: &[&str]) -> io::Result<String> {
    let (_guard, stdout) = ChildGuard::start(program, arguments, Stdio::null())?;
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().name("ctags probe".into()).spawn(move || {
        let mut output = Vec::new();
        sender.send(stdout.take(MAX_OUTPUT_BYTES).read_to_end(&mut output).map(|_| output))
    })?;
    let output = receiver
        .recv_timeout(TIME_LIMIT)
        .map_err(|_| io::Error::new(io::ErrorKind::TimedOut, "it does not answer"))??;
    Ok(String::from_utf8_lossy(&output).into_owned())
}
