//! Tails of the standard normal distribution, in logs, so that they stay finite and ordered far out.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, TAU};

use statrs::function::erf::{erfc, erfc_inv};

/// Below this, asymptotic series take over from `erfc`, which would cancel and then underflow.
const FAR: f64 = -25.0;

pub fn cdf(z: f64) -> f64 {
    0.5 * erfc(-z * FRAC_1_SQRT_2)
}

pub fn quantile(share: f64) -> f64 {
    -erfc_inv(2.0 * share) / FRAC_1_SQRT_2
}

pub fn density(z: f64) -> f64 {
    log_density(z).exp()
}

fn log_density(z: f64) -> f64 {
    -0.5 * (z * z + TAU.ln())
}

pub fn log_cdf(z: f64) -> f64 {
    if z > FAR {
        return cdf(z).ln();
    }
    let small = z.powi(-2);
    log_density(z) - (-z).ln() + (-small * (1.0 - small * (3.0 - 15.0 * small))).ln_1p()
}

/// ln E[max(0, z + Z)]: the expected improvement of a mean `z` deviations above the best.
pub fn log_improvement(z: f64) -> f64 {
    if z > FAR {
        return (density(z) + z * cdf(z)).ln();
    }
    let small = z.powi(-2);
    log_density(z) + small.ln() + (-small * (3.0 - small * (15.0 - 105.0 * small))).ln_1p()
}

/// ln P(low < Z < high)
pub fn log_between(low: f64, high: f64) -> f64 {
    let (low, high) = if low + high > 0.0 { (-high, -low) } else { (low, high) };
    log_difference(log_cdf(high), log_cdf(low))
}

/// ln(eᵃ − eᵇ); minus infinity unless a > b.
fn log_difference(a: f64, b: f64) -> f64 {
    match b - a {
        gap if gap < -LN_2 => a + (-gap.exp()).ln_1p(),
        gap if gap < 0.0 => a + (-gap.exp_m1()).ln(),
        _ => f64::NEG_INFINITY,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tails_stay_finite_and_ordered_a_thousand_deviations_out() {
        for tail in [log_cdf, log_improvement] {
            let values: Vec<f64> = (-100_000..500).map(|step| tail(f64::from(step) / 100.0)).collect();
            assert!(values.windows(2).all(|pair| pair[0].is_finite() && pair[0] < pair[1]));
            assert!((tail(FAR + 1e-9) - tail(FAR - 1e-9)).abs() < 1e-4);
        }
    }

    #[test]
    fn improvement_is_the_integral_that_defines_it() {
        for z in [-4.0, -1.0, 0.0, 2.5] {
            let integral: f64 = (0..20_000).map(|step| f64::from(step) * 1e-3).map(|y| y * density(y - z) * 1e-3).sum();
            assert!((log_improvement(z) - integral.ln()).abs() < 1e-4, "{z}");
        }
    }

    #[test]
    fn chances_between_limits_hold_in_either_tail() {
        assert!((log_between(-1.645, 1.645).exp() - 0.9).abs() < 1e-4);
        assert_eq!(log_between(f64::NEG_INFINITY, f64::INFINITY), 0.0);
        assert!((log_between(50.0, f64::INFINITY) - log_cdf(-50.0)).abs() < 1e-9);
    }
}
