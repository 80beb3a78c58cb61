//! Families of alloys: rows with one base element, the same labels, and compositions that hang together.

use indexmap::IndexMap;
use jominy_base::Expr;
use jominy_base::statistics::{quantile, range};

use crate::Dataset;
use crate::schema::Role;
use crate::vocabulary::mentions;

/// An element is the base where there is this many times as much of it as of the next, and this share of the whole.
const LEAD: f64 = 1.2;
const LEAST_BASE: f64 = 0.3;
/// Compositions are linked unless this share of the alloy lies between them, and so many times the usual gap.
const LEAST_BREAK: f64 = 0.08;
const USUAL_GAPS: f64 = 3.0;
/// Comparing each composition with every other stops at so many. The rest go with the nearest of those.
const MOST_COMPARED: usize = 600;
/// A label is the same for one composition in this share of the rows.
const CONSISTENT: f64 = 0.97;
/// And the nearest other composition tells it this much better than chance does (Cohen's kappa).
const LEAST_KAPPA: f64 = 0.75;
const FEWEST_COMPOSITIONS: usize = 12;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Family {
    /// The name and the test of one that the study declares.
    pub declared: Option<(String, Expr)>,
    /// The variable of its main element. None where no one element leads, or the table has no column for it.
    pub base: Option<usize>,
    /// Each label's variable, and its level here.
    pub labels: Vec<(usize, f64)>,
    pub rows: Vec<usize>,
}

/// One composition as shares of the whole, with the rows that have it.
pub(super) struct Alloy {
    shares: Vec<f64>,
    rows: Vec<usize>,
}

/// The table's distinct compositions. A blank part counts as none, and a row with no part at all is left out.
pub(super) fn alloys(dataset: &Dataset) -> Vec<Alloy> {
    let parts = dataset.schema.parts();
    let whole = dataset.schema.composition.as_ref().and_then(|composition| composition.total).unwrap_or(100.0);
    let mut alloys: IndexMap<Vec<u64>, Alloy> = IndexMap::new();
    for (place, row) in dataset.rows.iter_rows().enumerate() {
        if parts.iter().any(|&part| !row[part].is_nan()) {
            let shares: Vec<f64> = parts.iter().map(|&part| row[part].max(0.0) / whole).collect();
            let key = shares.iter().map(|share| share.to_bits()).collect();
            alloys.entry(key).or_insert(Alloy { shares, rows: Vec::new() }).rows.push(place);
        }
    }
    alloys.into_values().collect()
}

impl Alloy {
    /// The share of one alloy that must be exchanged to make the other.
    fn gap(&self, other: &Self) -> f64 {
        self.shares.iter().zip(&other.shares).map(|(a, b)| (a - b).abs()).sum::<f64>() / 2.0
    }

    /// Its place among the parts.
    fn base(&self) -> Option<usize> {
        let most = (0..self.shares.len()).max_by(|&a, &b| self.shares[a].total_cmp(&self.shares[b]))?;
        let next =
            (0..self.shares.len()).filter(|&part| part != most).map(|part| self.shares[part]).fold(0.0, f64::max);
        (self.shares[most] >= LEAST_BASE.max(LEAD * next)).then_some(most)
    }
}

/// The categories that only name the composition, such as a class of alloy or a grade, and so are no choice.
pub(super) fn labels(dataset: &Dataset, alloys: &[Alloy]) -> Vec<usize> {
    let variables = &dataset.schema.variables;
    let is_category = |&at: &usize| variables[at].role == Role::Free && variables[at].levels().len() > 1;
    (0..variables.len()).filter(is_category).filter(|&variable| is_label(dataset, alloys, variable)).collect()
}

fn is_label(dataset: &Dataset, alloys: &[Alloy], variable: usize) -> bool {
    let level = |row: usize| dataset.rows[(row, variable)];
    let named: Vec<&Alloy> = alloys.iter().filter(|alloy| !level(alloy.rows[0]).is_nan()).collect();
    let repeats = || named.iter().flat_map(|alloy| alloy.rows[1..].iter().map(|&row| (alloy.rows[0], row)));
    let agreeing = repeats().filter(|&(first, row)| level(row) == level(first) || level(row).is_nan()).count();
    if named.len() < 2 || (agreeing as f64) < CONSISTENT * repeats().count() as f64 {
        return false;
    }
    let some: Vec<&Alloy> = named.iter().copied().step_by(named.len().div_ceil(MOST_COMPARED)).collect();
    let share_alike = |alloy: &&Alloy| {
        some.iter().filter(|other| level(other.rows[0]) == level(alloy.rows[0])).count() as f64 / some.len() as f64
    };
    let by_chance = some.iter().map(share_alike).sum::<f64>() / some.len() as f64;
    // A grade names one composition or two, so it has no neighbours to agree with.
    let is_grade = agreeing >= FEWEST_COMPOSITIONS && by_chance * some.len() as f64 <= 2.0 && by_chance < 0.51;
    let is_named_so = agreeing >= FEWEST_COMPOSITIONS && mentions(&dataset.schema.variables[variable].name, "material");
    // One paper's alloys share its process too, so only another source can vouch for a label.
    let source = |alloy: &Alloy| dataset.groups.as_ref().map_or(alloy.rows[0], |groups| groups.ids[alloy.rows[0]]);
    let judged = |alloy: &&Alloy| {
        let others = some.iter().filter(|other| source(other) != source(alloy));
        let is_alike = |other: &&&Alloy| level(other.rows[0]) == level(alloy.rows[0]);
        let nearest = others.clone().map(|other| (alloy.gap(other), other)).min_by(|a, b| a.0.total_cmp(&b.0))?.1;
        others.clone().find(is_alike).map(|_| is_alike(&nearest))
    };
    let verdicts: Vec<bool> = some.iter().filter_map(judged).collect();
    let told = verdicts.iter().filter(|&&is_told| is_told).count() as f64 / verdicts.len() as f64;
    is_grade
        || is_named_so
        || verdicts.len() >= FEWEST_COMPOSITIONS && told - by_chance > LEAST_KAPPA * (1.0 - by_chance)
}

