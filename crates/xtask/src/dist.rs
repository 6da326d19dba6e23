//! `cargo xtask dist`: a tarball, and on Linux a Debian package, in `target/dist`.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use fs_err as fs;

use crate::workspace::{Common, srcdex_binary, target_folder};

/// What the program prints, and where in the package it goes. `Cargo.toml` names these for cargo-deb.
const GENERATED: [(&[&str], &str); 4] = [
    (&["manual"], "share/man/man1/srcdex.1"),
    (&["completions", "bash"], "share/bash-completion/completions/srcdex"),
    (&["completions", "zsh"], "share/zsh/site-functions/_srcdex"),
    (&["completions", "fish"], "share/fish/vendor_completions.d/srcdex.fish"),
];
const DOCUMENTS: [&str; 5] = ["README.md", "CHANGELOG.md", "LICENSE-MIT", "LICENSE-APACHE", "docs"];

#[derive(clap::Args)]
pub struct Options {
    /// Make only the tarball, which needs no cargo-deb
    #[arg(long)]
    no_deb: bool,
}

pub fn run(options: &Options, common: &Common) -> Result<()> {
    let makes_deb = OS == "linux" && !options.no_deb;
    if makes_deb {
        output_of(Command::new("cargo").args(["deb", "--version"]))
            .context("run `cargo install --locked cargo-deb`, or pass --no-deb")?;
    }
    let checkout = &Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let srcdex = srcdex_binary(common)?;
    let dist = target_folder()?.join("dist");
    if dist.exists() {
        fs::remove_dir_all(&dist)?;
    }
    let staged = dist.join("staged");
    stage(checkout, &srcdex, &staged)?;
    if makes_deb {
        let mut deb = Command::new("cargo");
        deb.args(["deb", "--no-build", "--no-strip", "--package", "srcdex", "--output"]).arg(&dist);
        print!("{}", String::from_utf8_lossy(&output_of(deb.current_dir(checkout))?));
    }

    let name = format!("srcdex-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
    let tarball = format!("{name}.tar.gz");
    fs::rename(&staged, dist.join(&name))?;
    let mut tar = Command::new("tar");
    // Otherwise root would unpack the files with the builder's user id.
    tar.args(if OS == "linux" { &["--owner=0", "--group=0"][..] } else { &["--uid=0", "--gid=0"] });
    output_of(tar.args(["-czf", &tarball, &name]).current_dir(&dist))?;
    fs::remove_dir_all(dist.join(name))?;
    println!("{}", dist.join(tarball).display());
    Ok(())
}

/// Lays the files out as below `/usr/local`.
fn stage(checkout: &Path, srcdex: &Path, prefix: &Path) -> Result<()> {
    let program = prefix.join(format!("bin/srcdex{EXE_SUFFIX}"));
    copy(srcdex, &program)?;
    if OS == "linux" {
        output_of(Command::new("strip").arg("--strip-debug").arg(&program))?;
        copy(
            &checkout.join("deploy/srcdex.service"),
            &prefix.join("lib/systemd/system/srcdex.service"),
        )?;
    }
    let second_name = prefix.join(format!("bin/srcdex-grep{EXE_SUFFIX}"));
    #[cfg(unix)]
    std::os::unix::fs::symlink("srcdex", second_name)?;
    #[cfg(windows)]
    fs::hard_link(&program, second_name)?;
    for (arguments, path) in GENERATED {
        let path = prefix.join(path);
        fs::create_dir_all(path.parent().unwrap_or(prefix))?;
        fs::write(path, output_of(Command::new(&program).args(arguments))?)?;
    }
    DOCUMENTS.iter().try_for_each(|name| {
        copy(&checkout.join(name), &prefix.join("share/doc/srcdex").join(name))
    })
}

/// Copies a file or a folder.
fn copy(from: &Path, to: &Path) -> Result<()> {
    if from.is_dir() {
        return fs::read_dir(from)?.try_for_each(|entry| {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(&name))
        });
    }
    to.parent().map(fs::create_dir_all).transpose()?;
    Ok(fs::copy(from, to).map(drop)?)
}

fn output_of(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(output.stdout)
}
