//! Small inputs that established libraries get wrong.

use sparse_coding::{
    Coder, Dictionary, KSvd, Lasso, Mat, Omp, Online, Real, Rule, planted::Mixtures,
};

use crate::{dense, rows};

const IDENTITY: &[&[f64]] = &[&[1.0, 0.0, 0.0], &[0.0, 1.0, 0.0], &[0.0, 0.0, 1.0]];

#[track_caller]
fn assert_code<T: Real>(
    atoms: &[&[f64]],
    signal: &[f64],
    coder: impl Into<Coder>,
    expected: &[f64],
) {
    let codes =
        Dictionary::new(rows::<T>(atoms)).unwrap().encode(rows::<T>(&[signal]), coder).unwrap();
    let expected: Mat<f64> = rows(&[expected]);
    assert!(
        (dense(&codes) - &expected).norm_max() <= 32.0 * T::EPS * expected.norm_max(),
        "{codes:?}"
    );
    assert_eq!(
        codes.matrix().values().len(),
        expected.row(0).iter().filter(|&&x| x != 0.0).count()
    );
}

fn coders<T: Real>() {
    for omp in [Omp::new(), Omp::new().rule(Rule::Correlation)] {
        assert_code::<T>(&[&[1.0, 0.0], &[10.0, 10.0]], &[1.0, 0.0], omp.sparsity(1), &[1.0, 0.0]);
        for c in [1e-4, 1e-9, 1e-30, 1e30] {
            assert_code::<T>(
                IDENTITY,
                &[3.0 * c, 0.0, 2.0 * c],
                omp.sparsity(2),
                &[3.0 * c, 0.0, 2.0 * c],
            );
        }
        let repeated = [IDENTITY[0], IDENTITY[0], &[0.0; 3], IDENTITY[1]];
        for sparsity in [3, 5] {
            assert_code::<T>(
                &repeated,
                &[3.0, 2.0, 0.0],
                omp.sparsity(sparsity),
                &[3.0, 0.0, 0.0, 2.0],
            );
            assert_code::<T>(&repeated, &[0.0; 3], omp.sparsity(sparsity), &[0.0; 4]);
        }
        assert_code::<T>(IDENTITY, &[0.3, 0.0, 0.2], omp.max_error(1.0), &[0.0; 3]);
        // Nearer to parallel than f32 can resolve in a Gram matrix.
        let thin = 0.5_f64.powi(10);
        let codes = Dictionary::new(rows::<T>(&[&[1.0, 0.0], &[1.0, thin]]))
            .unwrap()
            .encode(rows::<T>(&[&[0.0, 1.0]]), omp);
        assert!((dense(&codes.unwrap()) * thin - rows::<f64>(&[&[-1.0, 1.0]])).norm_max() < 1e-6);
    }
    for c in [1.0, 1e-8, 1e25] {
        assert_code::<T>(
            IDENTITY,
            &[3.0 * c, 3.0 * c, c],
            Lasso::new(0.5 * c),
            &[2.5 * c, 2.5 * c, 0.5 * c],
        );
    }
    assert_code::<T>(&[&[1.0, 0.0], &[0.6, 0.8]], &[1.6, 0.8], Lasso::new(0.16), &[0.9, 0.9]);
}

fn learners<T: Real>() {
    let entry = |i: usize, j| if i / 5 == j { [1.0, 2.0, -1.0, 3.0, -2.0][i % 5] } else { 0.0 };
    let signals = Mat::from_fn(20, 4, |i, j| T::of(entry(i, j)));
    for atoms in [4, 6] {
        let start =
            Dictionary::new(Mat::from_fn(atoms, 4, |_, j| T::of(f64::from(j == 0)))).unwrap();
        let ksvd = KSvd::new(atoms).sparsity(1).fit_from(&start, &signals);
        for learned in [ksvd, Online::new(atoms).sparsity(1).fit_from(&start, &signals)] {
            let learned = learned.unwrap();
            assert!(learned.report().residual < 4.0 * T::EPS, "{learned:?}");
            assert_eq!(learned.unused_atoms().len(), atoms - 4);
        }
    }

    let (signals, folder) = (
        Mixtures::new(900, 11, 23, 3).generate::<T>().unwrap().signals,
        tempfile::tempdir().unwrap(),
    );
    let (ksvd, path) = (KSvd::new(23).sparsity(3), folder.path().join("half"));
    ksvd.iterations(5).fit(&signals).unwrap().dictionary().save(&path).unwrap();
    let resumed = ksvd.iterations(5).fit_from(&Dictionary::load(&path).unwrap(), &signals).unwrap();
    assert_eq!(
        resumed.dictionary().atoms(),
        ksvd.iterations(10).fit(&signals).unwrap().dictionary().atoms()
    );
}

#[test]
fn of_the_coders() {
    coders::<f32>();
    coders::<f64>();
}

#[test]
fn of_the_learners() {
    learners::<f32>();
    learners::<f64>();
}
