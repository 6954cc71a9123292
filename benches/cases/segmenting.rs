use anyhow::Result;
use core_linalg::{Real, random::Random};
use segmentation::{Level, PixelNCut, Pixels, Regions, Scores, Segmenter, Slic};

use crate::case::{Evidence, Suite};

/// Six noisy rectangles of colour.
struct Scene<T> {
    values: Vec<T>,
    truth: Regions,
}

impl<T: Real + Level> Scene<T> {
    fn new((height, width): (usize, usize)) -> Result<Self> {
        let region = |at: usize| 3 * (2 * (at / width) / height) + 3 * (at % width) / width;
        let mut random = Random::new(0);
        let value = |at| T::of(((3 * region(at / 3) + at % 3) % 7) as f64 + random.uniform());
        Ok(Self {
            values: (0..3 * height * width).map(value).collect(),
            truth: Regions::new((0..height * width).map(region), (height, width))?,
        })
    }

    fn pixels(&self) -> segmentation::Result<Pixels<'_, T>> {
        let (height, width) = self.truth.shape();
        Pixels::new(&self.values, (height, width, 3))
    }

    fn judge(&self, found: &Regions) -> Result<Evidence> {
        Evidence::direct(Scores::of(found, std::slice::from_ref(&self.truth))?.voi)
    }
}

pub(crate) fn add<T: Real + Level>(suite: &mut Suite<'_>) {
    let (shape, count) = suite.pick([((8, 9), 6), ((24, 36), 40), ((600, 900), 400)]);
    let scene = move || Scene::<T>::new(shape);
    suite.add(
        "slic",
        scene,
        move |x| Slic::new(count).fit(x.pixels()?),
        |x, found| x.judge(&found),
    );
    suite.add(
        "segmenter",
        scene,
        move |x| Segmenter::new().superpixels(count).fit(x.pixels()?),
        |x, found| x.judge(found.regions()),
    );
    let shape = suite.pick([(8, 9), (12, 18), (60, 90)]);
    suite.add(
        "pixel-ncut",
        move || Scene::<T>::new(shape),
        |x| PixelNCut::new().segments(6).fit(x.pixels()?),
        |x, found| x.judge(&found),
    );
}
