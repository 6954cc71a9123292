//! The directions in which the rank should grow: the residual's leading singular vectors.
//!
//! They come from a short block Krylov iteration on RᵀR, orthogonal to the iterate's right factor.
//! Each search starts from the vectors that the last one left over, so it need not be deep.

use core_linalg::{
    Mat, MatRef, Result, Sparse, factor,
    gather::{self, Block},
    product::{beside, gram, multiply, project_out, scale_columns},
    random::Random,
};

use super::known::{Known, counts};

/// Blocks in a search. From a random start this finds any value that stands clear of the noise.
const DEPTH: usize = 3;
/// Deeper searches cost more than starting again from their result.
const DEEPEST: usize = 12;
/// A direction is dropped if orthogonalising leaves less than this share of a block's squared norm.
const DEPENDENT: f64 = 1e-13;

/// Pairs of unit vectors u and v.
pub(super) struct Directions {
    pub(super) left: Block,
    pub(super) right: Block,
    /// uᵀRv: the slope of the squared error along u vᵀ.
    pub(super) pulls: Vec<f64>,
    /// Its curvature; see [`Known::exposures`].
    pub(super) exposures: Vec<f64>,
}

pub(super) struct Search {
    random: Random,
    start: Mat<f64>,
    depth: usize,
    /// The weights of the rows, squared, and of the columns.
    weights: (Vec<f64>, Vec<f64>),
}

impl Search {
    /// A search for the residual's own singular vectors.
    pub(super) fn plain(known: &Known, seed: u64) -> Self {
        let (rows, columns) = known.rows.shape();
        let weights = (vec![1.0; rows], vec![1.0; columns]);
        Self { random: Random::new(seed), start: Mat::zeros(columns, 0), depth: DEPTH, weights }
    }

    /// A search that weighs down the lines with many entries, where plain vectors would gather.
    pub(super) fn evened(known: &Known, seed: u64) -> Self {
        let weights = |lines: &Sparse<f64>, power: f64| {
            let mean = known.count() / counts(lines).filter(|&count| count > 0).count() as f64;
            counts(lines).map(|count| (count as f64 / mean + 0.5).powf(power)).collect()
        };
        let weights = (weights(&known.rows, -1.0), weights(&known.columns, -0.5));
        Self { weights, ..Self::plain(known, seed) }
    }

    pub(super) fn deepen(&mut self) {
        self.depth = DEEPEST.min(self.depth + DEPTH);
    }

    pub(super) fn is_deepest(&self) -> bool {
        self.depth == DEEPEST
    }

    /// Up to `count` leading directions of `residual` outside the columns of `taken`.
    pub(super) fn run(
        &mut self,
        residual: &Known,
        taken: &Block,
        count: usize,
    ) -> Result<Directions> {
        let (size, rank) = taken.shape();
        let unweighted = Mat::from_fn(size, rank, |j, k| taken.row(j)[k] / self.weights.1[j]);
        let none = Mat::zeros(size, 0);
        let mut basis = orthonormal(unit_columns(unweighted.as_ref()), none.as_ref())?;
        let (rank, count) = (basis.ncols(), count.min(size - basis.ncols()));

        // Start from what is left of the last result, but always with some random vectors.
        let mut block = self.random.normal_matrix(size, count);
        project_out(basis.as_ref(), &mut self.start);
        let left_over = self.start.col_iter().filter(|column| column.norm_l2() > 0.7);
        block
            .col_iter_mut()
            .zip(left_over)
            .take(count * 7 / 8)
            .for_each(|(mut to, from)| to.copy_from(from));

        let mut images = none;
        for _ in 0..self.depth {
            block = orthonormal(block, basis.as_ref())?;
            if block.ncols() == 0 {
                break;
            }
            basis = beside(basis.as_ref(), block.as_ref());
            block = self.apply(residual, block.as_ref());
            images = beside(images.as_ref(), block.as_ref());
        }
        self.start = basis.get(.., rank..).to_owned();
        if images.ncols() > 0 {
            let projected = multiply(self.start.transpose(), images.as_ref());
            let vectors = factor::symmetric_eigen(projected.as_ref())?.vectors;
            self.start =
                multiply(self.start.as_ref(), vectors.subcols(0, count.min(images.ncols())));
        }
        Ok(self.directions(residual))
    }

    fn weighted(&self, vectors: MatRef<'_, f64>) -> Block {
        Block::from_fn(vectors.nrows(), vectors.ncols(), |j, k| vectors[(j, k)] * self.weights.1[j])
    }

    /// RᵀR · `vectors`, for the weighted R.
    fn apply(&self, residual: &Known, vectors: MatRef<'_, f64>) -> Mat<f64> {
        let mut image = gather::multiply(&residual.rows, &self.weighted(vectors));
        image.scale_rows(&self.weights.0);
        self.weighted(gather::multiply(&residual.columns, &image).view()).view().to_owned()
    }

    fn directions(&self, residual: &Known) -> Directions {
        let right =
            Block::copy_of(unit_columns(self.weighted(self.start.as_ref()).view()).as_ref());
        let image = gather::multiply(&residual.rows, &right);
        let (rows, count) = image.shape();
        let (mut squares, mut pulls) = (vec![f64::MIN_POSITIVE; count], vec![0.0; count]);
        for (i, weight) in self.weights.0.iter().enumerate() {
            for ((square, pull), value) in squares.iter_mut().zip(&mut pulls).zip(image.row(i)) {
                *square += (weight * value).powi(2);
                *pull += weight * value * value;
            }
        }
        let shrink: Vec<f64> = squares.iter().map(|square| square.sqrt().recip()).collect();
        pulls.iter_mut().zip(&shrink).for_each(|(pull, shrink)| *pull *= shrink);
        let left =
            Block::from_fn(rows, count, |i, k| image.row(i)[k] * self.weights.0[i] * shrink[k]);
        Directions { exposures: residual.exposures(&left, &right), left, right, pulls }
    }
}

fn unit_columns(matrix: MatRef<'_, f64>) -> Mat<f64> {
    let lengths = matrix.col_iter().map(|column| column.norm_l2().max(f64::MIN_POSITIVE));
    scale_columns(matrix, &lengths.map(f64::recip).collect::<Vec<_>>())
}

/// An orthonormal basis of the part of `block` that lies outside the orthonormal `basis`.
fn orthonormal(mut block: Mat<f64>, basis: MatRef<'_, f64>) -> Result<Mat<f64>> {
    // The second round removes what rounding left in the first.
    for _ in 0..2 {
        if block.ncols() == 0 {
            break;
        }
        let least = DEPENDENT * block.squared_norm_l2();
        project_out(basis, &mut block);
        let eigen = factor::symmetric_eigen(gram(block.transpose()).as_ref())?;
        let kept = eigen.values.iter().take_while(|&&value| value > least);
        let weights: Vec<f64> = kept.map(|value| value.sqrt().recip()).collect();
        block = multiply(block.as_ref(), scale_columns(eigen.vectors.as_ref(), &weights).as_ref());
    }
    Ok(block)
}
