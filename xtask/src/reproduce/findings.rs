//! What an experiment records: checks with their verdicts, and things to look at.

use anyhow::Result;
use matrix_io::{GreyImage, MatRef, Raster};

use crate::page::{Block, Table};

pub(super) const SOURCES: &str = "Source P: read in the paper or its authors' code. Source Q: as quoted or rerun in another paper. Source O: no published figure was available, so the check is our own.";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Quick,
    Full,
}

impl Form {
    pub(super) fn choose<T>(self, quick: T, full: T) -> T {
        if self == Self::Quick { quick } else { full }
    }
}

/// Where a figure comes from.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    /// The paper, which gives this figure.
    Paper(&'a str),
    /// Another paper, which gives this figure.
    Quoted(&'a str),
    Own,
}

pub(super) struct Findings {
    pub(super) checks: Table,
    pub(super) exhibits: Vec<Block>,
    misses: usize,
}

impl Findings {
    pub(super) fn new() -> Self {
        let checks = Table::new(&["Check", "Source", "Published", "Required", "Ours", "Verdict"]);
        Self { checks, exhibits: Vec::new(), misses: 0 }
    }

    pub(super) fn check(
        &mut self,
        what: &str,
        source: Source<'_>,
        required: &str,
        ours: &str,
        passed: bool,
    ) {
        let (mark, published) = match source {
            Source::Paper(figure) => ("P", figure),
            Source::Quoted(figure) => ("Q", figure),
            Source::Own => ("O", ""),
        };
        let verdict = if passed { "pass" } else { "MISS" };
        self.checks.push([what, mark, published, required, ours, verdict].map(String::from).into());
        self.misses += usize::from(!passed);
    }

    /// Records that the experiment could not run to its end.
    pub(super) fn cut_short(&mut self, verdict: &str) {
        self.checks.push(["the experiment runs", "", "", "", "", verdict].map(String::from).into());
        self.misses += 1;
    }

    pub(super) fn picture(&mut self, caption: &str, image: &GreyImage) -> Result<()> {
        self.exhibits.push(Block::Picture { caption: caption.into(), png: image.to_png()? });
        Ok(())
    }

    /// A sheet of atoms that are grey squares.
    pub(super) fn atoms(&mut self, caption: &str, atoms: MatRef<'_, f64>) -> Result<()> {
        let side = atoms.ncols().isqrt();
        let png = Raster::tiles(atoms, (side, side, 1)).to_png()?;
        self.exhibits.push(Block::Picture { caption: caption.into(), png });
        Ok(())
    }

    pub(super) fn plot(&mut self, caption: &str, svg: String) {
        self.exhibits.push(Block::Plot { caption: caption.into(), svg });
    }

    pub(super) fn passed(&self) -> bool {
        self.misses == 0 && !self.checks.rows.is_empty()
    }
}
