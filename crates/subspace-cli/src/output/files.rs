//! The arrays, pictures and models of a run.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use matrix_io::{
    BlockWriter, Format, Frames, MatRef, Names, Raster, Real, Sparse, write_image, write_labels,
    write_matrix, write_sparse, write_vector,
};
use rayon::prelude::*;

use super::{MODEL, Output, names};

impl Output {
    /// While the input streams, an array with a row for each sample grows by each call.
    pub(crate) fn array<T: Real>(&mut self, name: &str, matrix: MatRef<'_, T>) -> Result<()> {
        match self.writer(name, matrix.shape())? {
            Some((writer, names)) => Ok(writer.write_matrix(matrix, &names)?),
            None => {
                Ok(write_matrix(self.stage(self.array_file(name))?, name, matrix, self.format)?)
            }
        }
    }

    pub(crate) fn vector<T: Real>(&mut self, name: &str, values: &[T]) -> Result<()> {
        match self.writer(name, (values.len(), 1))? {
            Some((writer, names)) => Ok(writer.write_vector(values, &names)?),
            None => {
                Ok(write_vector(self.stage(self.array_file(name))?, name, values, self.format)?)
            }
        }
    }

    /// CSV has the names of the `classes`, if they have any.
    pub(crate) fn labels(
        &mut self,
        labels: &[usize],
        shape: (usize, usize),
        classes: &[String],
    ) -> Result<()> {
        let signed = Vec::from_iter(labels.iter().map(|&label| label as i64));
        if shape.1 == 1
            && let Some((writer, names)) = self.writer("labels", shape)?
        {
            return Ok(writer.write_labels(&signed, classes, &names)?);
        }
        Ok(write_labels(
            self.stage(self.array_file("labels"))?,
            "labels",
            &signed,
            shape,
            self.format,
        )?)
    }

    /// The file to add a block of this `shape` to, unless the array is written in one call.
    fn writer(
        &mut self,
        name: &str,
        shape: (usize, usize),
    ) -> Result<Option<(&mut BlockWriter, Names)>> {
        let (grows, is_text) =
            (self.streams && names::is_of_samples(name), self.format == Format::Csv);
        if !grows && !is_text {
            return Ok(None);
        }
        let file = self.array_file(name);
        if !grows {
            self.writers.remove(&file);
        }
        let names = if is_text {
            names::of(name, shape, &self.names, &self.y_names)
        } else {
            Names::default()
        };
        Ok(Some((self.open(file, self.format)?, names)))
    }

    fn open(&mut self, file: String, format: Format) -> Result<&mut BlockWriter> {
        if !self.writers.contains_key(&file) {
            let writer = BlockWriter::create(self.stage(file.clone())?, format)?;
            self.writers.insert(file.clone(), writer);
        }
        self.writers.get_mut(&file).context("the file is not open")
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
            match format {
                Format::Mat => write_sparse(self.stage(file)?, name, matrix, format)?,
                _ => self.open(file, format)?.write_sparse(matrix)?,
            }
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
            Ok(fs::write(path, Raster::from_fn(height, width, grey).to_png()?)?)
        })
    }
}
