//! Rows and columns are matched by their place. Names, where there are any, must not gainsay that.

use std::{collections::HashSet, fs, path::Path};

use anyhow::{Result, bail};
use serde::Deserialize;

use crate::output::{MODEL, REPORT};

/// Fails if a name is in both lists but at different places. `first` is the place of their first.
pub(crate) fn check_order(
    what: &str,
    first: usize,
    [one, other]: [(&str, &[String]); 2],
) -> Result<()> {
    if one.1 == other.1 {
        return Ok(());
    }
    let known: HashSet<_> = one.1.iter().collect();
    let mut pairs = one.1.iter().zip(other.1).enumerate();
    match pairs.find(|(_, (own, name))| own != name && known.contains(name)) {
        Some((at, (own, name))) => bail!(
            "{what} {} is {own:?} in {}, but {name:?} in {}; put them in one order",
            first + at + 1,
            one.0,
            other.0
        ),
        None => Ok(()),
    }
}

/// The names that a fit saw, from the report beside its model.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Fitted {
    pub(crate) features: Vec<String>,
    pub(crate) classes: Vec<String>,
}

impl Fitted {
    /// None if the model has been taken from its folder.
    pub(crate) fn beside(model: &Path) -> Self {
        let report = fs::read(model.with_file_name(REPORT)).ok().filter(|_| model.ends_with(MODEL));
        report.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }
}
