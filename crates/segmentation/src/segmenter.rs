//! One call from pixels to regions.

use cluster::{Expression, HalfNorm};
use core_linalg::{Control, Report, Result, Stages, check};
use serde::{Deserialize, Serialize};

use crate::{
    Level, Pixels, Regions, Slic, affinity, features,
    hierarchy::{self, Merge},
    lab::{Lab, squared_distance},
    pixels::Source,
    regions::adjacency,
};

/// A larger image is reduced to this many pixels, at which textures have the scale of the training images.
const WORKING_PIXELS: usize = 250_000;
/// In an image with fewer pixels to a superpixel, a speck may be a segment, and is not filtered out.
const FILTERED_FROM: usize = 16;
/// The coefficients of the superpixels are held as a square matrix.
const MOST_SUPERPIXELS: usize = 8000;
/// Regions stay apart if merging them costs more. On photographs that leaves about eight.
const THRESHOLD: f64 = 0.28;

/// Settings for segmenting an image.
///
/// It finds superpixels and their histograms, writes each by its neighbours, and embeds the graph of
/// those coefficients by its normalised cuts. Neighbours are then merged, the most alike first, which
/// gives segments at every level from coarse to fine.
///
/// ```
/// use segmentation::{Pixels, Segmenter};
///
/// let values: Vec<u8> = (0..60 * 80).map(|at| if at % 80 < 30 { 40 } else { 200 }).collect();
/// let found = Segmenter::new().segments(2).fit(Pixels::new(&values, (60, 80, 1))?)?;
/// assert_eq!(found.regions().sizes(), [60 * 30, 60 * 50]);
/// assert_eq!(found.level(1).count(), 1);
/// # Ok::<(), segmentation::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Segmenter {
    segments: Option<usize>,
    superpixels: usize,
    expression: Expression,
}

/// The segments of an image, and the hierarchy around them.
#[derive(Clone, Debug)]
pub struct Segmentation {
    regions: Regions,
    superpixels: Regions,
    /// Among the superpixels at the working size, which may be a few more.
    merges: Vec<Merge>,
    /// The number there of each superpixel.
    numbers: Vec<u32>,
    report: Report,
}

impl Default for Segmenter {
    fn default() -> Self {
        Self { segments: None, superpixels: 700, expression: HalfNorm::new().into() }
    }
}

impl Segmenter {
    /// The default settings, which estimate the number of segments.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of segments, at most that of the superpixels. Parts that look the same stay together.
    pub fn segments(self, count: usize) -> Self {
        Self { segments: Some(count), ..self }
    }

    /// About how many superpixels there are. The default is 700.
    pub fn superpixels(self, count: usize) -> Self {
        Self { superpixels: count, ..self }
    }

    /// How each superpixel is written by the others. The default is [`HalfNorm`].
    pub fn expression(self, expression: impl Into<Expression>) -> Self {
        Self { expression: expression.into(), ..self }
    }

    /// Segments an `image`.
    ///
    /// # Errors
    ///
    /// A setting is out of range, or the self-expression does not converge.
    pub fn fit<T: Level>(&self, image: Pixels<'_, T>) -> Result<Segmentation> {
        self.fit_with(image, Control::idle())
    }

    /// [`fit`](Self::fit) with progress, cancellation or a time limit for the self-expression.
    ///
    /// # Errors
    ///
    /// As for `fit`.
    pub fn fit_with<T: Level>(
        &self,
        image: Pixels<'_, T>,
        control: &Control<'_>,
    ) -> Result<Segmentation> {
        self.fit_source(&image, control)
    }

    fn fit_source(&self, source: &dyn Source, control: &Control<'_>) -> Result<Segmentation> {
        let wanted = check::count("the number of superpixels", self.superpixels, MOST_SUPERPIXELS)?;
        self.segments
            .map(|count| check::count("the number of segments", count, wanted))
            .transpose()?;
        let mut image = Lab::new(source, WORKING_PIXELS);
        if image.height * image.width >= FILTERED_FROM * wanted {
            image = image.median();
        }
        let superpixels = Slic::new(wanted).fit_lab(&image)?;
        let counts = features::counts(&image, &superpixels);
        let borders = superpixels.borders(|a, b| contrast(&image, a, b));

        let roots = Vec::from_iter(counts.iter().map(features::roots));
        let adjacency = adjacency(counts.len(), &borders)?;
        let stages = Stages::start(control);
        let express = |control: &Control<'_>| {
            affinity::express(&self.expression, &roots, &adjacency, control)
        };
        let coefficients = stages.run(0.0..1.0, express)?;
        let places =
            affinity::embedding(&affinity::links(&roots, &borders, &adjacency, &coefficients)?)?;
        let merges = hierarchy::merges(&counts, &superpixels.sizes(), &borders, &places);

        let (superpixels, numbers) = image.enlarge(superpixels, source);
        let estimate = 1 + merges.iter().filter(|merge| merge.cost > THRESHOLD).count();
        let regions = level(&superpixels, &numbers, &merges, self.segments.unwrap_or(estimate));
        stages.finish(coefficients.report().clone(), |report| Segmentation {
            regions,
            superpixels,
            merges,
            numbers,
            report,
        })
    }
}

/// Between neighbouring pixels, from one farther out on each side, since a real edge is never quite sharp.
fn contrast(image: &Lab, a: usize, b: usize) -> f64 {
    let is_across = b - a == 1 && image.width > 1;
    let (place, length) =
        if is_across { (a % image.width, image.width) } else { (a / image.width, image.height) };
    let (before, after) =
        (a - (b - a) * usize::from(place > 0), b + (b - a) * usize::from(place + 2 < length));
    f64::from(squared_distance(image.at(before), image.at(after)).sqrt())
}

fn level(superpixels: &Regions, numbers: &[u32], merges: &[Merge], segments: usize) -> Regions {
    let free = merges.partition_point(|merge| merge.cost == 0.0);
    let groups = hierarchy::groups(
        merges.len() + 1,
        &merges[..(merges.len() + 1).saturating_sub(segments.max(1)).max(free)],
    );
    superpixels.grouped(&Vec::from_iter(numbers.iter().map(|&number| groups[number as usize])))
}

impl Segmentation {
    /// The segments.
    pub fn regions(&self) -> &Regions {
        &self.regions
    }

    /// The level of the hierarchy with this many segments, or the nearest one. Each segment lies
    /// within one of any coarser level.
    pub fn level(&self, segments: usize) -> Regions {
        level(&self.superpixels, &self.numbers, &self.merges, segments)
    }

    /// What it costs to merge down to one segment, to two, and so on.
    pub fn costs(&self) -> Vec<f64> {
        self.merges.iter().rev().map(|merge| merge.cost).collect()
    }

    /// The finest level.
    pub fn superpixels(&self) -> &Regions {
        &self.superpixels
    }

    /// How the self-expression ended.
    pub fn report(&self) -> &Report {
        &self.report
    }
}
