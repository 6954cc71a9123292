//! Finding the code of each signal.
//!
//! | Module | Its one job |
//! | --- | --- |
//! | `settings` | What the caller asks for |
//! | `bank` | The atoms at unit length, and their Gram matrix |
//! | `span` | The factorisation of one signal's chosen atoms |
//! | `omp`, `lasso` | The choice of atoms and weights for one signal |
//! | `block` | A few signals, which share their products with the atoms |
//! | `batch` | The codes of a run of signals |
//! | `codes` | All signals, on all threads |

mod bank;
mod batch;
mod block;
mod codes;
mod lasso;
mod omp;
mod search;
mod settings;
mod span;

pub(crate) use bank::{Bank, MOST_ATOMS, normalize};
pub(crate) use batch::{Batch, Job};
pub use codes::Codes;
pub use settings::{Coder, Lasso, Omp, Rule};
