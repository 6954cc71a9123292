//! Finds five subspaces and their outliers with LRR, then sweeps λ.
#![expect(clippy::print_stdout, reason = "an example shows its results")]

use low_rank::{Lrr, planted::Union};

fn main() -> low_rank::Result<()> {
    let data = Union::new(5, 4, 100).samples_each(2000).outliers(12).generate::<f64>()?.data;

    let found = Lrr::new().fit(&data)?;
    println!("{} samples: {}", data.nrows(), found.report());
    println!("outliers: {:?}", found.outliers());

    // Z has 100 million entries, but any one is a product of two short rows.
    let coefficient = |i: usize, j: usize| found.left().row(i) * found.right().row(j).transpose();
    println!(
        "within a subspace {:.1e}, across two {:.1e}",
        coefficient(0, 1),
        coefficient(0, 2000)
    );

    let lambdas = [0.001, 0.003, 0.01, 0.1, 1.0];
    for (lambda, fit) in lambdas.iter().zip(Lrr::new().path(&data, &lambdas)?) {
        let fit = fit?;
        println!("λ = {lambda}: rank {}, {} outliers", fit.rank(), fit.outliers().len());
    }
    Ok(())
}
