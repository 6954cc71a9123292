//! Clusters rings and subspaces with the same default call, and then by a published method.
#![allow(clippy::print_stdout)]

use cluster::{AutoCluster, Lrr, SubspaceClustering, planted, scores};

fn main() -> cluster::Result<()> {
    let rings = planted::rings::<f64>(3, 400, 0.05, 0);
    let subspaces = planted::subspaces::<f64>(6, 4, (100, 50), 0.1, 0)?;
    for (name, (samples, truth)) in [("rings", &rings), ("subspaces", &subspaces)] {
        let found = AutoCluster::new().fit(samples)?;
        let error = scores::error(truth, found.labels())?;
        println!("{name}: {} clusters, error {error:.3}", found.count());
        found.choice().inspect(|choice| println!("  by {choice}"));
    }

    let found = SubspaceClustering::new(Lrr::new()).clusters(6).fit(&subspaces.0)?;
    let dimensions: Vec<usize> = found.subspaces().iter().map(|one| one.dimension()).collect();
    println!("LRR: dimensions {dimensions:?}; {}", found.report());
    Ok(())
}
