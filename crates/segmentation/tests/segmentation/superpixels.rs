use core_linalg::random::Random;
use segmentation::{Pixels, Slic, histograms};

use crate::{drawn, painted, pieces, refines};

#[test]
fn none_crosses_a_step_edge() {
    let pairs: [[&[f64]; 2]; _] = [
        [&[0.0], &[1.0]],
        [&[100.0], &[120.0]],
        [&[0.8, 0.2, 0.2], &[0.2, 0.2, 0.8]],
        [&[0.0; 3], &[255.0; 3]],
    ];
    for colours in pairs {
        for (edge, slope, count) in [(32, 0, 16), (27, 0, 100), (41, 0, 30), (60, 1, 50)] {
            let sides = drawn((64, 64), |y, x| usize::from(x + slope * y >= edge));
            let values = painted(&sides, &colours);
            let found = Slic::new(count)
                .fit(Pixels::new(&values, (64, 64, colours[0].len())).unwrap())
                .unwrap();
            assert!(refines(&found, &sides), "{colours:?}, {edge}");
        }
    }
}

#[test]
fn noise_gives_about_as_many_connected_regions_as_asked_for() {
    let mut random = Random::new(0);
    for (height, width, count) in
        [(64, 64, 100), (1, 500, 20), (300, 2, 10), (200, 331, 700), (3, 3, 9)]
    {
        let values = Vec::from_iter((0..height * width * 3).map(|_| random.uniform()));
        let found =
            Slic::new(count).fit(Pixels::new(&values, (height, width, 3)).unwrap()).unwrap();
        assert!(found.count().abs_diff(count) <= count / 10, "{} for {count}", found.count());
        assert_eq!(pieces(&found), found.count());
        assert!(found.sizes().iter().all(|&size| size > 0));
    }
}

#[test]
fn adjacency_follows_the_length_of_borders() {
    let graph = drawn((6, 4), |y, x| if y < 2 { 0 } else { 1 + x / 3 }).adjacency().unwrap();
    let (others, weights) = graph.weights().row(2);
    assert_eq!((others, weights[1] / weights[0]), (&[0, 1][..], 4.0));
}

#[test]
fn histograms_tell_stripes_by_their_direction() {
    let values = Vec::from_iter(
        (0..40 * 80).map(|at| if at % 80 < 40 { at % 80 / 2 % 2 } else { at / 160 % 2 } as u8),
    );
    let found =
        histograms(Pixels::new(&values, (40, 80, 1)).unwrap(), &drawn((40, 80), |_, x| x / 40))
            .unwrap();
    for bins in [0..24, 24..48, 48..72, 72..82, 82..95, 95..105] {
        assert!((found.get(0, bins.clone()).sum() - 1.0).abs() < 1e-6);
        let apart = (found.get(0, bins.clone()) - found.get(1, bins.clone())).norm_l1();
        assert!(if bins.start == 82 { apart > 1.8 } else { apart < 0.3 }, "{bins:?}: {apart}");
    }
}
