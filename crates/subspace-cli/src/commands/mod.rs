//! The commands. A new one is a file that implements [`Command`], named here and in the last line.

mod apply;
mod atoms;
mod cca;
mod cluster;
mod complete;
mod denoise;
mod encode;
mod factor;
mod ica;
mod inpaint;
mod inspect;
mod irpca;
mod kernels;
mod lda;
mod learn;
mod lrr;
mod outliers;
mod pca;
mod rpca;
mod segment;

use std::process::ExitCode;

use anyhow::Result;
use low_rank::Real;

use crate::{job::Job, options::Common};

trait Command {
    fn run<T: Real>(&self, job: Job<'_>) -> Result<ExitCode>;

    fn runs_in_f32(&self, common: &Common) -> Result<bool> {
        Ok(common.f32)
    }

    /// Whether `--missing` would let NaN through.
    fn takes_missing(&self) -> bool {
        false
    }
}

fn run(command: &impl Command, common: &Common) -> Result<ExitCode> {
    let job = Job::start(common)?;
    if command.runs_in_f32(common)? { command.run::<f32>(job) } else { command.run::<f64>(job) }
}

/// Calls the builder method of the same name for each of these options that was given.
macro_rules! given {
    ($settings:expr, $command:expr, $($option:ident),*) => {{
        let settings = $settings;
        $(let settings = $command.$option.into_iter().fold(settings, |all, value| all.$option(value));)*
        settings
    }};
}

use given;

/// Fails if one of these options was given where it has no meaning.
fn refuse(options: &[(&str, bool)], reason: &str) -> Result<()> {
    match options.iter().find(|option| option.1) {
        Some((name, _)) => anyhow::bail!("--{name} {reason}"),
        None => Ok(()),
    }
}

macro_rules! commands {
    ($($file:ident::$name:ident),*) => {
        #[derive(clap::Subcommand)]
        pub(crate) enum Any {
            $(#[command(about = $file::ABOUT, after_help = $file::EXAMPLES)]
            #[group(skip)]
            $name {
                #[command(flatten)]
                command: $file::$name,
                #[command(flatten)]
                common: Common,
            },)*
            #[command(about = inspect::ABOUT, after_help = inspect::EXAMPLES)]
            Inspect(inspect::Inspect),
        }

        impl Any {
            pub(crate) fn run(&self) -> Result<ExitCode> {
                match self {
                    $(Self::$name { command, common } => run(command, common),)*
                    Self::Inspect(command) => command.run(),
                }
            }

            pub(crate) fn takes_missing(&self) -> bool {
                match self {
                    $(Self::$name { command, .. } => command.takes_missing(),)*
                    Self::Inspect(_) => false,
                }
            }
        }
    };
}

commands!(
    pca::Pca,
    factor::Factor,
    ica::Ica,
    cca::Cca,
    lda::Lda,
    rpca::Rpca,
    irpca::Irpca,
    lrr::Lrr,
    outliers::Outliers,
    complete::Complete,
    encode::Encode,
    learn::Learn,
    denoise::Denoise,
    inpaint::Inpaint,
    cluster::Cluster,
    segment::Segment,
    apply::Apply
);
