//! The checks that [`conforms!`](super::conforms) runs.

use std::sync::atomic::{AtomicBool, Ordering};

use core_linalg::{Control, Error, Mat, MatRef, Real, Stop, product::scaled};

use super::{Answer, Array, Axis, Change, Method, Promise, changes::Changed};

pub(crate) fn changes<T: Real>(method: &impl Method) {
    let fit = |data: MatRef<'_, T>, threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| method.fit(data, &Control::new()))
    };
    let input = method.input();
    let original = fit(scaled(input.as_ref(), 1.0).as_ref(), 2).unwrap();
    let tolerance = match (T::NAME, &original.report) {
        ("f32", _) => 1e-3,
        (_, Some(_)) => 1e-4,
        (_, None) => 1e-6,
    };
    for change in Change::ALL {
        let (changed, case) = (change.apply::<T>(&input), format!("{change:?} in {}", T::NAME));
        let answer = fit(changed.view(), if change == Change::OneThread { 1 } else { 2 });
        let answer = match (answer, method.promise(change)) {
            (Err(Error::NotConverged { .. }), Promise::NoSilence) => continue,
            (answer, _) => answer.unwrap_or_else(|error| panic!("{case}: {error}")),
        };
        assert!(
            is_finite(&answer)
                && answer
                    .report
                    .as_ref()
                    .is_none_or(|r| r.converged() || r.stop == Stop::Completed),
            "{case}"
        );

        let pairs = original.arrays.iter().zip(&answer.arrays);
        let difference =
            || pairs.map(|(old, new)| difference(old, new, &changed)).fold(0.0, f64::max);
        let objective = |answer: &Answer| answer.report.as_ref().and_then(|r| r.objective).unwrap();
        let (found, allowed) = match method.promise(change) {
            Promise::SameBits => (difference(), 0.0),
            Promise::SameAnswer => (difference(), tolerance),
            Promise::SameObjective => {
                ((objective(&answer) / changed.scale / objective(&original) - 1.0).abs(), tolerance)
            }
            Promise::Valid | Promise::NoSilence => continue,
        };
        assert!(found <= allowed, "{case}: off by {found:e}");
    }
}

/// The relative difference over the entries of `old`, once the change is undone.
fn difference<T>(old: &Array, new: &Array, changed: &Changed<T>) -> f64 {
    let origin = |axis, index: usize| match axis {
        Axis::Samples => changed.rows[index],
        Axis::Features => changed.columns[index],
    };
    let unit = changed.scale.powi(old.degree);
    let gap = |i, j| {
        new.values[(i, j)] / unit - old.values[(origin(old.axes[0], i), origin(old.axes[1], j))]
    };
    Mat::from_fn(old.values.nrows(), old.values.ncols(), gap).norm_l2() / old.values.norm_l2()
}

fn is_finite(answer: &Answer) -> bool {
    let mut figures =
        answer.report.iter().flat_map(|r| [Some(r.residual), r.objective, r.gap]).flatten();
    answer.arrays.iter().all(|array| array.values.is_all_finite()) && figures.all(f64::is_finite)
}

pub(crate) fn degenerate_input<T: Real>(method: &impl Method) {
    let mut input: Mat<T> = scaled(method.input().as_ref(), 1.0);
    let fit = |data: MatRef<'_, T>| method.fit(data, &Control::new());
    assert!(matches!(fit(input.subrows(0, 0)), Err(Error::Empty { .. })));
    assert!(matches!(fit(input.subcols(0, 0)), Err(Error::Empty { .. })));

    let (zeros, ones) =
        (Mat::zeros(input.nrows(), input.ncols()), Mat::ones(input.nrows(), input.ncols()));
    let few = [input.subrows(0, 1), input.subrows(0, 2), input.subcols(0, 1), input.get(..1, ..1)];
    for data in few.into_iter().chain([zeros.as_ref(), ones.as_ref()]) {
        match fit(data) {
            Ok(answer) => assert!(is_finite(&answer), "{:?} in {}", data.shape(), T::NAME),
            Err(error) => {
                assert!(matches!(error, Error::Parameter { .. }), "{:?}: {error}", data.shape())
            }
        }
    }
    for bad in [T::nan(), T::infinity(), T::neg_infinity()] {
        input[(2, 1)] = bad;
        assert!(matches!(fit(input.as_ref()), Err(Error::NotFinite { row: 2, column: 1, .. })));
    }
}

pub(crate) fn cancellation<T: Real>(method: &impl Method) {
    let (input, flag): (Mat<T>, _) = (scaled(method.input().as_ref(), 1.0), AtomicBool::new(false));
    flag.store(method.has_stages(), Ordering::Relaxed);
    let control = Control::new().cancel_on(&flag).on_progress(|step| {
        flag.fetch_or(step.iteration >= 2, Ordering::Relaxed);
    });
    let answer = method.fit(input.as_ref(), &control).unwrap();
    assert!(is_finite(&answer));
    if let Some(report) = answer.report {
        assert_eq!(report.stop, Stop::Cancelled);
        assert!(method.has_stages() || report.iterations == 2, "{report}");
    }
}

pub(crate) fn saving<T: Real>(method: &impl Method) {
    let (input, folder) =
        (scaled::<f64, T>(method.input().as_ref(), 1.0), tempfile::tempdir().unwrap());
    let [before, after] =
        method.save_and_load(input.as_ref(), &folder.path().join("model")).unwrap();
    assert!(before == after && before.norm_max() > T::zero());
}
