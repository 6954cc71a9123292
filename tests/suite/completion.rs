//! Matrix completion in the conformance suite, and its hard cases.

use std::path::Path;

use low_rank::{
    Completed, Completion, CompletionModel, Control, Mat, MatRef, Real, Result, Sparse,
    planted::Sampled,
};

use crate::conformance::{Answer, Array, Axis, Change, Method, Promise, conforms};

conforms! {
    default_exact: Gaps { settings: Completion::new(), rank: 3, noise: 0.0, kind: Kind::Free },
    default_noisy: Gaps { settings: Completion::new(), rank: 3, noise: 0.05, kind: Kind::Free },
    default_validated: Gaps { settings: Completion::new(), rank: 40, noise: 0.05, kind: Kind::HeldOut },
    rank_exact: Gaps { settings: Completion::new().rank(3), rank: 3, noise: 0.0, kind: Kind::Free },
    rank_noisy: Gaps { settings: Completion::new().rank(3), rank: 3, noise: 0.05, kind: Kind::Free },
    penalised: Gaps { settings: Completion::new().lambda(0.4), rank: 3, noise: 0.05, kind: Kind::WithUnit },
}

/// Completion of a matrix whose zeros are taken as unknown, so that they follow each change.
struct Gaps {
    settings: Completion,
    rank: usize,
    noise: f64,
    kind: Kind,
}

/// What the answer depends on beside the values.
#[derive(PartialEq)]
enum Kind {
    Free,
    /// The order of the entries, which decides those that are held out.
    HeldOut,
    WithUnit,
}

fn without_zeros<T: Real>(data: MatRef<'_, T>) -> Result<Sparse<T>> {
    let all = (0..data.nrows()).flat_map(|i| (0..data.ncols()).map(move |j| (i, j, data[(i, j)])));
    Sparse::from_triplets(data.shape(), &all.filter(|entry| !entry.2.is_zero()).collect::<Vec<_>>())
}

impl Method for Gaps {
    fn input(&self) -> Mat<f64> {
        let known = Sampled::new(73, 60, self.rank).noise(self.noise).generate().unwrap().known;
        let mut input = Mat::zeros(73, 60);
        known.triplets().for_each(|(i, j, value)| input[(i, j)] = value);
        input
    }

    fn fit<T: Real>(&self, data: MatRef<'_, T>, control: &Control<'_>) -> Result<Answer> {
        let completed = self.settings.fit_sparse_with(&without_zeros(data)?, control)?;
        let array = Array::new(completed.to_dense()?.as_ref(), [Axis::Samples, Axis::Features], 1);
        Ok(Answer { arrays: vec![array], report: Some(completed.report().clone()) })
    }

    fn promise(&self, change: Change) -> Promise {
        match change {
            Change::RowMajor | Change::Strided | Change::OneThread => Promise::SameBits,
            Change::Scale(_) if self.kind != Kind::WithUnit => Promise::SameAnswer,
            Change::PermuteRows | Change::PermuteColumns | Change::ZeroRow
                if self.kind != Kind::HeldOut =>
            {
                Promise::SameAnswer
            }
            Change::DuplicateRow if self.noise == 0.0 => Promise::SameAnswer,
            _ => Promise::Valid,
        }
    }

    fn save_and_load<T: Real>(&self, data: MatRef<'_, T>, path: &Path) -> Result<[Mat<T>; 2]> {
        let known = without_zeros(data)?;
        let completed = self.settings.fit_sparse(&known)?;
        completed.model().save(path)?;
        Ok([
            completed.to_dense()?,
            CompletionModel::load(path)?.transform_sparse(&known)?.to_dense()?,
        ])
    }
}

fn complete<T: Real>(
    settings: &Completion,
    size: usize,
    entry: impl Fn(usize, usize) -> f64,
) -> Completed<T> {
    settings.fit(Mat::from_fn(size, size, |i, j| T::of(entry(i, j)))).unwrap()
}

fn hard_cases<T: Real>(tolerance: f64) {
    let near = |completed: &Completed<T>, place, expected: f64| {
        let found = completed.predict(&[place]).unwrap()[0].widen();
        assert!((found - expected).abs() < tolerance, "{found} at {place:?} in {}", T::NAME);
    };
    let product = |i: usize, j: usize| ((1 + i % 2) * (1 + j % 2)) as f64;
    let new = Completion::new;

    for settings in [new(), new().rank(1), new().rank(2), new().lambda(1e-6)] {
        let completed =
            complete(&settings, 6, |i, j| if i == j { f64::NAN } else { product(i, j) });
        (0..6).for_each(|i| near(&completed, (i, i), product(i, i)));

        let completed =
            complete(&settings, 6, |i, j| if i == 2 { f64::NAN } else { product(i, j) });
        assert_eq!(completed.undetermined_rows(), [2]);
        near(&completed, (2, 1), 0.0);
    }

    let corner = |i, j| if i + j == 2 { f64::NAN } else { product(i, j) };
    near(&complete(&new().tolerance(1e-10), 2, corner), (1, 1), 1.0);
    near(&complete(&new().lambda(1e-6).tolerance(1e-10), 2, corner), (1, 1), 1.0);
    near(&complete(&new().rank(1), 2, corner), (1, 1), 4.0);
}

#[test]
fn the_hard_cases_are_right() {
    hard_cases::<f32>(1e-3);
    hard_cases::<f64>(1e-4);
}
