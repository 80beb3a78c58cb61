//! What a user probably meant by a name that matches nothing.

/// The known name nearest to `given`, if any is near enough to be worth offering.
pub fn closest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let given = given.to_lowercase();
    known
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&given, &name.to_lowercase()), name))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_typo_finds_its_name_and_a_stranger_finds_none() {
        let known = ["Hardness (HV)", "elongation"];
        assert_eq!(super::closest("hardnes", known), Some("Hardness (HV)"));
        assert_eq!(super::closest("Zr", known), None);
    }
}
