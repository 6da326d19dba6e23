//! Reading content by id, from one long-lived `git cat-file --batch`.

use std::io::{BufRead, Write};

use bstr::ByteSlice;

use super::{Git, id_lines, number};
use crate::process::Process;
use crate::{Error, Object, ObjectId, ObjectReader, Result};

pub(super) fn sizes(git: &Git, ids: &[ObjectId]) -> Result<Vec<Option<u64>>> {
    let sandbox = git.command("cat-file")?.args(&["--batch-check=%(objectsize)", "--buffer"]);
    let mut process = sandbox.start(id_lines("", ids).as_bytes())?;
    let sizes =
        ids.iter().map(|_| Ok(number(&process.expect_field(b'\n')?))).collect::<Result<_>>()?;
    process.finish().map(|()| sizes)
}

pub(super) struct CatFile {
    process: Process,
}

impl CatFile {
    pub fn start(git: &Git) -> Result<CatFile> {
        let mut sandbox = git.command("cat-file")?.args(&["--batch=%(objectsize)"]);
        // Git streams what is larger than this, where it can.
        sandbox.set("core.bigFileThreshold", "32m");
        Ok(CatFile { process: sandbox.start_interactive()? })
    }

    /// The content of whatever git knows as `name`, which is one line.
    pub fn read_named(&mut self, name: impl std::fmt::Display, limit: u64) -> Result<Object> {
        let Some(size) = self.request(name)? else { return Ok(Object::Missing) };
        if size > limit {
            return self.transfer(size, &mut std::io::sink()).map(|()| Object::TooLarge(size));
        }
        let mut content = Vec::with_capacity(size.min(1 << 30) as usize);
        self.transfer(size, &mut content).map(|()| Object::Content(content))
    }

    fn request(&mut self, name: impl std::fmt::Display) -> Result<Option<u64>> {
        let header = self.process.request(name)?;
        if header.ends_with_str(" missing") {
            return Ok(None);
        }
        number(&header).map(Some).ok_or_else(|| self.process.abort())
    }

    fn transfer(&mut self, mut remaining: u64, out: &mut dyn Write) -> Result<()> {
        while remaining > 0 {
            let Ok(ready @ [_, ..]) = self.process.output.fill_buf() else {
                return Err(self.process.abort());
            };
            let length = remaining.min(ready.len() as u64) as usize;
            if let Err(cause) = out.write_all(&ready[..length]) {
                // The rest of this content must not be read as the next response.
                self.process.abort();
                return Err(Error::Output(cause));
            }
            self.process.output.consume(length);
            remaining -= length as u64;
        }
        self.process.expect_field(b'\n').map(drop)
    }
}

impl ObjectReader for CatFile {
    fn read(&mut self, id: ObjectId, limit: u64) -> Result<Object> {
        self.read_named(id, limit)
    }
}

impl CatFile {
    /// False if it is missing.
    pub fn copy(&mut self, id: ObjectId, out: &mut dyn Write) -> Result<bool> {
        let Some(size) = self.request(id)? else { return Ok(false) };
        self.transfer(size, out).map(|()| true)
    }
}