/// The largest first. A table with no composition is one family.
pub(super) fn find(dataset: &Dataset, alloys: &[Alloy], labels: &[usize]) -> Vec<Family> {
    if alloys.is_empty() {
        return vec![Family { rows: (0..dataset.rows.rows()).collect(), ..Family::default() }];
    }
    // Where most alloys have no base, as with high-entropy alloys or a blend of powders, the rest have one by chance.
    let has_majority = |alloy: &&Alloy| alloy.shares.iter().any(|&share| share > 0.5);
    let is_of_elements = dataset.schema.parts().iter().all(|&part| dataset.schema.variables[part].element.is_some());
    let has_bases = is_of_elements && 3 * alloys.iter().filter(has_majority).count() >= 2 * alloys.len();
    let mut kinds: IndexMap<(Option<usize>, Vec<u64>), Vec<&Alloy>> = IndexMap::new();
    for alloy in alloys {
        let levels = labels.iter().map(|&label| dataset.rows[(alloy.rows[0], label)].to_bits()).collect();
        kinds.entry((alloy.base().filter(|_| has_bases), levels)).or_default().push(alloy);
    }
    let mut families = Vec::new();
    for ((base, levels), members) in kinds {
        for cluster in clusters(&members) {
            let mut rows: Vec<usize> = cluster.iter().flat_map(|alloy| &alloy.rows).copied().collect();
            rows.sort_unstable();
            let labels = labels.iter().copied().zip(levels.iter().copied().map(f64::from_bits)).collect();
            families.push(Family { declared: None, base: base.map(|base| dataset.schema.parts()[base]), labels, rows });
        }
    }
    families.sort_by_key(|family| std::cmp::Reverse(family.rows.len()));
    families
}

/// The base that all of these rows share.
pub(super) fn shared_base(dataset: &Dataset, alloys: &[Alloy], rows: &[usize]) -> Option<usize> {
    let mut bases = alloys.iter().filter(|alloy| rows.binary_search(&alloy.rows[0]).is_ok()).map(Alloy::base);
    let first = bases.next()??;
    bases.all(|base| base == Some(first)).then(|| dataset.schema.parts()[first])
}

/// Single linkage: alloys belong together where a chain of small changes leads from one to the other.
fn clusters<'a>(alloys: &[&'a Alloy]) -> Vec<Vec<&'a Alloy>> {
    if alloys.len() < FEWEST_COMPOSITIONS {
        return vec![alloys.to_vec()];
    }
    let some: Vec<&Alloy> = alloys.iter().copied().step_by(alloys.len().div_ceil(MOST_COMPARED)).collect();
    let to_next =
        |own: usize| range((0..some.len()).filter(|&other| other != own).map(|other| some[own].gap(some[other]))).0;
    let gaps: Vec<f64> = (0..some.len()).map(to_next).collect();
    let longest = LEAST_BREAK.max(USUAL_GAPS * quantile(&gaps, 0.8));
    let mut clusters: Vec<Vec<&Alloy>> = Vec::new();
    let mut left = some;
    while let Some(first) = left.pop() {
        let mut cluster = vec![first];
        let mut reached = 0;
        while let Some(&from) = cluster.get(reached) {
            cluster.extend(left.extract_if(.., |other| from.gap(other) <= longest));
            reached += 1;
        }
        clusters.push(cluster);
    }
    if clusters.len() == 1 {
        return vec![alloys.to_vec()];
    }
    let mut members = vec![Vec::new(); clusters.len()];
    for &alloy in alloys {
        let gaps = clusters.iter().map(|cluster| range(cluster.iter().map(|other| alloy.gap(other))).0);
        let nearest = gaps.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(cluster, _)| cluster);
        members[nearest].push(alloy);
    }
    members
}
