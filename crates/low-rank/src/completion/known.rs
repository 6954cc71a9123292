//! The known entries as the solvers see them: tall, near unit scale, and stored both ways.

use core_linalg::{
    Sparse,
    gather::{self, Block},
    simd::{self, Kernel, Pack, Simd, Tally},
};

pub(super) struct Known {
    pub(super) rows: Sparse<f64>,
    pub(super) columns: Sparse<f64>,
}

impl Known {
    /// The matrix, or its transpose if it is wide.
    pub(super) fn new(matrix: Sparse<f64>) -> Self {
        let (transposed, (rows, columns)) = (matrix.transposed(), matrix.shape());
        if rows >= columns {
            Self { rows: matrix, columns: transposed }
        } else {
            Self { rows: transposed, columns: matrix }
        }
    }

    pub(super) fn count(&self) -> f64 {
        self.rows.values().len() as f64
    }

    /// The share of the entries that are known.
    pub(super) fn density(&self) -> f64 {
        let (rows, columns) = self.rows.shape();
        self.count() / (rows as f64 * columns as f64)
    }

    pub(super) fn short_side(&self) -> usize {
        self.rows.shape().1
    }

    /// These entries less those of `left · rightᵀ`.
    pub(super) fn residual(&self, left: &Block, right: &Block) -> Self {
        Self {
            rows: gather::residual(&self.rows, left, right),
            columns: gather::residual(&self.columns, right, left),
        }
    }

    /// These entries plus `weight` times those of `other`, which has the same places.
    pub(super) fn plus(&self, weight: f64, other: &Self) -> Self {
        let sum = |own: &Sparse<f64>, other: &Sparse<f64>| {
            own.with_values(|at| own.values()[at] + weight * other.values()[at])
        };
        Self { rows: sum(&self.rows, &other.rows), columns: sum(&self.columns, &other.columns) }
    }

    /// The number of rows and columns that have an entry.
    pub(super) fn lines(&self) -> f64 {
        self.entries_up_to(1)
    }

    /// How many of the entries a matrix of this rank can fit, whatever their values.
    pub(super) fn freedom(&self, rank: usize) -> f64 {
        let rank = rank.min(counts(&self.columns).filter(|&count| count > 0).count());
        let rank = rank.min(counts(&self.rows).filter(|&count| count > 0).count());
        self.entries_up_to(rank) - (rank as f64).powi(2).min(self.entries_up_to(rank) / 2.0)
    }

    /// The highest rank up to which the freedom stays within this share of the entries.
    pub(super) fn supported_rank(&self, share: f64) -> usize {
        let fits = |&rank: &usize| self.freedom(rank) <= share * self.count();
        (1..=self.short_side()).take_while(fits).count()
    }

    /// For each pair of columns u and v, about ‖P(u vᵀ)‖² / ‖u vᵀ‖²: the share of it that is seen.
    pub(super) fn exposures(&self, left: &Block, right: &Block) -> Vec<f64> {
        let mean_counts = |lines: &Sparse<f64>, block: &Block| {
            let width = block.shape().1;
            let (mut weighted, mut plain) = (vec![0.0; width], vec![f64::MIN_POSITIVE; width]);
            for (line, count) in counts(lines).map(|count| count as f64).enumerate() {
                for ((weighted, plain), value) in
                    weighted.iter_mut().zip(&mut plain).zip(block.row(line))
                {
                    *weighted += count * value * value;
                    *plain += value * value;
                }
            }
            weighted.into_iter().zip(plain).map(|(weighted, plain)| weighted / plain)
        };
        let pairs = mean_counts(&self.rows, left).zip(mean_counts(&self.columns, right));
        pairs.map(|(row, column)| (row * column / self.count()).clamp(1e-12, 1.0)).collect()
    }

    /// The entries left if every row and every column keeps at most `most`, counted both ways.
    fn entries_up_to(&self, most: usize) -> f64 {
        let all = counts(&self.rows).chain(counts(&self.columns));
        all.map(|count| count.min(most)).sum::<usize>() as f64
    }
}

/// The number of entries in each row.
pub(super) fn counts(matrix: &Sparse<f64>) -> impl Iterator<Item = usize> {
    (0..matrix.shape().0).map(|row| matrix.row(row).0.len())
}

/// The sum of the products of the entries of two matrices with the same places.
pub(super) fn inner(first: &Sparse<f64>, second: &Sparse<f64>) -> f64 {
    simd::run(&Products, [first.values(), second.values()], []).sums[0]
}

pub(super) fn squares(matrix: &Sparse<f64>) -> f64 {
    inner(matrix, matrix)
}

struct Products;

impl Kernel<f64, 2, 0, 1> for Products {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        [first, second]: [Pack<f64, S>; 2],
        _: &mut [Pack<f64, S>; 0],
        tally: &mut Tally<Pack<f64, S>, 1>,
    ) {
        tally.add([first * second]);
    }
}
