//! The options that the sparse-coding commands share.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;
use matrix_io::Reader;
use sparse_coding::{
    Coder, Dictionary, Encoder, Lasso, Mat, Omp, Real, Rule,
    model_file::{self, Model},
};

use super::given;
use crate::job::Job;

#[derive(clap::Args)]
pub(super) struct Atoms {
    /// An array with an atom a row, or the model.subspace of `learn` or `encode`
    #[arg(long, value_name = "FILE")]
    dictionary: Option<PathBuf>,

    /// The array to take from that file
    #[arg(long, value_name = "NAME", requires = "dictionary")]
    dictionary_var: Option<String>,

    /// Take that array's columns as the atoms
    #[arg(long, requires = "dictionary")]
    transpose_dictionary: bool,
}

impl Atoms {
    pub(super) fn read<T: Real>(&self, job: &mut Job<'_>) -> Result<Option<Dictionary<T>>> {
        let Some(path) = &self.dictionary else { return Ok(None) };
        let dictionary = if is_model(path) {
            if model_file::header(path)?.scalar == f32::NAME {
                load::<f32, T>(path)?
            } else {
                load::<f64, T>(path)?
            }
        } else {
            let reader = self
                .dictionary_var
                .iter()
                .fold(Reader::new().transpose(self.transpose_dictionary), Reader::variable);
            // As text, so that no hint names the options of the main input.
            let read = reader.read::<T>(path).map_err(|error| anyhow::anyhow!("{error}"));
            let atoms = read.context("in --dictionary")?;
            let (count, length) = atoms.matrix().shape();
            job.say(&format!(
                "{}: {count} atoms x {length} features ({})",
                path.display(),
                atoms.description()
            ));
            Dictionary::new(atoms.matrix())?
        };
        job.note_file("dictionary", path)?;
        Ok(Some(dictionary))
    }
}

pub(super) fn is_model(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("subspace"))
}

fn load<Saved: Real, T: Real>(path: &Path) -> Result<Dictionary<T>> {
    let saved = if model_file::header(path)?.kind == Dictionary::<Saved>::KIND {
        Dictionary::<Saved>::load(path)?
    } else {
        Encoder::<Saved>::load(path)?.dictionary().clone()
    };
    let atoms = saved.atoms();
    Ok(Dictionary::new(Mat::from_fn(atoms.nrows(), atoms.ncols(), |i, j| {
        T::of(atoms[(i, j)].widen())
    }))?)
}

#[derive(clap::Args)]
#[command(next_help_heading = "Coding")]
pub(super) struct Coding {
    /// OMP: the most atoms in a code [default for learn: an eighth of the features, up to 16]
    #[arg(long, value_name = "N")]
    sparsity: Option<usize>,

    /// OMP: stop once a residual's Euclidean length is at most this
    #[arg(long, value_name = "E")]
    max_error: Option<f64>,

    /// OMP: how the next atom is picked
    #[arg(long, value_enum, default_value_t = RuleName::OrderRecursive, ignore_case = true)]
    rule: RuleName,

    /// The lasso, with this weight of the l1 norm
    #[arg(long, value_name = "LAMBDA", conflicts_with_all = ["sparsity", "max_error", "rule"])]
    lasso: Option<f64>,

    /// Lasso: the weight of half the squared norm, for the elastic net
    #[arg(long, requires = "lasso", conflicts_with_all = ["sparsity", "max_error"])]
    ridge: Option<f64>,

    /// Lasso: allow no negative weights
    #[arg(long, requires = "lasso", conflicts_with_all = ["sparsity", "max_error"])]
    non_negative: bool,

    /// Lasso: the duality gap of each code [default: 1e-8; 1e-4 in f32]
    #[arg(long, requires = "lasso", conflicts_with_all = ["sparsity", "max_error"])]
    tolerance: Option<f64>,
}

#[derive(Clone, Copy, ValueEnum)]
enum RuleName {
    /// The atom that lowers the residual most
    OrderRecursive,
    /// The atom at the smallest angle to the residual
    Correlation,
}

impl Coding {
    pub(super) fn coder(&self, job: &Job<'_>) -> Coder {
        let rule = match self.rule {
            RuleName::OrderRecursive => Rule::OrderRecursive,
            RuleName::Correlation => Rule::Correlation,
        };
        let coder: Coder = match self.lasso {
            Some(lambda) => {
                given!(Lasso::new(lambda).non_negative(self.non_negative), self, ridge, tolerance)
                    .into()
            }
            None => given!(Omp::new().rule(rule), self, sparsity, max_error).into(),
        };
        coder.missing(job.options.missing())
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Patches")]
pub(super) struct PatchOptions {
    /// The side of a patch [default: 8]
    #[arg(long, value_name = "N")]
    pub(super) patch_size: Option<usize>,

    /// The atoms for brightness [default: four for each pixel of a patch]
    #[arg(long, value_name = "N", conflicts_with = "dictionary")]
    pub(super) atoms: Option<usize>,

    /// The most atoms for a patch
    #[arg(long, value_name = "N")]
    pub(super) sparsity: Option<usize>,

    /// The iterations of K-SVD; 0 keeps the DCT, or the --dictionary [default: 10]
    #[arg(long = "max-iterations", alias = "iterations", value_name = "N")]
    pub(super) iterations: Option<usize>,

    /// The most patches to learn from
    #[arg(long, value_name = "N")]
    pub(super) training_patches: Option<usize>,

    #[command(flatten)]
    pub(super) start: Atoms,
}
