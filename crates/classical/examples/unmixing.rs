//! Takes a mixture of two signals apart, and finds the radius of points by kernel PCA.
#![allow(clippy::print_stdout)]

use classical::{Ica, KernelPca, Mat, amari_error, view};

fn main() -> classical::Result<()> {
    let signals =
        Mat::from_fn(5000, 2, |i, k| [(0.03 * i as f64).sin(), (i % 41) as f64 / 20.0][k]);
    let mixing = view::row_major(&[1.0, 0.6, 0.4, -1.0], 2, 2)?;
    let model = Ica::new().fit(signals * mixing.transpose())?;
    println!("ICA: Amari error {:.4}; {}", amari_error(model.unmixing(), mixing)?, model.report());

    let rings =
        Mat::from_fn(400, 2, |i, j| (1 + 2 * (i % 2)) as f64 * (i as f64 + 1.57 * j as f64).cos());
    let scores = KernelPca::new(3).fit(&rings)?.transform(&rings)?;
    println!(
        "kernel PCA: the third score is {:.2} inside and {:.2} outside",
        scores[(0, 2)],
        scores[(1, 2)]
    );
    Ok(())
}
