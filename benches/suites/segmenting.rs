use core_linalg::{Real, random::Random};
use criterion::Criterion;
use segmentation::{Level, PixelNCut, Pixels, Result, Segmenter, Slic};

pub(crate) fn run<T: Real + Level>(criterion: &mut Criterion) -> Result<()> {
    let mut group = criterion.benchmark_group(format!("segmentation/{}", T::NAME));
    for (height, width) in [(24, 32), (321, 481), (2000, 3000)] {
        let mut random = Random::new(0);
        let value = |at: usize| {
            let (y, x) = (3 * (at / 3 / width) / height, 4 * (at / 3 % width) / width);
            T::of(((7 * y + 3 * x + at % 3) % 5) as f64 + random.uniform())
        };
        let values = Vec::from_iter((0..3 * height * width).map(value));
        let image = Pixels::new(&values, (height, width, 3))?;
        let mut bench = |name: &str, work: &dyn Fn() -> Result<()>| {
            let name = format!("{name}/{height}x{width}");
            group.bench_function(name, |b| b.iter(|| work().expect("the settings are valid")));
        };
        bench("slic", &|| Slic::new(400).fit(image).map(drop));
        bench("segmenter", &|| Segmenter::new().fit(image).map(drop));
        bench("ncut", &|| PixelNCut::new().segments(4).fit(image).map(drop));
    }
    Ok(())
}
