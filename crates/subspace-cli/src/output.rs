//! The results folder. Files are written aside and moved in only when all of them are complete.

use std::{
    collections::BTreeSet,
    fs,
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use matrix_io::{
    Format, Frames, GreyImage, MatRef, Raster, Real, Sparse, write_image, write_labels,
    write_matrix, write_sparse, write_vector,
};
use rayon::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;

const REPORT: &str = "report.json";
/// Marks a report as ours, so that the files it lists may be replaced.
const PROGRAM: &str = "subspace";
pub(crate) const MODEL: &str = "model.subspace";

pub(crate) struct Output {
    folder: PathBuf,
    format: Format,
    overwrite: bool,
    staging: Option<TempDir>,
    /// The staged files, relative to the folder.
    files: Vec<String>,
    /// The real paths of the inputs, which no result may replace.
    inputs: Vec<PathBuf>,
}

impl Output {
    /// Refuses a folder that holds the report of an earlier run, unless it may be overwritten.
    pub(crate) fn new(folder: &Path, format: Format, overwrite: bool) -> Result<Self> {
        let output = Self {
            folder: folder.into(),
            format,
            overwrite,
            staging: None,
            files: Vec::new(),
            inputs: Vec::new(),
        };
        output.check_free(REPORT)?;
        Ok(output)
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
        let nearest = self.folder.ancestors().find(|path| path.exists()).unwrap_or(Path::new("."));
        tempfile::tempfile_in(nearest)
            .with_context(|| format!("cannot write to {}", self.folder.display()))?;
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

    pub(crate) fn array<T: Real>(&mut self, name: &str, matrix: MatRef<'_, T>) -> Result<()> {
        Ok(write_matrix(self.stage(self.array_file(name))?, name, matrix, self.format)?)
    }

    pub(crate) fn vector<T: Real>(&mut self, name: &str, values: &[T]) -> Result<()> {
        Ok(write_vector(self.stage(self.array_file(name))?, name, values, self.format)?)
    }

    pub(crate) fn labels(&mut self, labels: &[usize], shape: (usize, usize)) -> Result<()> {
        let path = self.stage(self.array_file("labels"))?;
        let signed = Vec::from_iter(labels.iter().map(|&label| label as i64));
        Ok(write_labels(path, "labels", &signed, shape, self.format)?)
    }

    /// An array that a model holds in `f64`, in the precision `T`.
    pub(crate) fn rounded<T: Real>(&mut self, name: &str, matrix: MatRef<'_, f64>) -> Result<()> {
        let rounded =
            low_rank::Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| T::of(matrix[(i, j)]));
        self.array(name, rounded.as_ref())
    }

    pub(crate) fn figures<T: Real>(&mut self, name: &str, values: &[f64]) -> Result<()> {
        self.vector(name, &Vec::from_iter(values.iter().map(|&value| T::of(value))))
    }

    pub(crate) fn sound<T: Real>(
        &mut self,
        file: String,
        sound: MatRef<'_, T>,
        rate: u32,
    ) -> Result<()> {
        Ok(matrix_io::write_sound(self.stage(file)?, sound, rate)?)
    }

    /// The files of a sparse matrix: SciPy's, and one in the format asked for if that is another.
    pub(crate) fn sparse_files(&self, name: &str) -> Vec<(String, Format)> {
        let other = (self.format != Format::Npy).then(|| (self.array_file(name), self.format));
        [(format!("{name}.npz"), Format::Npy)].into_iter().chain(other).collect()
    }

    pub(crate) fn sparse<T: Real>(&mut self, name: &str, matrix: &Sparse<T>) -> Result<()> {
        for (file, format) in self.sparse_files(name) {
            write_sparse(self.stage(file)?, name, matrix, format)?;
        }
        Ok(())
    }

    pub(crate) fn image<T: Real>(&mut self, name: &str, image: &Raster<T>) -> Result<()> {
        Ok(write_image(self.stage(self.array_file(name))?, name, image, self.format)?)
    }

    pub(crate) fn picture(&mut self, file: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        Ok(fs::write(self.stage(file.into())?, bytes)?)
    }

    pub(crate) fn model(
        &mut self,
        save: impl FnOnce(PathBuf) -> low_rank::Result<()>,
    ) -> Result<()> {
        Ok(save(self.stage(MODEL.into())?)?)
    }

    /// One picture for each row of `matrix`, with `shade` of each value as its grey level.
    pub(crate) fn frames<T: Real>(
        &mut self,
        folder: &str,
        frames: &Frames,
        matrix: MatRef<'_, T>,
        shade: impl Fn(f64) -> f64 + Sync,
    ) -> Result<()> {
        let Frames { height, width, white, ref names } = *frames;
        let paths: Result<Vec<_>> =
            names.iter().map(|name| self.stage(format!("{folder}/{name}.png"))).collect();
        paths?.par_iter().enumerate().try_for_each(|(row, path)| {
            let grey = |i: usize, j: usize| shade(matrix[(row, i * width + j)].widen()) / white;
            Ok(fs::write(path, GreyImage::from_fn(height, width, grey).to_png()?)?)
        })
    }

    /// Where to write the file `name` for now.
    fn stage(&mut self, name: String) -> Result<PathBuf> {
        let staging = match &self.staging {
            Some(staging) => staging,
            None => {
                fs::create_dir_all(&self.folder)?;
                self.staging.insert(TempDir::with_prefix_in(".unfinished-", &self.folder)?)
            }
        };
        let path = staging.path().join(&name);
        make_parent(&path)?;
        self.files.push(name);
        Ok(path)
    }

    /// Moves the files in, the report last, and removes what is left of the run that they replace.
    /// Returns the names at the top of the folder.
    pub(crate) fn commit(&mut self, report: &mut Value) -> Result<Vec<String>> {
        let earlier = self.earlier_files();
        report["program"] = json!(PROGRAM);
        report["files"] = json!(self.files);
        fs::write(self.stage(REPORT.into())?, format!("{report:#}\n"))?;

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
