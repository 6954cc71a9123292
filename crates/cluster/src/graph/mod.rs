//! Weighted graphs: how they are made, taken apart and embedded.

mod affinity;
mod components;
mod spectrum;

use core_linalg::{
    Control, Error, Mat, Matrix, Missing, Real, Result, Sparse, Stages, binary_scale, check,
};

pub use affinity::Affinity;
pub(crate) use affinity::{Linker, by_cosines, linker_settings, self_tuning};
pub(crate) use components::join;
pub(crate) use spectrum::{Piece, Request, Spectrum};

/// The rows that a thread builds at a time.
const ROWS_PER_PART: usize = 256;
/// A smaller share of the largest weight counts as no edge, so that no degree underflows.
const NEGLIGIBLE: f64 = 1e-200;

/// The entries of one row: columns and values.
pub(crate) type Entries = Vec<(u32, f64)>;

/// The square matrix whose rows `fill` lists, in any order. Zeros are dropped.
pub(crate) fn sparse_rows(
    size: usize,
    fill: impl Fn(usize, &mut Entries) + Sync,
) -> Result<Sparse<f64>> {
    let build = |part: usize| {
        let (mut lengths, mut columns, mut values, mut row) =
            <(Vec<_>, Vec<_>, Vec<_>, _)>::default();
        for index in part * ROWS_PER_PART..size.min((part + 1) * ROWS_PER_PART) {
            fill(index, &mut row);
            row.retain(|entry| entry.1 != 0.0);
            row.sort_unstable_by_key(|entry| entry.0);
            lengths.push(row.len());
            columns.extend(row.iter().map(|entry| entry.0));
            values.extend(row.drain(..).map(|entry| entry.1));
        }
        (lengths, (columns, values))
    };
    let parts = core_linalg::parallel::map(0..size.div_ceil(ROWS_PER_PART), build);
    let (lengths, (columns, values)): (Vec<_>, (Vec<_>, Vec<_>)) = parts.into_iter().unzip();
    let mut starts = vec![0];
    lengths.iter().flatten().for_each(|length| starts.push(starts[starts.len() - 1] + length));
    Sparse::from_compressed(size, starts, columns.concat(), values.concat())
}

/// The columns and values in a row.
pub(crate) fn entries<T: Real>(matrix: &Sparse<T>, row: usize) -> impl Iterator<Item = (u32, f64)> {
    let (columns, values) = matrix.row(row);
    columns.iter().copied().zip(values.iter().map(|value| value.widen()))
}

/// An undirected graph with positive weights. It is stored sparse, and clones share it.
///
/// ```
/// use cluster::{Graph, Mat, Spectral};
///
/// let two_triangles = Mat::from_fn(6, 6, |i, j| if i / 3 == j / 3 { 1.0 } else { 0.01 });
/// let found = Spectral::new().clusters(2).fit_graph(&Graph::from_dense(&two_triangles)?)?;
/// assert_eq!(found.labels(), [0, 0, 0, 1, 1, 1]);
/// # Ok::<(), cluster::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Graph {
    weights: Sparse<f64>,
}

impl Graph {
    /// The graph of an affinity W, whose diagonal holds self-loops. It takes (W + Wᵀ) / 2, times a
    /// power of two that brings the largest weight near 1.
    ///
    /// # Errors
    ///
    /// W is empty or not square, or has an entry that is negative or not finite.
    pub fn from_sparse<T: Real>(affinity: &Sparse<T>) -> Result<Self> {
        let (rows, columns) = affinity.shape();
        check::size("the number of columns of an affinity", columns, rows)?;
        check::sparse(affinity)?;
        let mut largest = 0.0;
        for (row, column, value) in affinity.triplets().map(|(i, j, x)| (i, j, x.widen())) {
            if value < 0.0 {
                let place = format_args!("{value} at row {row}, column {column} (counting from 0)");
                return Err(Error::parameter("an affinity", place, "at least 0"));
            }
            largest = value.max(largest);
        }
        let (scale, values) = (binary_scale(largest), affinity.values());
        Self::symmetrized(&affinity.with_values(|at| values[at].widen() / scale))
    }

    /// As [`from_sparse`](Self::from_sparse), where a zero is no edge.
    ///
    /// # Errors
    ///
    /// As for `from_sparse`.
    pub fn from_dense<T: Real>(affinity: impl Matrix<T>) -> Result<Self> {
        check::input(affinity.as_mat_ref(), Missing::Reject)?;
        Self::from_sparse(&Sparse::from_observed(affinity.as_mat_ref())?)
    }

