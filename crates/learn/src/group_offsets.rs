//! How far each known group stands from what the model says of a new one.
//!
//! A group's mean residual is drawn toward zero, the more so the fewer its rows and the less groups differ at all: the
//! best linear unbiased predictor of a random effect, with its two variances from a one-way analysis of variance.

/// One for each group number up to the highest; zero for a number that no row has.
pub(crate) fn group_offsets(groups: &[usize], residuals: &[f64]) -> Vec<f64> {
    let numbers = groups.iter().max().map_or(0, |last| last + 1);
    let mut sums = vec![0.0; numbers];
    let mut sizes = vec![0.0; numbers];
    for (&group, residual) in groups.iter().zip(residuals) {
        sums[group] += residual;
        sizes[group] += 1.0;
    }
    let rows = groups.len() as f64;
    let count = sizes.iter().filter(|&&size| size > 0.0).count() as f64;
    let mean = |group: usize| sums[group] / f64::max(sizes[group], 1.0);
    let scatter: f64 = groups.iter().zip(residuals).map(|(&group, residual)| (residual - mean(group)).powi(2)).sum();
    let within = scatter / (rows - count);
    let between = ((0..numbers).map(|group| sums[group] * mean(group)).sum::<f64>() - count * within) / rows;
    // Groups of one row each tell nothing, and give NaN.
    let offset =
        |group: usize| if between > 0.0 { sums[group] / (sizes[group] + within / between).max(1.0) } else { 0.0 };
    (0..numbers).map(offset).collect()
}

#[cfg(test)]
mod tests {
    use super::group_offsets;

    #[test]
    fn a_small_group_is_drawn_in_more_and_like_groups_get_no_offset() {
        let found = group_offsets(&[0, 0, 0, 0, 2, 3, 3, 3, 3], &[4.0, 6.0, 4.0, 6.0, 5.0, -4.0, -6.0, -4.0, -6.0]);
        assert!(4.9 < found[0] && found[0] < 5.0 && found[1] == 0.0 && 4.5 < found[2] && found[2] < 4.8, "{found:?}");
        assert_eq!(group_offsets(&[0, 0, 1, 1], &[1.0, -0.9, 1.0, -1.1]), [0.0; 2]);
        assert_eq!(group_offsets(&[0, 1], &[1.0, -1.0]), [0.0; 2]);
    }
}
