//! Learns a dictionary from noisy signals, and fills the gaps in others that it has never seen.
#![expect(clippy::print_stdout, reason = "an example shows its results")]

use sparse_coding::{Mat, Missing, Omp, Online, planted::Mixtures};

fn main() -> sparse_coding::Result<()> {
    let planted = Mixtures::new(21_000, 64, 128, 4).decibels(30.0).generate::<f32>()?;
    let (training, unseen) = planted.signals.split_at_row(20_000);

    let learned = Online::new(128).sparsity(4).fit(training)?;
    let dictionary = learned.dictionary();
    println!("{}", learned.report());
    println!("found {} of the 128 atoms", planted.atoms_found(dictionary.atoms()));

    let gappy =
        Mat::from_fn(1000, 64, |i, j| if (i + j) % 3 == 0 { f32::NAN } else { unseen[(i, j)] });
    let codes = dictionary.encode(&gappy, Omp::new().sparsity(4).missing(Missing::Nan))?;
    let error = (dictionary.decode(codes.matrix())? - unseen).norm_l2() / unseen.norm_l2();
    println!(
        "with a third of their entries missing, unseen signals come back to within {error:.3}"
    );
    Ok(())
}
