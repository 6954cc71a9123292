//! What is benchmarked: every method, at three sizes, in `f32` and `f64`, on planted input.

mod case;
mod classical_methods;
mod clustering;
mod coding;
mod files;
mod linalg;
mod low_rank_methods;
mod segmenting;

pub use case::{Answer, Case, Evidence, Job};
use case::{Size, Suite};
use core_linalg::Real;
use segmentation::Level;

/// All cases, each named `crate/method/precision/size`. None has made its input yet.
pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for size in [Size::Tiny, Size::Small, Size::Large] {
        add_all::<f32>(&mut cases, size);
        add_all::<f64>(&mut cases, size);
    }
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    cases
}

fn add_all<T: Real + Level>(cases: &mut Vec<Case>, size: Size) {
    let families: [(_, fn(&mut Suite<'_>)); _] = [
        ("classical", classical_methods::add::<T>),
        ("cluster", clustering::add::<T>),
        ("core-linalg", linalg::add::<T>),
        ("low-rank", low_rank_methods::add::<T>),
        ("matrix-io", files::add::<T>),
        ("segmentation", segmenting::add::<T>),
        ("sparse-coding", coding::add::<T>),
    ];
    for (family, add) in families {
        add(&mut Suite { cases, family, precision: T::NAME, size });
    }
}
