//! Gathers moments from batches, and fits three models to them.
#![allow(clippy::print_stdout)]

use classical::{FactorAnalysis, Lda, Mat, Moments, Pca};

fn main() -> classical::Result<()> {
    let mut moments = Moments::new();
    for batch in 0..10 {
        let labels = Vec::from_iter((0..1000).map(|i| i % 3));
        let noise = |i: usize, j: usize| (((1000 * batch + i) * (j + 2)) as f64).sin();
        let samples = Mat::from_fn(1000, 6, |i, j| 1e9 + (labels[i] * j) as f64 + noise(i, j));
        moments.update_labelled(&samples, &labels)?;
    }
    let pca = Pca::new().variance(0.95).fit_moments(&moments)?;
    println!("PCA: shares of the variance {:.3?}", pca.variance_ratios());
    let factors = FactorAnalysis::new(1).fit_moments(&moments)?;
    println!("one factor: noise {:.3?}; {}", factors.noise_variances(), factors.report());
    println!("LDA: shares {:.3?}", Lda::new().fit_moments(&moments)?.variance_ratios());
    Ok(())
}
