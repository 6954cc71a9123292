//! The problem as every solver sees it: checked, with entries up to 2, in the dictionary's basis.

use std::ops::Range;

use core_linalg::{
    Dense, Error, MatRef, Real, Result, binary_scale, panel,
    product::{multiply, project_out, scaled},
    statistics::median,
    threshold::{self, Factors, Rule},
};

use super::ErrorModel;

/// `f64` cannot tell a singular value below this share of the matrix's norm from zero.
const NUMERICAL_ZERO: f64 = 1e-13;
/// Past this ratio of the norm to a typical row or column, what looks like zero may be the data.
const WIDEST_RANGE: f64 = 1e10;
/// The basis is good to this share of a sample's length.
const BASIS_ERROR: f64 = 1e-9;

/// The skinny SVD of D / `unit`.
pub(crate) struct Dictionary {
    pub(crate) svd: Factors<f64>,
    pub(crate) unit: f64,
}

impl Dictionary {
    /// Factorises finite `atoms`, without the directions that are only their rounding.
    pub(crate) fn new<T: Real>(atoms: MatRef<'_, T>) -> Result<Self> {
        let dictionary = Self::rounded_at(atoms, T::EPS)?;
        if dictionary.svd.values.len() < atoms.nrows().min(atoms.ncols()) {
            check_range(atoms)?;
        }
        Ok(dictionary)
    }

    /// The same for entries with the relative error `eps`, whatever their range.
    pub(crate) fn rounded_at<T: Real>(atoms: MatRef<'_, T>, eps: f64) -> Result<Self> {
        if atoms.ncols() == 0 {
            let [left, right] =
                [atoms.nrows(), 0].map(|rows| Dense::from_columns(Vec::new(), rows, 0));
            return Ok(Self { svd: Factors { left, values: Vec::new(), right }, unit: 1.0 });
        }
        let unit = binary_scale(atoms.norm_max().widen());
        let lengths = column_lengths(atoms, unit);
        let norm = lengths.iter().map(|length| length * length).sum::<f64>().sqrt();
        let typical_norm = median(&lengths).unwrap_or(0.0) * (lengths.len() as f64).sqrt();
        let floor = (eps * typical_norm).max(NUMERICAL_ZERO * norm);
        let rank = atoms.nrows().min(atoms.ncols());
        Ok(Self { svd: threshold::apply(atoms, unit, Rule::Truncate { rank, floor })?, unit })
    }
}

/// What the samples are written in terms of.
pub(super) enum Atoms<'a, T> {
    /// The samples themselves.
    Own,
    /// The unit vectors. The answer still lies in the span of the samples.
    Identity,
    /// Other `atoms`, if they are still known, with BᵀX.
    Given { atoms: Option<MatRef<'a, T>>, coordinates: Dense<f64> },
}

/// The least ‖W‖\* + λ · loss(X − B · diag(`gains`) · W).
pub(crate) struct Problem<'a, T> {
    /// X, in the caller's unit.
    pub(super) samples: MatRef<'a, T>,
    /// The power of two by which solvers divide X.
    pub(super) unit: f64,
    pub(super) errors: ErrorModel,
    pub(super) atoms: Atoms<'a, T>,
    pub(super) dictionary: Dictionary,
    pub(super) gains: Vec<f64>,
    /// The length of each sample, and of its part outside the span of B.
    pub(super) lengths: Vec<f64>,
    pub(super) outside: Vec<f64>,
}

impl<'a, T: Real> Problem<'a, T> {
    /// For finite samples that are their own dictionary.
    pub(crate) fn on_itself(samples: MatRef<'a, T>, errors: ErrorModel) -> Result<Self> {
        let dictionary = Dictionary::new(samples)?;
        Ok(Self {
            samples,
            unit: dictionary.unit,
            errors,
            atoms: Atoms::Own,
            gains: dictionary.svd.values.clone(),
            lengths: column_lengths(samples, dictionary.unit),
            outside: vec![0.0; samples.ncols()],
            dictionary,
        })
    }

    /// For finite samples and D = I.
    pub(crate) fn on_identity(samples: MatRef<'a, T>) -> Result<Self> {
        let own = Self::on_itself(samples, ErrorModel::Samples)?;
        Ok(Self { atoms: Atoms::Identity, gains: vec![1.0; own.rank()], ..own })
    }

    /// For finite samples as long as the atoms of `dictionary`. A default λ needs the `atoms`.
    pub(crate) fn on_dictionary(
        samples: MatRef<'a, T>,
        dictionary: Dictionary,
        atoms: Option<MatRef<'a, T>>,
        errors: ErrorModel,
    ) -> Self {
        let (unit, basis) = (binary_scale(samples.norm_max().widen()), dictionary.svd.left.view());
        let mut rest = scaled(samples, unit.recip());
        let coordinates = Dense::copy_of(multiply(basis.transpose(), rest.as_ref()).as_ref());
        project_out(basis, &mut rest);
        Self {
            samples,
            unit,
            errors,
            atoms: Atoms::Given { atoms, coordinates },
            gains: dictionary.svd.values.clone(),
            outside: column_lengths(rest.as_ref(), 1.0),
            lengths: column_lengths(samples, unit),
            dictionary,
        }
    }

    /// The rows of W.
    pub(super) fn rank(&self) -> usize {
        self.gains.len()
    }

    /// The columns of W.
    pub(super) fn count(&self) -> usize {
        self.samples.ncols()
    }

