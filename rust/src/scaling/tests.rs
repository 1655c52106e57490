use super::pools::{Pool, levels, pool_violators};
use super::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The max-min formula for monotone regression (Barlow and others, 1972).
fn max_min(values: &[(f64, f64)], at: usize) -> f64 {
    let mean = |part: &[(f64, f64)]| {
        part.iter().map(|(x, w)| x * w).sum::<f64>() / part.iter().map(|(_, w)| w).sum::<f64>()
    };
    let least = |from| {
        (at..values.len())
            .map(|to| mean(&values[from..=to]))
            .fold(f64::MAX, f64::min)
    };
    (0..=at).map(least).fold(f64::MIN, f64::max)
}

fn any_level() -> impl Strategy<Value = Level> {
    prop::sample::select(vec![
        Level::Ratio,
        Level::Interval,
        Level::Spline,
        Level::Primary,
        Level::Secondary,
    ])
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

    #[test]
    fn pooling_equals_the_max_min_formula(values in vec((0.0..1.0, 0.1..3.0), 1..40)) {
        let mut pools: Vec<_> = values.iter().enumerate().map(|(at, &(x, w))| Pool::single(at, x, w)).collect();
        pool_violators(&mut pools);
        let fitted: Vec<_> = levels(&pools).collect();
        prop_assert_eq!(fitted.len(), values.len());
        for (at, level) in fitted.iter().enumerate() {
            prop_assert!((level - max_min(&values, at)).abs() < 1e-12);
        }
    }

    #[test]
    fn ranking_sorts_and_finds_every_tie(codes in vec((-1..60, -200..200), 1..2000), spread in 0..2) {
        let values: Vec<_> = codes.iter().map(|&(digits, power)| f64::from(digits) * 2f64.powi(power * spread)).collect();
        let ranking = Ranking::new(&values, &Monitor::default()).unwrap();
        let mut sorted: Vec<_> = values.iter().copied().filter(|&value| value >= 0.0).collect();
        sorted.sort_by(f64::total_cmp);
        prop_assert!(ranking.order.iter().map(|&pair| values[pair as usize]).eq(sorted.iter().copied()));
        prop_assert!(ranking.groups().map(|group| group.len()).eq(sorted.chunk_by(f64::eq).map(<[f64]>::len)));
    }

    #[test]
    fn counting_ranks_as_sorting_does(codes in vec((-1..12, 0..3), 700..3000), copies in prop::sample::select(vec![1, 90])) {
        let rounded = |&(value, noise): &(i32, i32)| f64::from(value) / 7.0 * (1.0 + 2e-16 * f64::from(noise));
        let values = codes.iter().map(rounded).collect::<Vec<_>>().repeat(copies);
        let sorted = Ranking::sorted(&values, &Monitor::default()).unwrap();
        let counted = counting::counted(&values).unwrap();
        prop_assert!(counted.order == sorted.order);
        prop_assert_eq!(counted.ties, sorted.ties);
    }

    /// Distinct values among the ties decide whether they are counted or sorted.
    #[test]
    fn large_primary_ties_are_regressed_as_if_sorted(
        pairs in vec((0..3, 0.0..1.0f64, 0.1..3.0), 4000..6000), slope in -0.5..1.5, distinct in 0..2,
    ) {
        let value = |at: usize| f64::from(pairs[at].0) + f64::from(distinct) * if at < 600 { pairs[at].1 } else { 0.0 };
        let values: Vec<_> = (0..pairs.len()).map(value).collect();
        let weights: Vec<f64> = pairs.iter().map(|pair| pair.2).collect();
        let mut fitted: Vec<f64> = pairs.iter().map(|pair| 1.0 + slope * f64::from(pair.0) + pair.1.powi(3)).collect();
        let mut order: Vec<_> = (0..pairs.len()).collect();
        order.sort_by(|&a, &b| values[a].total_cmp(&values[b]).then(fitted[a].total_cmp(&fitted[b])));
        let mut pools: Vec<_> = order.iter().enumerate().map(|(at, &pair)| Pool::single(at, fitted[pair], weights[pair])).collect();
        pool_violators(&mut pools);
        let scaling = Scaling::new(Level::Primary, &values, 1.0, Some(&weights), &Monitor::default()).unwrap();
        scaling.project(&mut fitted, Some(&weights));
        prop_assert!(order.iter().zip(levels(&pools)).all(|(&pair, level)| (fitted[pair] - level).abs() < 1e-11));
    }

    /// A projection on a cone leaves a residual at right angles to it, and then changes nothing.
    #[test]
    fn regression_is_a_projection(level in any_level(), pairs in vec((1..12, 0.0..5.0, 0.1..3.0), 2..200)) {
        let values: Vec<_> = pairs.iter().map(|pair| f64::from(pair.0)).collect();
        let (distances, weights): (Vec<f64>, Vec<f64>) = pairs.iter().map(|pair| (pair.1, pair.2)).unzip();
        let scaling = Scaling::new(level, &values, 1.0, Some(&weights), &Monitor::default()).unwrap();
        let mut fitted = distances.clone();
        scaling.project(&mut fitted, Some(&weights));
        let angle: f64 = (0..pairs.len()).map(|p| weights[p] * (distances[p] - fitted[p]) * fitted[p]).sum();
        prop_assert!(angle.abs() < 1e-8);
        let mut again = fitted.clone();
        scaling.project(&mut again, Some(&weights));
        prop_assert!(again.iter().zip(&fitted).all(|(a, b)| (a - b).abs() < 1e-6));
    }
}
