use core_linalg::{
    Real, prox,
    simd::{self, Kernel, Pack, Simd, Tally, WithSimd},
};

struct Both;

impl<T: Real> Kernel<T, 1, 2, 0> for Both {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        [x]: [Pack<T, S>; 1],
        out: &mut [Pack<T, S>; 2],
        _: &mut Tally<Pack<T, S>, 0>,
    ) {
        *out = [x.exp(), x.tanh()];
    }
}

#[test]
fn exp_and_tanh_are_within_two_units_in_the_last_place() {
    fn check<T: Real>(limit: f64) {
        let inputs = Vec::from_iter(
            (-50_000..=50_000).map(|i| T::of(1.1 * limit * (f64::from(i) / 5e4).powi(3))),
        );
        let (mut exps, mut tanhs) = (inputs.clone(), inputs.clone());
        simd::run(&Both, [&inputs], [&mut exps, &mut tanhs]);
        for (at, x) in inputs.iter().map(|x| x.widen()).enumerate() {
            let exact = if x <= -limit { 0.0 } else { x.min(limit).exp() };
            let unit = T::EPS * core_linalg::binary_scale(exact);
            assert!((exps[at].widen() - exact).abs() <= 2.0 * unit, "exp {x}");
            assert!((tanhs[at].widen() - x.tanh()).abs() <= 2.0 * T::EPS, "tanh {x}");
        }
    }
    check::<f32>(87.0);
    check::<f64>(708.0);
}

#[test]
fn each_lane_has_its_bit() {
    struct EveryThird;

    impl WithSimd for EveryThird {
        type Output = ();

        fn with_simd<S: Simd>(self, simd: S) {
            let [pack] = Pack::<f32, S>::read(
                simd,
                &Vec::from_iter((0..16).map(|lane| f32::from(lane % 3 == 0))),
            );
            assert_eq!(
                pack.bits_at_least(pack.splat(1.0)),
                0x9249 & ((1 << Pack::<f32, S>::WIDTH) - 1)
            );
        }
    }
    simd::dispatch(EveryThird);
}

#[test]
fn half_thresholding_finds_the_global_minimum() {
    for x in (-60..=60).map(|step| f64::from(step) / 20.0) {
        let (mut found, cost) = ([x], |z: f64| 0.5 * (z - x).powi(2) + 0.7 * z.abs().sqrt());
        prox::half_threshold(&mut found, 0.7);
        assert!(
            (-3000..=3000).all(|step| cost(found[0]) <= cost(f64::from(step) / 1000.0) + 1e-12),
            "{x}"
        );
    }
}
