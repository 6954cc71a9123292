//! What holds for every coder: the same bits on every path, budgets and errors.

use std::sync::atomic::AtomicBool;

use core_linalg::random::Random;
use sparse_coding::{Coder, Control, Dictionary, Lasso, Mat, Missing, Omp, Result, Sparse, Stop};

use crate::{dense, rows};

#[test]
fn a_code_has_the_same_bits_alone_and_among_others() {
    let mut random = Random::new(1);
    let (atoms, signals): (Mat<f32>, Mat<f32>) =
        (random.normal_matrix(333, 37), random.normal_matrix(5000, 37));
    for coder in [Coder::from(Omp::new().sparsity(7)), Lasso::new(6.0).into()] {
        let all = Dictionary::new(&atoms).unwrap().encode(&signals, coder).unwrap();
        for row in [0, 23, 4999] {
            // A new dictionary has no Gram matrix yet.
            let alone =
                Dictionary::new(&atoms).unwrap().encode(signals.subrows(row, 1), coder).unwrap();
            assert_eq!(alone.matrix().row(0), all.matrix().row(row));
        }
    }
}

#[test]
fn decoding_is_the_product_with_the_atoms() {
    let mut random = Random::new(1);
    let (atoms, signals): (Mat<f64>, Mat<f64>) =
        (random.normal_matrix(30, 13), random.normal_matrix(600, 13));
    let dictionary = Dictionary::new(&atoms).unwrap();
    let codes = dictionary.encode(&signals, Omp::new().sparsity(4)).unwrap();
    let decoded = dictionary.decode(codes.matrix()).unwrap();
    assert!((&decoded - dense(&codes) * atoms).norm_max() < 1e-12);
    assert!(
        ((decoded - &signals).norm_l2() / signals.norm_l2() - codes.report().residual).abs()
            < 1e-12
    );
}

#[test]
fn the_dct_is_a_basis_or_spans_one() {
    let basis = Dictionary::<f64>::dct((4, 6), 24).unwrap();
    assert!(
        (basis.atoms() * basis.atoms().transpose() - Mat::<f64>::identity(24, 24)).norm_max()
            < 1e-12
    );
    for (shape, count) in [((8, 8), 256), ((8, 8), 101), ((1, 30), 77), ((5, 1), 9), ((3, 7), 50)] {
        let (dictionary, length) =
            (Dictionary::<f64>::dct(shape, count).unwrap(), shape.0 * shape.1);
        assert_eq!(dictionary.atoms().shape(), (count, length));
        for (index, atom) in dictionary.atoms().row_iter().enumerate() {
            assert!(
                (atom.norm_l2() - 1.0).abs() < 1e-12 && (atom.sum().abs() < 1e-12) == (index > 0)
            );
        }
        dictionary.encode(Mat::identity(length, length), Omp::new().max_error(1e-6)).unwrap();
    }
}

#[test]
fn after_a_cancellation_the_rest_have_empty_codes() {
    let (signals, flag) =
        (Mat::<f64>::from_fn(300_000, 2, |_, j| 3.0 + j as f64), AtomicBool::new(true));
    let dictionary = Dictionary::new(Mat::identity(2, 2)).unwrap();
    let codes = dictionary
        .encode_with(&signals, Lasso::new(1.0), &Control::new().cancel_on(&flag))
        .unwrap();
    assert_eq!((codes.report().stop, codes.report().gap), (Stop::Cancelled, None));
    assert_eq!(
        (codes.matrix().row(0).1, codes.matrix().row(299_999).1),
        (&[2.0, 3.0][..], &[][..])
    );
    assert_eq!(codes.errors()[299_999], 5.0);
}

#[track_caller]
pub(crate) fn assert_error<R>(result: Result<R>, words: &str) {
    let message = result.map(drop).unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn errors_name_their_cause() {
    let dictionary = Dictionary::new(rows::<f32>(&[&[1e-30, 0.0]])).unwrap();
    let encode = |signals: &[&[f64]], coder: Coder| dictionary.encode(rows::<f32>(signals), coder);
    let (omp, fine): (Omp, &[&[f64]]) = (Omp::new(), &[&[1.0, 0.0], &[1.0, 2.0]]);
    assert_error(
        Dictionary::new(rows::<f32>(&[&[1.0, f64::NAN]])),
        "in the dictionary, the entry at row 0, column 1",
    );
    assert_error(Dictionary::<f32>::dct((8, 8), usize::MAX), "the number of atoms is");
    assert_error(encode(&[&[1.0]], omp.into()), "features of the signals is 1, but must be 2");
    assert_error(encode(fine, omp.sparsity(0).into()), "sparsity is 0");
    assert_error(encode(fine, omp.max_error(-1.0).into()), "max_error is -1.0");
    assert_error(
        encode(fine, omp.max_error(1.0).into()),
        "at least 2.000e0, which is as near as the atoms come to row 1",
    );
    assert_error(encode(fine, Lasso::new(0.0).into()), "lambda is 0.0");
    assert_error(encode(fine, Lasso::new(1.0).ridge(f64::NAN).into()), "ridge is NaN");
    assert_error(encode(&[&[1e30, 0.0]], omp.into()), "too large for f32");
    assert_error(
        encode(&[&[1.0, 1.0], &[f64::NAN; 2]], omp.missing(Missing::Nan).into()),
        "every entry of row 1",
    );
    assert_error(
        encode(&[&[f64::NAN, f64::INFINITY]], omp.missing(Missing::Nan).into()),
        "column 1 (counting from 0) is inf",
    );
    assert_error(
        dictionary.encode_excluding(rows::<f32>(fine), omp, &[None, Some(1)], Control::idle()),
        "an excluded atom is 1",
    );
    assert_error(
        dictionary.decode(&Sparse::from_triplets((1, 2), &[]).unwrap()),
        "atoms in the codes is 2",
    );
}
