//! Learning the atoms.

mod ksvd;
mod learned;
mod learner;
mod online;
mod renewal;
mod splitting;
mod sweep;
mod training;

pub use ksvd::{KSvd, Update};
pub use learned::Learned;
pub use learner::OnlineLearner;
pub use online::Online;
