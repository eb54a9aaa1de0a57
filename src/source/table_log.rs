//! Folders that are tables with a log, which may list some of their files as gone.
//!
//! Nothing here finds the live files. It only keeps a wrong count from passing in silence.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::error::{Error, Place, Result, quoted};

#[derive(Clone, Copy, Debug, PartialEq)]
enum TableKind {
    Delta,
    Hudi,
    Iceberg,
}

#[derive(Clone, Debug)]
pub(crate) struct TableLog {
    kind: TableKind,
    /// The folder of the table.
    pub table: PathBuf,
}

impl TableLog {
    /// The log of this folder, if it is a table.
    pub(super) fn of(folder: &Path) -> Option<Self> {
        let has_log = |log: &Self| match log.kind {
            TableKind::Delta | TableKind::Hudi => log.path().exists(),
            TableKind::Iceberg => {
                files_ending_in(&log.path(), ".metadata.json").is_ok_and(|all| !all.is_empty())
            }
        };
        let kinds = [TableKind::Delta, TableKind::Hudi, TableKind::Iceberg].into_iter();
        kinds.map(|kind| Self { kind, table: folder.to_owned() }).find(has_log)
    }

    pub(super) fn path(&self) -> PathBuf {
        self.table.join(self.folder_name())
    }

    fn folder_name(&self) -> &'static str {
        match self.kind {
            TableKind::Delta => "_delta_log",
            TableKind::Hudi => ".hoodie",
            TableKind::Iceberg => "metadata",
        }
    }

    pub fn warning(&self) -> String {
        let (kind, log) = (self.kind, self.folder_name());
        format!(
            "`{log}` shows this to be a table of {kind:?}; any files that are no longer part of it are read too"
        )
    }

    /// Checks that no commit removes one of these files.
    pub(super) fn check<'a>(&self, files: impl Iterator<Item = &'a Path>) -> Result<()> {
        if self.kind != TableKind::Delta || !self.path().is_dir() {
            return Ok(());
        }
        let files: HashSet<_> =
            files.filter_map(|file| file.strip_prefix(&self.table).ok()).collect();
        let failed = |path: &Path, error| Error::read(&path.display().to_string(), error);
        let commits =
            files_ending_in(&self.path(), ".json").map_err(|error| failed(&self.path(), error))?;
        for commit in commits {
            if let Some(removed) =
                first_removed(&commit, &files).map_err(|error| failed(&commit, error))?
            {
                let message = format!(
                    "found that this commit removes {}, which would be read; expected only live files: \
                    name those, as `DeltaTable(…).file_uris()` of the package `deltalake` lists them",
                    quoted(removed.as_bytes())
                );
                return Err(Error::invalid(message).at(Place::whole(&commit.display().to_string())));
            }
        }
        Ok(())
    }
}

fn files_ending_in(folder: &Path, ending: &str) -> io::Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.as_os_str().as_encoded_bytes().ends_with(ending.as_bytes()));
    paths.sort();
    Ok(paths)
}

/// The first of the `files` that a commit removes. Each of its lines is an action in JSON.
fn first_removed(commit: &Path, files: &HashSet<&Path>) -> io::Result<Option<String>> {
    for line in BufReader::new(File::open(commit)?).lines() {
        let line = line?;
        if !line.contains("\"remove\"") {
            continue;
        }
        let action: Value = serde_json::from_str(&line)?;
        let Some(uri) = action["remove"]["path"].as_str() else { continue };
        let path = percent_decode_str(uri).decode_utf8_lossy();
        // An absolute one says where the table once was.
        let is_absolute = uri.starts_with('/') || uri.contains(":/");
        let tails = path.match_indices('/').map(|(at, _)| &path[at + 1..]).filter(|_| is_absolute);
        if let Some(removed) =
            [&*path].into_iter().chain(tails).find(|path| files.contains(Path::new(path)))
        {
            return Ok(Some(removed.to_owned()));
        }
    }
    Ok(None)
}
