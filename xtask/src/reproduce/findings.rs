//! What an experiment records: checks with their verdicts, and things to look at.

use std::ops::RangeInclusive;

use anyhow::{Context, Result};
use cluster::Clustering;
use matrix_io::{MatRef, Raster};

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

    /// Checks a percentage against the `range` that is required of it.
    pub(super) fn percentage(
        &mut self,
        what: &str,
        source: Source<'_>,
        range: RangeInclusive<f64>,
        ours: f64,
    ) {
        let required = match (*range.start(), *range.end()) {
            (0.0, most) => format!("≤ {most:.2}%"),
            (least, 100.0) => format!("≥ {least:.2}%"),
            (least, most) => format!("{least:.2} to {most:.2}%"),
        };
        self.check(what, source, &required, &format!("{ours:.2}%"), range.contains(&ours));
    }

    /// Records a figure of which nothing is required.
    pub(super) fn note(&mut self, what: &str, published: &str, ours: &str) {
        self.checks.push([what, "", published, "", ours, ""].map(String::from).into());
    }

    /// The graph that was cut, sorted by the clusters found.
    pub(super) fn affinity(&mut self, caption: &str, found: &Clustering) -> Result<()> {
        let cells = found.sorted_affinity(480).context("no graph was cut")?;
        let grey = |y, x| 1.0 - f64::sqrt(cells[(y, x)]);
        self.picture(caption, &Raster::from_fn(cells.nrows(), cells.ncols(), grey))
    }

    /// Records that the experiment could not run to its end.
    pub(super) fn cut_short(&mut self, verdict: &str) {
        self.checks.push(["the experiment runs", "", "", "", "", verdict].map(String::from).into());
        self.misses += 1;
    }

    pub(super) fn picture(&mut self, caption: &str, image: &Raster<f32>) -> Result<()> {
        self.exhibits.push(Block::Picture { caption: caption.into(), png: image.to_png()? });
        Ok(())
    }

    /// A sheet of atoms that are grey squares.
    pub(super) fn atoms(&mut self, caption: &str, atoms: MatRef<'_, f64>) -> Result<()> {
        self.tiles(caption, atoms, atoms.ncols().isqrt())
    }

    /// A sheet of grey images of this `width`, one for each row.
    pub(super) fn tiles(
        &mut self,
        caption: &str,
        rows: MatRef<'_, f64>,
        width: usize,
    ) -> Result<()> {
        let png = Raster::tiles(rows, (rows.ncols() / width, width, 1)).to_png()?;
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
