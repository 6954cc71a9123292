//! `subspace segment`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Result, ensure};
use matrix_io::{Raster, Real};
use segmentation::{
    Expression, HalfNorm, LeastSquares, Lrr, PixelNCut, Pixels, Regions, Segmenter, Slic, Ssc,
};
use serde_json::json;

use super::{given, refuse};
use crate::job::Job;

const PICTURES: [&str; 2] = ["overlay.png", "mean_colours.png"];
const SUPERPIXELS: usize = 700;

pub(super) const ABOUT: &str = "Split a photograph into its regions";
pub(super) const EXAMPLES: &str = "\
Writes labels (height x width, from 0), overlay.png, mean_colours.png and report.json.

Examples:
  subspace segment photo.png --out regions
  subspace segment photo.png --segments 5 --out regions
  subspace segment photo.png --method slic --superpixels 1000 --out superpixels";

#[derive(clap::Args)]
pub(crate) struct Segment {
    /// A grey or colour image, or an array of height x width, or of height x width x 3
    input: PathBuf,

    /// The number of segments [default: estimated]
    #[arg(long, value_name = "K")]
    segments: Option<usize>,

    /// How each superpixel is written by the others, or another method
    #[arg(long, value_enum, default_value_t = Method::HalfNorm, ignore_case = true)]
    method: Method,

    /// About how many superpixels there are [default: 700]
    #[arg(long, value_name = "N")]
    superpixels: Option<usize>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Method {
    /// With the l½ penalty and a graph penalty
    HalfNorm,
    /// By low-rank representation
    Lrr,
    /// By sparse subspace clustering
    Ssc,
    /// By least squares
    Lsr,
    /// Normalised cuts on the pixels
    Ncut,
    /// The superpixels alone
    Slic,
}

impl super::Command for Segment {
    fn run<T: Real>(&self, mut job: Job<'_>) -> Result<ExitCode> {
        // `f32` holds every picture file exactly, in half the memory; an array may need more.
        let is_array = self.input.extension().is_some_and(|ending| {
            ["npy", "npz", "mat"].iter().any(|known| ending.eq_ignore_ascii_case(known))
        });
        if is_array && !job.options.f32 {
            let image = job.read_image::<f64>(&self.input)?.0;
            self.segment(Pixels::new(image.values(), image.shape())?, job)
        } else {
            let image = job.read_image::<f32>(&self.input)?.0;
            self.segment(Pixels::new(image.values(), image.shape())?, job)
        }
    }
}

impl Segment {
    fn segment<T: segmentation::Level>(
        &self,
        image: Pixels<'_, T>,
        mut job: Job<'_>,
    ) -> Result<ExitCode> {
        ensure!(
            job.options.missing() == low_rank::Missing::Reject,
            "segment takes no missing pixels"
        );
        job.output.reserve(&["labels"], &PICTURES, &[])?;
        let expression: Expression = match self.method {
            Method::HalfNorm => HalfNorm::new().into(),
            Method::Lrr => Lrr::new().into(),
            Method::Ssc => Ssc::new().into(),
            Method::Lsr => LeastSquares::new().into(),
            Method::Ncut => {
                refuse(&[("superpixels", self.superpixels.is_some())], "has no meaning for ncut")?;
                let ncut = given!(PixelNCut::new(), self, segments);
                let regions = job.time(|| ncut.fit(image))?;
                write(&mut job, &regions, image)?;
                return job.finish("segment", &json!({ "ncut": ncut }), None);
            }
            Method::Slic => {
                refuse(&[("segments", self.segments.is_some())], "has no meaning for slic")?;
                let slic = Slic::new(self.superpixels.unwrap_or(SUPERPIXELS));
                let regions = job.time(|| slic.fit(image))?;
                write(&mut job, &regions, image)?;
                return job.finish("segment", &json!({ "slic": slic }), None);
            }
        };
        let segmenter =
            given!(Segmenter::new().expression(expression), self, segments, superpixels);
        let found = job.fit(|control| segmenter.fit_with(image, control))?;
        write(&mut job, found.regions(), image)?;
        job.finish("segment", &segmenter, Some(found.report()))
    }
}

fn write<T: segmentation::Level>(
    job: &mut Job<'_>,
    regions: &Regions,
    image: Pixels<'_, T>,
) -> Result<()> {
    let (height, width) = regions.shape();
    job.record("segments", json!(regions.count()));
    job.counts("sizes", &regions.sizes());
    for (name, paint) in PICTURES.into_iter().zip([Regions::overlay, Regions::mean_colours]) {
        let mut values = paint(regions, image)?;
        values.iter_mut().for_each(|value| *value *= 255.0);
        let picture = Raster {
            values,
            shape: (height, width, 3),
            white: Some(255.0),
            description: name.into(),
        };
        job.output.picture(name, picture.to_png()?)?;
    }
    job.output.labels(
        &Vec::from_iter(regions.labels().iter().map(|&label| label as usize)),
        (height, width),
        &[],
    )
}