    /// The mean of `directed`, whose weights are near 1 at most, and its transpose.
    pub(crate) fn symmetrized(directed: &Sparse<f64>) -> Result<Self> {
        let reversed = directed.transposed();
        let weights = sparse_rows(directed.shape().0, |vertex, row| {
            let mut incoming = entries(&reversed, vertex).peekable();
            for (other, weight) in entries(directed, vertex) {
                row.extend(std::iter::from_fn(|| incoming.next_if(|entry| entry.0 < other)));
                let back = incoming.next_if(|entry| entry.0 == other).map_or(0.0, |entry| entry.1);
                row.push((other, weight + back));
            }
            row.extend(incoming);
            row.iter_mut()
                .for_each(|edge| edge.1 = if edge.1 > NEGLIGIBLE { 0.5 * edge.1 } else { 0.0 });
        })?;
        Ok(Self { weights })
    }

    /// The number of vertices.
    pub fn vertices(&self) -> usize {
        self.weights.shape().0
    }

    /// The symmetric matrix of weights.
    pub fn weights(&self) -> &Sparse<f64> {
        &self.weights
    }

    /// The `count` smallest eigenvalues of I − D^-½ W D^-½, rising, and a unit eigenvector for each
    /// as a column. A vertex without edges has the eigenvalue 0.
    ///
    /// # Errors
    ///
    /// `count` is 0 or exceeds the vertices, or the solver does not converge.
    pub fn laplacian_eigen(&self, count: usize) -> Result<(Vec<f64>, Mat<f64>)> {
        check::count("the number of eigenvalues", count, self.vertices())?;
        let stages = Stages::start(Control::idle());
        let request = Request { count, angle: 0.0, seed: 0 };
        let spectrum = Spectrum::of(self, self.components(), request, &stages)?;
        let (mut values, mut vectors) = (Vec::new(), Mat::zeros(self.vertices(), count));
        for (column, (value, piece, pair)) in spectrum.smallest(count).into_iter().enumerate() {
            let Piece { vertices, vectors: own, .. } = &spectrum.pieces[piece];
            vertices.iter().enumerate().for_each(|(at, &v)| vectors[(v, column)] = own[at][pair]);
            values.push(value);
        }
        stages.finish(spectrum.report, |_| (values, vectors))
    }

    /// NCut: the sum over the clusters of the weight that leaves each, over its total degree.
    ///
    /// # Errors
    ///
    /// There is not one label for each vertex, or a label is not below their number.
    pub fn normalized_cut(&self, labels: &[usize]) -> Result<f64> {
        check::size("the number of labels", labels.len(), self.vertices())?;
        let highest = labels.iter().max().map_or(0, |&label| label);
        let count =
            check::count("the highest label plus one", highest.saturating_add(1), labels.len())?;
        let mut sums = vec![(0.0, 0.0); count];
        for (vertex, &label) in labels.iter().enumerate() {
            let (cut, volume) = &mut sums[label];
            for (other, weight) in entries(&self.weights, vertex) {
                *cut += if labels[other as usize] == label { 0.0 } else { weight };
                *volume += weight;
            }
        }
        Ok(sums.iter().map(|&(cut, volume)| if cut > 0.0 { cut / volume } else { 0.0 }).sum())
    }

    /// The other vertices that one or two edges lead to, rising.
    ///
    /// # Panics
    ///
    /// If there is no such vertex.
    pub fn within_two_steps(&self, vertex: usize) -> Vec<u32> {
        let first = self.weights.row(vertex).0;
        let second = first.iter().flat_map(|&other| self.weights.row(other as usize).0);
        let mut near =
            Vec::from_iter(second.chain(first).copied().filter(|&other| other as usize != vertex));
        near.sort_unstable();
        near.dedup();
        near
    }

    pub(crate) fn degrees(&self) -> Vec<f64> {
        (0..self.vertices()).map(|vertex| self.weights.row(vertex).1.iter().sum()).collect()
    }

    /// The graph on some rising `vertices`.
    pub(crate) fn among(&self, vertices: &[usize]) -> Result<Self> {
        if vertices.len() == self.vertices() {
            return Ok(self.clone());
        }
        let mut places = vec![u32::MAX; self.vertices()];
        vertices.iter().enumerate().for_each(|(place, &vertex)| places[vertex] = place as u32);
        let weights = sparse_rows(vertices.len(), |place, row| {
            let edges = entries(&self.weights, vertices[place]);
            row.extend(edges.map(|(j, w)| (places[j as usize], w)).filter(|e| e.0 != u32::MAX));
        })?;
        Ok(Self { weights })
    }
}
