//! Samples with their true classes.

use std::path::Path;

use anyhow::Result;
use cluster::{Clustering, Mat, MatRef, scores};
use matrix_io::{Reader, Table, read_labels};

use crate::{data::locate, workspace};

#[derive(Clone)]
pub(crate) struct Labelled {
    pub(crate) samples: Mat<f64>,
    /// From 0.
    pub(crate) labels: Vec<usize>,
}

impl Labelled {
    fn read(path: &Path, samples: &str, labels: &str) -> Result<Self> {
        let samples = Reader::new().variable(samples).read::<f64>(path)?.matrix().to_owned();
        Ok(Self { samples, labels: labels_in(path, labels)? })
    }

    pub(crate) fn digits() -> Result<Self> {
        Self::read(&workspace::root().join("xtask/samples/digits.npz"), "images", "labels")
    }

    pub(crate) fn iris() -> Result<Self> {
        Self::read(&workspace::root().join("xtask/samples/iris.npz"), "measurements", "labels")
    }

    pub(crate) fn orl() -> Result<Self> {
        Self::read(&locate("orl-faces")?.join("ORL_32x32.mat"), "fea", "gnd")
    }

    pub(crate) fn coil() -> Result<Self> {
        Self::read(&locate("coil-20")?.join("COIL20.mat"), "fea", "gnd")
    }

    /// The 7,291 training digits, and then the 2,007 test digits.
    pub(crate) fn usps() -> Result<Self> {
        let table = Reader::new().read::<f64>(locate("usps")?.join("zip.npy.npz"))?;
        let labels = table.matrix().col(0).iter().map(|&digit| digit as usize).collect();
        Ok(Self { samples: table.matrix().subcols(1, 256).to_owned(), labels })
    }

    pub(crate) fn classes(&self) -> usize {
        self.labels.iter().max().map_or(0, |highest| highest + 1)
    }

    /// The samples of some `classes`, which are numbered anew.
    pub(crate) fn only(&self, classes: &[usize]) -> Self {
        let place = |(row, label)| Some((row, classes.iter().position(|class| class == label)?));
        let (rows, labels): (Vec<_>, _) = self.labels.iter().enumerate().filter_map(place).unzip();
        Self { samples: rows_of(self.samples.as_ref(), &rows), labels }
    }

    /// The percentage of wrong labels, after the best matching.
    pub(crate) fn error(&self, found: &Clustering) -> Result<f64> {
        Ok(100.0 * scores::error(&self.labels, found.labels())?)
    }
}

pub(crate) fn rows_of(matrix: MatRef<'_, f64>, rows: &[usize]) -> Mat<f64> {
    Mat::from_fn(rows.len(), matrix.ncols(), |i, j| matrix[(rows[i], j)])
}

pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, n), x| (sum + x, n + 1.0));
    sum / count
}

/// The labels in the array `name`, from 0.
pub(crate) fn labels_in(path: &Path, name: &str) -> Result<Vec<usize>> {
    let labels = read_labels(&Reader::new().variable(name), path)?.values;
    let first = labels.iter().copied().min().unwrap_or(0);
    Ok(labels.iter().map(|label| (label - first) as usize).collect())
}

/// A table of numbers, perhaps under a `header`.
pub(crate) fn table(path: &Path, header: bool) -> Result<Mat<f64>> {
    let reader = Reader::new().table(Table { header: Some(header), ..Table::default() });
    Ok(reader.read::<f64>(path)?.matrix().to_owned())
}

/// `matrix` with the mean of each column taken off.
pub(crate) fn centred(matrix: MatRef<'_, f64>) -> Mat<f64> {
    let means =
        Vec::from_iter(matrix.col_iter().map(|column| column.sum() / matrix.nrows() as f64));
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)] - means[j])
}

/// The centred columns at unit length, whose products are correlations.
pub(crate) fn standardized(matrix: MatRef<'_, f64>) -> Mat<f64> {
    let centred = centred(matrix);
    let inverses = Vec::from_iter(centred.col_iter().map(|column| column.norm_l2().recip()));
    core_linalg::product::scale_columns(centred.as_ref(), &inverses)
}

/// The row of `known` that lies nearest to the first row of `query`.
pub(crate) fn nearest(known: MatRef<'_, f64>, query: MatRef<'_, f64>) -> usize {
    let distances = known.row_iter().map(|row| (row - query.row(0)).squared_norm_l2());
    distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |least| least.0)
}
