use segmentation::Scores;

use crate::drawn;

#[test]
fn a_boundary_that_is_one_pixel_off() {
    let (found, truth) = (drawn((1, 4), |_, x| x / 2), drawn((1, 4), |_, x| x / 3));
    let scores = Scores::of(&found, std::slice::from_ref(&truth)).unwrap();
    // Of six pairs, three are treated alike. The intersections have 2, 1 and 1 pixels.
    let voi = 2.0 * 1.5 - 1.0 - (2.0 - 0.75 * 3_f64.log2());
    assert!((scores.voi - voi).abs() < 1e-12);
    assert_eq!((scores.pri, scores.gce, scores.bde), (0.5, 0.25, 1.0));
    let both = Scores::of(&found, &[truth, found.clone()]).unwrap();
    assert_eq!((both.pri, both.gce, both.bde), (0.75, 0.125, 0.5));
}

#[test]
fn a_refinement_is_consistent() {
    let scores =
        Scores::of(&drawn((4, 4), |y, x| y / 2 * 2 + x / 2), &[drawn((4, 4), |y, _| y / 2)])
            .unwrap();
    assert_eq!((scores.gce, scores.voi), (0.0, 1.0));
    assert!(Scores::of(&drawn((4, 4), |_, _| 0), &[drawn((2, 8), |_, _| 0)]).is_err());
}

#[test]
fn displacements_are_euclidean() {
    let shapes = [
        drawn((23, 31), |y, x| usize::from(y * y + x * x < 200)),
        drawn((23, 31), |y, x| (2 * y + x) / 25),
    ];
    let marks = shapes.each_ref().map(|regions| {
        let marked = regions.boundaries().into_iter().enumerate().filter(|mark| mark.1);
        Vec::from_iter(marked.map(|(at, _)| ((at / 31) as f64, (at % 31) as f64)))
    });
    let mean = |from: &[(f64, f64)], to: &[(f64, f64)]| {
        let nearest = |a: &(f64, f64)| {
            to.iter().map(|b| (a.0 - b.0).hypot(a.1 - b.1)).fold(f64::MAX, f64::min)
        };
        from.iter().map(nearest).sum::<f64>() / from.len() as f64
    };
    let expected = 0.5 * (mean(&marks[0], &marks[1]) + mean(&marks[1], &marks[0]));
    assert!((Scores::of(&shapes[0], &shapes[1..]).unwrap().bde - expected).abs() < 1e-12);
}
