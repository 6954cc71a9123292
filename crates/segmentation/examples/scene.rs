//! Draws a scene, segments it, and prints three levels of the hierarchy as text.
#![allow(clippy::print_stdout)]

use segmentation::{Pixels, Segmenter};

const SHAPE: (usize, usize, usize) = (120, 240, 3);

fn colour(y: usize, x: usize) -> [u8; 3] {
    match (y.abs_diff(40).pow(2) + x.abs_diff(170).pow(2) < 700, y > 70 + x / 10) {
        (true, _) => [250, 220, 60],
        (_, true) => [40, 120 + 40 * (x / 3 % 2) as u8, 50],
        _ => [90, 150, 230],
    }
}

fn main() -> segmentation::Result<()> {
    let values =
        Vec::from_iter((0..SHAPE.0 * SHAPE.1).flat_map(|at| colour(at / SHAPE.1, at % SHAPE.1)));
    let found = Segmenter::new().fit(Pixels::new(&values, SHAPE)?)?;
    for regions in [&found.level(2), found.regions(), &found.level(6)] {
        println!("{} segments", regions.count());
        for line in regions.labels().chunks(SHAPE.1).step_by(12) {
            println!("{}", String::from_iter(line.iter().step_by(5).map(u32::to_string)));
        }
    }
    Ok(())
}
