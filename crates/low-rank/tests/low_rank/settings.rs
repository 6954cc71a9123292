use low_rank::{Mat, Missing, Rpca, RpcaSolver, foreground::Mask, planted::Planted};

#[test]
fn a_bad_setting_is_named_with_its_value_and_range() {
    for (rpca, message) in [
        (Rpca::new().lambda(-1.0), "lambda is -1.0, but must be finite and above 0"),
        (Rpca::new().noise(f64::NAN), "noise is NaN, but must be finite and above 0"),
        (Rpca::new().tolerance(1.0), "tolerance is 1.0, but must be above 0 and below 1"),
        (Rpca::new().max_iterations(0), "max_iterations is 0, but must be at least 1"),
        (Rpca::new().rank(4), "rank is 4, but must be from 1 to 3 for a 5 x 3 matrix"),
        (
            Rpca::new().rank(1).lambda(0.5),
            "lambda is 0.5, but must be left unset when the rank is given",
        ),
        (
            Rpca::new().noise(1.0).solver(RpcaSolver::Apg),
            "solver is Apg, but must be the default when rank or noise is given",
        ),
    ] {
        assert_eq!(rpca.fit(Mat::<f64>::ones(5, 3)).unwrap_err().to_string(), message);
    }
}

#[test]
fn a_wholly_missing_line_is_named() {
    let data = Mat::from_fn(5, 3, |_, j| if j == 1 { f64::NAN } else { 1.0 });
    let error = Rpca::new().missing(Missing::Nan).fit(&data).unwrap_err();
    assert_eq!(
        error.to_string(),
        "every entry of column 1 (counting from 0) is missing; remove that column"
    );
}

#[test]
fn extreme_weights_give_the_extreme_splits() {
    for (rows, columns) in [(12, 9), (130, 140)] {
        let data = Planted::new(rows, columns, 2).generate::<f64>().unwrap().data;
        for lambda in [1e-300, 1e-30, 1e-4] {
            let parts = Rpca::new().lambda(lambda).fit(&data).unwrap();
            assert!(parts.rank() == 0 && parts.sparse() == data, "{lambda}");
        }
        for lambda in [1.0, 1e30, 1e300] {
            let parts = Rpca::new().lambda(lambda).fit(&data).unwrap();
            assert!((parts.low_rank() - &data).norm_max() < 1e-6, "{lambda}");
        }
        assert_eq!(Rpca::new().noise(1e300).fit(&data).unwrap().rank(), 0);
    }
}

#[test]
fn the_median_filter_removes_specks_and_fills_holes() {
    let mask = |pixels: &str| {
        let frame = Mat::from_fn(1, 15, |_, j| f64::from(pixels.as_bytes()[j] == b'#'));
        Mask::beyond(frame.row(0), 5, 0.5).unwrap()
    };
    assert_eq!(
        mask(concat!("###..", "#.#.#", "###..")).median_filtered(1),
        mask(concat!("##...", "###..", "##..."))
    );
}