    /// B.
    pub(super) fn basis(&self) -> MatRef<'_, f64> {
        self.dictionary.svd.left.view()
    }

    /// Whether only rounding keeps a sample out of the span of B.
    pub(super) fn is_in_span(&self, column: usize) -> bool {
        self.outside[column] <= BASIS_ERROR.max(8.0 * T::EPS) * self.lengths[column]
    }

    /// An entry of X in the solvers' unit.
    pub(super) fn entry<W: Real>(&self) -> impl Fn(T) -> W + Sync + use<T, W> {
        let per_unit = self.unit.recip();
        move |value| W::of(value.widen() * per_unit)
    }

    /// Writes the given entries of BᵀX, counted column by column.
    pub(super) fn read_coordinates(&self, entries: Range<usize>, out: &mut [f64]) {
        if let Atoms::Given { coordinates, .. } = &self.atoms {
            return panel::read(coordinates.view(), entries, out, |value| value);
        }
        let Factors { values, right, .. } = &self.dictionary.svd;
        panel::read(right.view().transpose(), entries, out, |value| value);
        for column in out.chunks_exact_mut(values.len()) {
            column.iter_mut().zip(values).for_each(|(entry, value)| *entry *= value);
        }
    }

    /// BᵀX, column by column, with each row times its entry of `factors` and each sample cut to at
    /// most `limit` long.
    pub(super) fn scaled_coordinates<W: Real>(&self, factors: &[f64], limit: f64) -> Vec<W> {
        let mut matrix = panel::zeros(self.rank() * self.count());
        panel::map(&mut matrix, self.rank(), |entries, out| {
            let mut exact = vec![0.0; out.len()];
            self.read_coordinates(entries.clone(), &mut exact);
            let parts = out.chunks_exact_mut(self.rank()).zip(exact.chunks(self.rank()));
            for (column, (out, exact)) in panel::columns_of(&entries, self.rank()).zip(parts) {
                let kept = self.kept_share(column, limit);
                let products =
                    exact.iter().zip(factors).map(|(value, factor)| value * factor * kept);
                out.iter_mut().zip(products).for_each(|(out, product)| *out = W::of(product));
            }
        });
        matrix
    }

    /// The lengths of the rows of BᵀX and the squared norm of the rest of X, with each sample cut
    /// to at most `limit` long.
    pub(super) fn capped_strengths(&self, limit: f64) -> (Vec<f64>, f64) {
        let (mut squares, mut column, mut rest) =
            (vec![0.0; self.rank()], vec![0.0; self.rank()], 0.0);
        for index in 0..self.count() {
            self.read_coordinates(index * self.rank()..(index + 1) * self.rank(), &mut column);
            let kept = self.kept_share(index, limit).powi(2);
            squares.iter_mut().zip(&column).for_each(|(sum, value)| *sum += kept * value * value);
            rest += kept * self.outside[index].powi(2);
        }
        (squares.into_iter().map(f64::sqrt).collect(), rest)
    }

    fn kept_share(&self, column: usize, limit: f64) -> f64 {
        (limit / self.lengths[column]).min(1.0)
    }

    /// The power of two by which solvers divide D.
    pub(super) fn atom_unit(&self) -> f64 {
        if matches!(self.atoms, Atoms::Identity) { 1.0 } else { self.dictionary.unit }
    }

    /// The unit of Z and of the objective.
    pub(super) fn answer_unit(&self) -> f64 {
        self.unit / self.atom_unit()
    }

    /// The caller's λ in the solvers' units.
    pub(super) fn inner_lambda(&self, lambda: f64) -> f64 {
        lambda
            * self.atom_unit()
            * if self.errors == ErrorModel::Gaussian { self.unit } else { 1.0 }
    }

    /// The number of separately measured errors: one a sample, or under l1 one an entry.
    pub(super) fn error_terms(&self) -> f64 {
        let per_sample = if self.errors == ErrorModel::Entries { self.samples.nrows() } else { 1 };
        (per_sample * self.count()) as f64
    }

    /// ‖X‖, the Frobenius norm.
    pub(super) fn norm(&self) -> f64 {
        self.lengths.iter().map(|length| length * length).sum::<f64>().sqrt()
    }
}

/// Refuses a matrix in which a few huge entries would push all others below its rounding.
pub(super) fn check_range<T: Real>(matrix: MatRef<'_, T>) -> Result<()> {
    let (largest, unit) = (matrix.norm_max(), binary_scale(matrix.norm_max().widen()));
    let dwarfs = |lines: MatRef<'_, T>| {
        let lengths = column_lengths(lines, unit);
        let norm = ErrorModel::Samples.loss(&lengths);
        median(&lengths).is_some_and(|typical| norm > WIDEST_RANGE * typical)
    };
    if dwarfs(matrix) || dwarfs(matrix.transpose()) {
        return Err(Error::Numerical(format!(
            "entries of size {largest:.1e} are over {WIDEST_RANGE:e} times most of the data, which \
             rounding would erase; remove them, or bring the features to one unit"
        )));
    }
    Ok(())
}

/// The length of each column of `matrix` / `unit`.
pub(super) fn column_lengths<T: Real>(matrix: MatRef<'_, T>, unit: f64) -> Vec<f64> {
    let (rows, per_unit) = (matrix.nrows(), unit.recip());
    let lengths = |_, values: &mut [f64]| -> Vec<f64> {
        values.chunks(rows).map(|column| ErrorModel::Samples.loss(column)).collect()
    };
    panel::scan(matrix, |value| value.widen() * per_unit, lengths).concat()
}
