//! Ways to split rows into training and test sides without parting a block.

use std::cmp::Reverse;
use std::fmt;
use std::str::FromStr;

use jominy_base::Seed;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::Error;

const MOST_REPEATS: usize = 10_000;
/// Each split lists every row; this many take 400 MB.
const MOST_ROWS_IN_ALL_SPLITS: usize = 50_000_000;

/// Written `5`, `10x100`, `loo` or `holdout:0.2`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Scheme {
    Folds { folds: usize, repeats: usize },
    LeaveOneOut,
    Holdout { share: f64 },
}

/// Row numbers, each side in rising order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    pub train: Vec<usize>,
    pub test: Vec<usize>,
}

impl Scheme {
    pub const fn folds(folds: usize) -> Self {
        Self::Folds { folds, repeats: 1 }
    }

    /// `blocks` numbers the rows from 0, as [`crate::Data::blocks`] does. With fewer blocks than folds, each is a fold.
    pub fn splits(self, blocks: &[usize], seed: Seed) -> Result<Vec<Split>, Error> {
        let count = blocks.iter().max().map_or(0, |last| last + 1);
        if count < 2 {
            return Err(Error::TooFewToValidate { found: count, needed: 2 });
        }
        let splits = match self {
            Self::Folds { folds, repeats } if folds < count => folds * repeats,
            Self::Folds { .. } | Self::LeaveOneOut => count,
            Self::Holdout { .. } => 1,
        };
        let most = MOST_ROWS_IN_ALL_SPLITS / blocks.len();
        if splits > most {
            return Err(Error::TooManyFolds { folds: splits, rows: blocks.len(), most });
        }
        let split = |tested: &dyn Fn(usize) -> bool| {
            let (test, train) = (0..blocks.len()).partition(|&row| tested(blocks[row]));
            Split { train, test }
        };
        let mut sizes = vec![0; count];
        blocks.iter().for_each(|&block| sizes[block] += 1);
        Ok(match self {
            Self::Folds { folds, repeats } if folds < count => (0..repeats)
                .flat_map(|repeat| {
                    let fold_of = deal(&sizes, folds, seed.index(repeat));
                    (0..folds).map(move |fold| split(&|block| fold_of[block] == fold))
                })
                .collect(),
            Self::Folds { .. } | Self::LeaveOneOut => (0..count).map(|out| split(&|block| block == out)).collect(),
            Self::Holdout { share } => {
                let mut held = vec![false; count];
                let mut rows = 0;
                for &block in &shuffled(count, seed)[1..] {
                    (held[block], rows) = (true, rows + sizes[block]);
                    if rows as f64 >= (share * blocks.len() as f64).round() {
                        break;
                    }
                }
                vec![split(&|block| held[block])]
            }
        })
    }
}

fn shuffled(count: usize, seed: Seed) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    order.shuffle(&mut seed.rng());
    order
}

/// Gives each block, in random order, to the fold with the fewest rows so far.
fn deal(sizes: &[usize], folds: usize, seed: Seed) -> Vec<usize> {
    let mut order = shuffled(sizes.len(), seed);
    // A large block dealt last would unbalance the folds; the rest keep their random order, so that repeats differ.
    let large = sizes.iter().sum::<usize>() / (2 * folds);
    order.sort_by_key(|&block| Reverse(sizes[block].max(large)));
    let mut fold_of = vec![0; sizes.len()];
    let mut filled = vec![0; folds];
    for block in order {
        let emptiest = (0..folds).min_by_key(|&fold| filled[fold]).unwrap_or(0);
        fold_of[block] = emptiest;
        filled[emptiest] += sizes[block];
    }
    fold_of
}

impl FromStr for Scheme {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let lower = text.trim().to_lowercase();
        let scheme = if lower == "loo" {
            Some(Self::LeaveOneOut)
        } else if let Some(share) = lower.strip_prefix("holdout:") {
            share.trim().parse().ok().filter(|&share| share > 0.0 && share < 1.0).map(|share| Self::Holdout { share })
        } else {
            let (folds, repeats) = lower.split_once(['x', '×', '*']).unwrap_or((&lower, "1"));
            let counts = folds.trim().parse().ok().zip(repeats.trim().parse().ok());
            counts
                .filter(|&(folds, repeats)| folds >= 2 && (1..=MOST_REPEATS).contains(&repeats))
                .map(|(folds, repeats)| Self::Folds { folds, repeats })
        };
        scheme.ok_or_else(|| Error::BadScheme { text: text.into() })
    }
}

impl fmt::Display for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Folds { folds, repeats: 1 } => write!(f, "{folds}"),
            Self::Folds { folds, repeats } => write!(f, "{folds}x{repeats}"),
            Self::LeaveOneOut => write!(f, "loo"),
            Self::Holdout { share } => write!(f, "holdout:{share}"),
        }
    }
}

impl From<Scheme> for String {
    fn from(scheme: Scheme) -> Self {
        scheme.to_string()
    }
}

impl TryFrom<String> for Scheme {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map_err(|_| text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_scheme_parts_a_block_and_folds_test_each_row_once_a_repeat() {
        let blocks: Vec<usize> = (0..60).map(|row| row * row / 200).collect();
        for (text, times_tested) in [("5", Some(1)), ("4x3", Some(3)), ("loo", Some(1)), ("holdout:0.2", None)] {
            let mut tested = [0; 60];
            for split in text.parse::<Scheme>().unwrap().splits(&blocks, Seed::new(1)).unwrap() {
                assert!(!split.train.is_empty() && !split.test.is_empty(), "{text}");
                assert!(split.test.iter().all(|&a| split.train.iter().all(|&b| blocks[a] != blocks[b])), "{text}");
                split.test.iter().for_each(|&row| tested[row] += 1);
            }
            assert!(times_tested.is_none_or(|times| tested == [times; 60]), "{text}");
        }
    }

    #[test]
    fn leaving_out_each_of_very_many_rows_is_refused() {
        let splits = Scheme::LeaveOneOut.splits(&(0..100_000).collect::<Vec<_>>(), Seed::new(1));
        assert_eq!(splits, Err(Error::TooManyFolds { folds: 100_000, rows: 100_000, most: 500 }));
    }

    #[test]
    fn nonsense_is_no_scheme() {
        for text in ["1", "5x0", "holdout:1", "holdout:nan", "five", ""] {
            assert!(text.parse::<Scheme>().is_err(), "{text}");
        }
    }
}
