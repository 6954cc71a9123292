//! The options that choose a kernel.

use anyhow::Result;
use classical::Kernel;

use super::refuse;

#[derive(clap::Args)]
#[command(next_help_heading = "Kernel")]
pub(crate) struct Kernels {
    /// Use the method's kernel form
    #[arg(long, value_enum, ignore_case = true)]
    kernel: Option<Name>,

    /// The kernel's γ [default: from the data]
    #[arg(long, requires = "kernel")]
    gamma: Option<f64>,

    /// The polynomial's degree [default: 3]
    #[arg(long, value_name = "N", requires = "kernel")]
    degree: Option<u32>,

    /// The polynomial's offset [default: 1]
    #[arg(long, requires = "kernel")]
    offset: Option<f64>,

    /// Work in the span of this many samples (Nyström), for large input
    #[arg(long, value_name = "N", requires = "kernel")]
    pub(super) landmarks: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Name {
    /// exp(−γ·‖x − y‖²)
    Rbf,
    /// exp(−γ·‖x − y‖₁)
    Laplacian,
    /// (γ·x·y + offset)^degree
    Polynomial,
    /// x·y
    Linear,
    /// The input holds each sample's products with the samples of the fit
    Precomputed,
}

impl Kernels {
    pub(super) fn kernel(&self) -> Result<Option<Kernel>> {
        let Self { kernel: Some(name), gamma, degree, offset, .. } = *self else { return Ok(None) };
        if name != Name::Polynomial {
            refuse(
                &[("degree", degree.is_some()), ("offset", offset.is_some())],
                "needs --kernel polynomial",
            )?;
        }
        let has_none = matches!(name, Name::Linear | Name::Precomputed);
        refuse(&[("gamma", has_none && gamma.is_some())], "has no meaning for this kernel")?;
        Ok(Some(match name {
            Name::Rbf => Kernel::Rbf(gamma),
            Name::Laplacian => Kernel::Laplacian(gamma),
            Name::Polynomial => Kernel::Polynomial {
                degree: degree.unwrap_or(3),
                gamma,
                offset: offset.unwrap_or(1.0),
            },
            Name::Linear => Kernel::Linear,
            Name::Precomputed => Kernel::Precomputed,
        }))
    }
}
