//! The results folder. Files are written aside and moved in only when all of them are complete.

mod files;
mod names;

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Component, Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use anyhow::{Context, Result, ensure};
use matrix_io::{BlockWriter, Format, Names};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::plots::Points;

pub(crate) const REPORT: &str = "report.json";
/// Marks a report as ours, so that the files it lists may be replaced.
const PROGRAM: &str = "subspace";
pub(crate) const MODEL: &str = "model.subspace";

pub(crate) const SCORES: &str = "scores.svg";

/// The folder of unfinished files. Ctrl-C waits for it, so it never comes between two moves.
static STAGING: Mutex<Option<PathBuf>> = Mutex::new(None);

fn lock() -> MutexGuard<'static, Option<PathBuf>> {
    STAGING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the unfinished files, and ends the process.
pub(crate) fn abandon(status: u8) -> ! {
    let staging = lock();
    staging.iter().for_each(|folder| drop(fs::remove_dir_all(folder)));
    std::process::exit(status.into())
}

/// Keeps the errors that [`abandon`] causes from being reported.
pub(crate) fn wait_for_interruption() {
    drop(lock());
}

pub(crate) struct Output {
    folder: PathBuf,
    format: Format,
    overwrite: bool,
    streams: bool,
    /// Of the samples at hand, and of their features.
    pub(crate) names: Names,
    pub(crate) y_names: Vec<String>,
    /// For the plot of the scores.
    pub(crate) points: Points,
    writers: BTreeMap<String, BlockWriter>,
    staging: Option<TempDir>,
    /// The staged files, relative to the folder.
    files: Vec<String>,
    /// The real paths of the inputs, which no result may replace.
    inputs: Vec<PathBuf>,
}

impl Output {
    /// Refuses a folder that cannot be written, or holds an earlier report that may not be overwritten.
    pub(crate) fn new(folder: &Path, format: Format, overwrite: bool) -> Result<Self> {
        let output = Self {
            folder: folder.into(),
            format,
            overwrite,
            streams: false,
            names: Names::default(),
            y_names: Vec::new(),
            points: Points::default(),
            writers: BTreeMap::new(),
            staging: None,
            files: Vec::new(),
            inputs: Vec::new(),
        };
        output.check_free(REPORT)?;
        let nearest = folder.ancestors().find(|path| path.exists()).unwrap_or(Path::new("."));
        tempfile::tempfile_in(nearest)
            .with_context(|| format!("cannot write to {}", folder.display()))?;
        Ok(output)
    }

    /// From now on the samples come in blocks.
    pub(crate) fn stream(&mut self) {
        self.streams = true;
    }

    pub(crate) fn streams(&self) -> bool {
        self.streams
    }

    /// Checks, before any work is spent, that these arrays, other files and folders of frames can be
    /// written.
    pub(crate) fn reserve(
        &self,
        arrays: &[&str],
        others: &[&str],
        frame_folders: &[&str],
    ) -> Result<()> {
        let files = arrays.iter().map(|name| self.array_file(name));
        for name in files.chain(others.iter().map(|&name| name.into())).chain(self.earlier_files())
        {
            self.check_free(&name)?;
            ensure!(
                !self.folder.join(&name).is_dir(),
                "{name} in {} is a folder",
                self.folder.display()
            );
        }
        for name in frame_folders {
            self.check_free(name)?;
            ensure!(
                !self.folder.join(name).is_file(),
                "{name} in {} is not a folder",
                self.folder.display()
            );
        }
        Ok(())
    }

    pub(crate) fn protect(&mut self, input: &Path) -> Result<()> {
        self.inputs.push(input.canonicalize()?);
        Ok(())
    }

    fn check_free(&self, name: &str) -> Result<()> {
        let path = self.folder.join(name);
        let holds = |input: &PathBuf| {
            let is_image = |real: &Path| real.parent() == Some(input) && name.contains('/');
            path.canonicalize().is_ok_and(|real| real == *input || is_image(&real))
        };
        ensure!(
            !self.inputs.iter().any(holds),
            "{} is the input; choose another --out",
            path.display()
        );
        ensure!(
            self.overwrite || !path.exists(),
            "{} exists; pass --overwrite to replace it",
            path.display()
        );
        Ok(())
    }

    fn array_file(&self, name: &str) -> String {
        format!("{name}.{}", self.format.extension())
    }

    /// Where to write the file `name` for now.
    fn stage(&mut self, name: String) -> Result<PathBuf> {
        let mut unfinished = lock();
        let staging = match &self.staging {
            Some(staging) => staging,
            None => {
                fs::create_dir_all(&self.folder)?;
                self.staging.insert(TempDir::with_prefix_in(".unfinished-", &self.folder)?)
            }
        };
        let path = unfinished.insert(staging.path().into()).join(&name);
        make_parent(&path)?;
        if name.contains('/') || !self.files.contains(&name) {
            self.files.push(name);
        }
        Ok(path)
    }

    /// Moves the files in, the report last, and removes what is left of the run that they replace.
    /// Returns the names at the top of the folder.
    pub(crate) fn commit(&mut self, report: &mut Value) -> Result<Vec<String>> {
        self.points.to_svg()?.into_iter().try_for_each(|svg| self.picture(SCORES, svg))?;
        std::mem::take(&mut self.writers).into_values().try_for_each(BlockWriter::finish)?;
        let earlier = self.earlier_files();
        report["program"] = json!(PROGRAM);
        report["files"] = json!(self.files);
        fs::write(self.stage(REPORT.into())?, format!("{report:#}\n"))?;

        let _uninterrupted = lock();
        let staging = self.staging.take().context("nothing was staged")?;
        if let Err(error) = self.move_in(staging.path()) {
            return Err(
                error.context(format!("the new results are left in {}", staging.keep().display()))
            );
        }
        let current: BTreeSet<&String> = self.files.iter().collect();
        for name in earlier.iter().filter(|name| !current.contains(name)) {
            // It may well have been removed by hand.
            fs::remove_file(self.folder.join(name)).ok();
        }
        let top = |name: &String| name.split_inclusive('/').take(1).collect();
        let mut names: Vec<String> = self.files.iter().map(top).collect();
        names.dedup();
        Ok(names)
    }

    fn move_in(&self, staging: &Path) -> Result<()> {
        // Another run may have finished meanwhile.
        self.files.iter().try_for_each(|name| self.check_free(name))?;
        self.files.iter().try_for_each(|name| make_parent(&self.folder.join(name)))?;
        // From here the earlier report would describe files that are no longer its own.
        fs::remove_file(self.folder.join(REPORT)).ok();
        for name in &self.files {
            fs::rename(staging.join(name), self.folder.join(name)).with_context(|| name.clone())?;
        }
        Ok(())
    }

    /// The files inside the folder that are to be replaced, as the report there lists them.
    fn earlier_files(&self) -> Vec<String> {
        let report = fs::read(self.folder.join(REPORT)).ok().filter(|_| self.overwrite);
        let report: Value =
            report.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        let inside = |name: &&str| {
            Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
        };
        let listed = report["files"].as_array().filter(|_| report["program"] == PROGRAM);
        listed
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .filter(inside)
            .map(String::from)
            .collect()
    }
}

fn make_parent(path: &Path) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}
