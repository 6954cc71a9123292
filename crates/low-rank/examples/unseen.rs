//! Learns from damaged samples with IRPCA, and cleans others that it has never seen.
#![expect(clippy::print_stdout, reason = "an example shows its results")]

use low_rank::{
    Irpca, MatRef,
    planted::{Errors, Planted},
};

fn main() -> low_rank::Result<()> {
    let planted = Planted::new(400, 5000, 5).errors(Errors::Uniform(10.0)).generate::<f32>()?;
    let ((training, unseen), truth) =
        (planted.data.split_at_row(300), planted.low_rank.subrows(300, 100));

    let model = Irpca::new().fit(training)?;
    println!("λ = {:.1e}: {}", model.lambda(), model.report());

    let error = |samples: MatRef<'_, f32>| (samples - truth).norm_l2() / truth.norm_l2();
    let cleaned = model.transform(unseen)?;
    println!(
        "error of the unseen samples: {:.3} before, {:.3} after",
        error(unseen),
        error(cleaned.as_ref())
    );
    Ok(())
}
