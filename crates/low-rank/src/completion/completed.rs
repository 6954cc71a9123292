//! The result of a completion.

use core_linalg::{
    Dense, Error, Mat, MatRef, Matrix, Missing, Monitor, Real, Report, Result, Sparse, Stop, check,
    gather,
    product::{multiply, scaled},
};

use super::{
    Completion, CompletionModel, DEFAULT_GAP, coverage,
    factors::{Factors, balancing},
    input::Input,
    known::squares,
    solution::Solution,
};

/// A completed matrix, L = left · rightᵀ.
///
/// The report's `residual` is ‖P(X − L)‖ / ‖PX‖. With a λ it also has the `objective`, and a `gap`
/// of (objective − a proven lower bound) / objective. There is no gap if the shorter side is above
/// 4,096, or if a rank holds the fit back.
#[derive(Clone, Debug)]
pub struct Completed<T> {
    left: Mat<T>,
    model: CompletionModel<T>,
    undetermined_rows: Vec<usize>,
    report: Report,
}

impl<T: Real> Completed<T> {
    /// The left factor: samples x rank. Both factors carry the roots of the singular values.
    pub fn left(&self) -> MatRef<'_, T> {
        self.left.as_ref()
    }

    /// The right factor: features x rank.
    pub fn right(&self) -> MatRef<'_, T> {
        self.model.right()
    }

    /// The singular values of L, largest first. After a fold-in they are those of the training fit.
    pub fn singular_values(&self) -> &[f64] {
        &self.model.singular_values
    }

    /// The number of columns of the factors.
    pub fn rank(&self) -> usize {
        self.left.ncols()
    }

    /// The λ that was given or chosen, or `None` if a rank was given or chosen in its place.
    pub fn lambda(&self) -> Option<f64> {
        self.model.lambda
    }

    /// The evidence.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// What completes rows that come later, and can be saved.
    pub fn model(&self) -> &CompletionModel<T> {
        &self.model
    }

    /// The rows with no known entry, which are zero in L. If a rank was given without a λ, or the
    /// data was found to be exact, also those with fewer entries than the rank of L: they get the
    /// smallest factor that fits. If the known entries fall into blocks that share no row or column,
    /// also those outside the largest block.
    pub fn undetermined_rows(&self) -> &[usize] {
        &self.undetermined_rows
    }

    /// The same for the columns. After a fold-in they are those of the training fit.
    pub fn undetermined_columns(&self) -> &[usize] {
        &self.model.undetermined_columns
    }

    /// The entries of L at these (row, column).
    ///
    /// # Errors
    ///
    /// A place lies outside the matrix.
    pub fn predict(&self, places: &[(usize, usize)]) -> Result<Vec<T>> {
        let ((rows, columns), left, right) = (self.shape(), self.left(), self.right());
        let entry = |&(row, column): &(usize, usize)| {
            if row >= rows || column >= columns {
                let valid = format!("inside the {rows} x {columns} matrix, counting from 0");
                return Err(Error::parameter("the place to predict", (row, column), valid));
            }
            let terms = left.row(row).iter().zip(right.row(column).iter());
            Ok(T::of(terms.fold(0.0, |sum, (u, v)| sum + u.widen() * v.widen())))
        };
        places.iter().map(entry).collect()
    }

    /// All of L: samples x features.
    ///
    /// # Errors
    ///
    /// It has more than 2²⁸ entries. Use [`predict`](Self::predict) or the factors then.
    pub fn to_dense(&self) -> Result<Mat<T>> {
        check::dense_size(self.shape())?;
        Ok(multiply(self.left(), self.right().transpose()))
    }

    /// `data` with each NaN replaced by the entry of L. The known entries stay as they are.
    ///
    /// # Errors
    ///
    /// The data has another shape than L, or an infinite entry.
    pub fn fill(&self, data: impl Matrix<T>) -> Result<Mat<T>> {
        let (data, (rows, columns)) = (data.as_mat_ref(), self.shape());
        check::size("the number of samples", data.nrows(), rows)?;
        check::size("the number of features", data.ncols(), columns)?;
        check::entries(data, Missing::Nan)?;
        let mut filled = multiply(self.left(), self.right().transpose());
        for (filled, data) in filled.col_iter_mut().zip(data.col_iter()) {
            let pairs = filled.iter_mut().zip(data.iter());
            pairs.for_each(|(entry, &known)| *entry = if known.is_nan() { *entry } else { known });
        }
        Ok(filled)
    }

    fn shape(&self) -> (usize, usize) {
        (self.left.nrows(), self.right().nrows())
    }

    /// Completes `rows`, which are divided by the model's scale.
    pub(super) fn fold(model: CompletionModel<T>, rows: &Sparse<f64>) -> Result<Self> {
        let (left, error) = model.left_factor(rows)?;
        let report = Report {
            stop: Stop::Converged,
            iterations: 1,
            residual: (error / squares(rows).max(f64::MIN_POSITIVE)).sqrt(),
            rank: Some(left.ncols()),
            objective: None,
            gap: None,
        };
        let undetermined_rows =
            coverage::undetermined_rows(rows, &model.undetermined_columns, model.fewest_entries);
        Ok(Self { left, undetermined_rows, model, report })
    }

    /// Takes the solver's factor of the features, and folds the samples in as any others would be.
    pub(super) fn assemble(
        input: &Input,
        Solution { factors, ridge, stop, lambda, bound }: Solution,
        settings: &Completion,
        monitor: &Monitor<'_>,
    ) -> Result<Self> {
        let ((samples, features), scale) = (input.lines(), input.scale);
        let Factors { left, right, values, .. } = factors;
        let right = if input.is_wide { left } else { right };
        // A ridge of some size settles what the entries leave open.
        let is_exact = ridge.iter().zip(&values).all(|(ridge, value)| *ridge <= 1e-9 * value);
        let counted = lambda.is_none() && (settings.rank.is_some() || is_exact);
        let fewest_entries = if counted { values.len().max(1) } else { 1 };
        let model = CompletionModel {
            right: Dense::copy_of(scaled::<f64, T>(right.view(), scale.sqrt()).as_ref()),
            singular_values: Vec::new(),
            ridge,
            scale,
            lambda: settings.lambda.or(lambda.map(|lambda| lambda * scale)),
            fewest_entries,
            undetermined_columns: coverage::undetermined_columns(samples, features, fewest_entries),
        };
        let mut completed = Self::fold(model, samples)?;
        let Self { left, model, report, .. } = &mut completed;
        (report.stop, report.iterations) = (stop, monitor.iterations());

        // All that follows is measured on the factors that are returned, rounding included.
        let (left, right) =
            (model.at_unit_scale(left.as_ref()), model.at_unit_scale(model.right()));
        let values = if values.is_empty() { values } else { balancing(&left, &right)?.values };
        if let Some(lambda) = lambda {
            let error = squares(&gather::residual(samples, &left, &right));
            let objective = 0.5 * error + lambda * values.iter().sum::<f64>();
            report.objective = Some(objective * scale * scale).filter(|value| value.is_finite());
            report.gap = bound.map(|bound| ((objective - bound) / objective).max(0.0));
            let promised = settings.lambda.and(settings.tolerance.or(Some(DEFAULT_GAP)));
            // The factors are rounded to `T`, so no less can be promised.
            if report.converged() && promised.is_some_and(|gap| report.gap > Some(gap.max(T::EPS)))
            {
                report.stop = Stop::Stalled;
            }
        }
        model.singular_values = values.iter().map(|value| value * scale).collect();
        Ok(completed)
    }
}
