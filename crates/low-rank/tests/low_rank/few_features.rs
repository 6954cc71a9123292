//! Tall data with few features, where the middle of the spectrum is no measure of the errors.

use core_linalg::random::Random;
use low_rank::{Irpca, Lrr, Mat, OutlierPursuit};

fn noisy(samples: usize, features: usize, rank: usize, noise: f64) -> Mat<f64> {
    let mut random = Random::new(2);
    let basis =
        core_linalg::factor::qr(random.normal_matrix::<f64>(features, rank).as_ref()).unwrap().q;
    random.normal_matrix::<f64>(samples, rank) * basis.transpose()
        + random.normal_matrix::<f64>(samples, features) * noise
}

#[test]
fn irpca_keeps_nearly_clean_data() {
    for (features, rank) in [(3, 1), (3, 2), (4, 3), (6, 3), (10, 5)] {
        let data = noisy(200, features, rank, 0.005);
        let cleaned = Irpca::new().fit(&data).unwrap().transform(&data).unwrap();
        assert!((cleaned - &data).norm_l2() < 0.05 * data.norm_l2(), "{features}, {rank}");
    }
}

#[test]
fn a_model_flags_an_outlier_alone_or_among_its_like() {
    for (features, rank) in [(5, 2), (10, 3), (40, 3)] {
        let data = noisy(500, features, rank, 0.01);
        let strays = data.subrows(0, 4) * 0.1 + Random::new(9).normal_matrix::<f64>(4, features);
        let pursuit = OutlierPursuit::new().fit(&data).unwrap();
        let lrr = Lrr::new().fit(&data).unwrap().model().unwrap();
        for count in [1, 4] {
            let (strays, all) = (strays.subrows(0, count), Vec::from_iter(0..count));
            assert_eq!(pursuit.model().transform(strays).unwrap().outliers(), all, "{features}");
            assert_eq!(lrr.transform(strays).unwrap().outliers(), all, "{features}");
        }
    }
}
