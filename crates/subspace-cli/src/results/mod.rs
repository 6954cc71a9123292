//! The files of each kind of result. A command and `apply` write the same ones.

mod classes;
mod classical_files;
mod cluster_files;
mod coding_files;
mod low_rank_files;

pub(crate) use classes::{Classes, Truth};
pub(crate) use classical_files::*;
pub(crate) use cluster_files::*;
pub(crate) use coding_files::*;
pub(crate) use low_rank_files::*;

use low_rank::{Report, Stop};

/// Makes `total` the report of one more block: the worst of each figure, and the objectives' sum.
pub(crate) fn add_report(total: &mut Option<Report>, block: Report) {
    let Some(total) = total else { return *total = Some(block) };
    if !matches!(block.stop, Stop::Converged | Stop::Completed) {
        total.stop = block.stop;
    }
    total.iterations = total.iterations.max(block.iterations);
    total.residual = total.residual.max(block.residual);
    total.objective = total.objective.zip(block.objective).map(|(sum, more)| sum + more);
    total.gap = total.gap.zip(block.gap).map(|(widest, gap)| widest.max(gap));
}
