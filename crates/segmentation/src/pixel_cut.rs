//! Normalised cuts on the pixels themselves.

use cluster::NCut;
use core_linalg::{Result, check};
use serde::{Deserialize, Serialize};

use crate::{
    Level, Pixels, Regions,
    lab::{Lab, squared_distance},
    pixels::Source,
    regions::graph_of,
};

/// The paper's σ of place, in pixels.
const SPREAD: f64 = 4.0;
/// No link is weaker, so that a single odd pixel is not the best cut.
const WEAKEST: f64 = 1e-3;

/// Settings for Shi and Malik's (2000) segmentation: pixels within a radius are linked by
/// exp(−‖Δcolour‖²/σ² − ‖Δplace‖²/16), and the graph is cut in two again and again.
///
/// ```
/// let values: Vec<u8> = (0..20 * 30).map(|at| if at % 30 < 10 { 40 } else { 200 }).collect();
/// let found = segmentation::PixelNCut::new().fit(segmentation::Pixels::new(&values, (20, 30, 1))?)?;
/// assert_eq!(found.sizes(), [200, 400]);
/// # Ok::<(), segmentation::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct PixelNCut {
    segments: Option<usize>,
    sigma: f64,
    radius: usize,
    working_pixels: usize,
}

impl Default for PixelNCut {
    fn default() -> Self {
        Self { segments: None, sigma: 8.0, radius: 3, working_pixels: 6400 }
    }
}

impl PixelNCut {
    /// Cuts until the paper's rule stops it.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of segments.
    pub fn segments(self, count: usize) -> Self {
        Self { segments: Some(count), ..self }
    }

    /// The σ of colour, in Lab. The default is 8.
    pub fn sigma(self, sigma: f64) -> Self {
        Self { sigma, ..self }
    }

    /// The radius of the links. The default is 3.
    pub fn radius(self, pixels: usize) -> Self {
        Self { radius: pixels, ..self }
    }

    /// A larger image is reduced to this many pixels for the cuts. The default is 6,400.
    pub fn working_pixels(self, count: usize) -> Self {
        Self { working_pixels: count, ..self }
    }

    /// Segments an `image`. A flat one is one segment.
    ///
    /// # Errors
    ///
    /// A setting is out of range, or the eigensolver does not converge.
    pub fn fit<T: Level>(&self, image: Pixels<'_, T>) -> Result<Regions> {
        self.fit_source(&image)
    }

    fn fit_source(&self, source: &dyn Source) -> Result<Regions> {
        let (sigma, radius) =
            (check::positive("sigma", self.sigma)?, check::count("the radius", self.radius, 16)?);
        let image = Lab::new(source, check::count("working_pixels", self.working_pixels, 1 << 20)?);
        let (width, count) = (image.width, image.height * image.width);
        let link = |a: usize, b: usize| {
            let apart =
                (a / width).abs_diff(b / width).pow(2) + (a % width).abs_diff(b % width).pow(2);
            let colour =
                (-f64::from(squared_distance(image.at(a), image.at(b))) / sigma / sigma).exp();
            let weight = colour.max(WEAKEST) * (-(apart as f64) / SPREAD / SPREAD).exp();
            (a < b && apart <= radius * radius).then_some(([a as u32, b as u32], weight))
        };
        let around = |a: usize| {
            let (lines, x) = (a / width..image.height.min(a / width + radius + 1), a % width);
            lines.flat_map(move |y| {
                (x.saturating_sub(radius)..width.min(x + radius + 1))
                    .map(move |x| (a, y * width + x))
            })
        };
        let graph = graph_of(count, (0..count).flat_map(around).filter_map(|(a, b)| link(a, b)))?;
        let is_flat = (0..count).all(|pixel| squared_distance(image.at(pixel), image.at(0)) < 1e-6);
        let segments = if is_flat { Some(1) } else { self.segments };
        let found = segments.into_iter().fold(NCut::new(), NCut::clusters).fit_graph(&graph)?;
        Ok(image
            .enlarge(Regions::new(found.labels().iter().copied(), (image.height, width))?, source)
            .0)
    }
}
