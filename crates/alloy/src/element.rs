//! The elements from hydrogen to plutonium, and what people call them.

use serde::{Deserialize, Serialize};

/// Ordered by atomic number, and saved as its symbol.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Element(u8);

impl Element {
    pub const COUNT: usize = 94;

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..Self::COUNT as u8).map(Self)
    }

    /// From its symbol, in the right case.
    pub fn from_symbol(symbol: &str) -> Option<Self> {
        Self::all().find(|element| element.symbol() == symbol)
    }

    /// From its symbol in any case. `CO` and `si` are elements only where the context says so.
    pub fn from_any_case(symbol: &str) -> Option<Self> {
        Self::all().find(|element| element.symbol().eq_ignore_ascii_case(symbol))
    }

    /// From its symbol in the right case, its English name in any case, or its Chinese name.
    pub fn from_name(name: &str) -> Option<Self> {
        let name = name.trim();
        let other = OTHER_NAMES.iter().find(|(other, _)| other.eq_ignore_ascii_case(name));
        Self::from_symbol(other.map_or(name, |(_, symbol)| symbol)).or_else(|| {
            Self::all().find(|element| {
                let (_, english, simplified, traditional, _) = ELEMENTS[element.index()];
                english.eq_ignore_ascii_case(name) || simplified == name || traditional == name
            })
        })
    }

    pub fn symbol(self) -> &'static str {
        ELEMENTS[self.index()].0
    }

    /// In g/mol.
    pub fn atomic_weight(self) -> f64 {
        ELEMENTS[self.index()].4
    }

    /// The atomic number less one.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl std::fmt::Display for Element {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.symbol())
    }
}

impl std::fmt::Debug for Element {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.symbol())
    }
}

impl From<Element> for String {
    fn from(element: Element) -> Self {
        element.symbol().into()
    }
}

impl TryFrom<String> for Element {
    type Error = String;

    fn try_from(symbol: String) -> Result<Self, String> {
        Self::from_symbol(&symbol).ok_or_else(|| format!("`{symbol}` is no element"))
    }
}

const OTHER_NAMES: [(&str, &str); 5] =
    [("aluminium", "Al"), ("sulphur", "S"), ("caesium", "Cs"), ("columbium", "Nb"), ("wolfram", "W")];

/// Symbol, English, simplified and traditional Chinese name, and the standard atomic weight (from `mendeleev`).
const ELEMENTS: [(&str, &str, &str, &str, f64); Element::COUNT] = [
    ("H", "hydrogen", "氢", "氫", 1.008),
    ("He", "helium", "氦", "氦", 4.0026),
    ("Li", "lithium", "锂", "鋰", 6.94),
    ("Be", "beryllium", "铍", "鈹", 9.0122),
    ("B", "boron", "硼", "硼", 10.81),
    ("C", "carbon", "碳", "碳", 12.011),
    ("N", "nitrogen", "氮", "氮", 14.007),
    ("O", "oxygen", "氧", "氧", 15.999),
    ("F", "fluorine", "氟", "氟", 18.9984),
    ("Ne", "neon", "氖", "氖", 20.1797),
    ("Na", "sodium", "钠", "鈉", 22.9898),
    ("Mg", "magnesium", "镁", "鎂", 24.305),
    ("Al", "aluminum", "铝", "鋁", 26.9815),
    ("Si", "silicon", "硅", "矽", 28.085),
    ("P", "phosphorus", "磷", "磷", 30.9738),
    ("S", "sulfur", "硫", "硫", 32.06),
    ("Cl", "chlorine", "氯", "氯", 35.45),
    ("Ar", "argon", "氩", "氬", 39.948),
    ("K", "potassium", "钾", "鉀", 39.0983),
    ("Ca", "calcium", "钙", "鈣", 40.078),
    ("Sc", "scandium", "钪", "鈧", 44.9559),
    ("Ti", "titanium", "钛", "鈦", 47.867),
    ("V", "vanadium", "钒", "釩", 50.9415),
    ("Cr", "chromium", "铬", "鉻", 51.9961),
    ("Mn", "manganese", "锰", "錳", 54.938),
    ("Fe", "iron", "铁", "鐵", 55.845),
    ("Co", "cobalt", "钴", "鈷", 58.9332),
    ("Ni", "nickel", "镍", "鎳", 58.6934),
    ("Cu", "copper", "铜", "銅", 63.546),
    ("Zn", "zinc", "锌", "鋅", 65.38),
    ("Ga", "gallium", "镓", "鎵", 69.723),
    ("Ge", "germanium", "锗", "鍺", 72.63),
    ("As", "arsenic", "砷", "砷", 74.9216),
    ("Se", "selenium", "硒", "硒", 78.971),
    ("Br", "bromine", "溴", "溴", 79.904),
    ("Kr", "krypton", "氪", "氪", 83.798),
    ("Rb", "rubidium", "铷", "銣", 85.4678),
    ("Sr", "strontium", "锶", "鍶", 87.62),
    ("Y", "yttrium", "钇", "釔", 88.9058),
    ("Zr", "zirconium", "锆", "鋯", 91.224),
    ("Nb", "niobium", "铌", "鈮", 92.9064),
    ("Mo", "molybdenum", "钼", "鉬", 95.95),
    ("Tc", "technetium", "锝", "鎝", 97.9072),
    ("Ru", "ruthenium", "钌", "釕", 101.07),
    ("Rh", "rhodium", "铑", "銠", 102.9055),
    ("Pd", "palladium", "钯", "鈀", 106.42),
    ("Ag", "silver", "银", "銀", 107.8682),
    ("Cd", "cadmium", "镉", "鎘", 112.414),
    ("In", "indium", "铟", "銦", 114.818),
    ("Sn", "tin", "锡", "錫", 118.71),
    ("Sb", "antimony", "锑", "銻", 121.76),
    ("Te", "tellurium", "碲", "碲", 127.6),
    ("I", "iodine", "碘", "碘", 126.9045),
    ("Xe", "xenon", "氙", "氙", 131.293),
    ("Cs", "cesium", "铯", "銫", 132.9055),
    ("Ba", "barium", "钡", "鋇", 137.327),
    ("La", "lanthanum", "镧", "鑭", 138.9055),
    ("Ce", "cerium", "铈", "鈰", 140.116),
    ("Pr", "praseodymium", "镨", "鐠", 140.9077),
    ("Nd", "neodymium", "钕", "釹", 144.242),
    ("Pm", "promethium", "钷", "鉕", 144.9128),
    ("Sm", "samarium", "钐", "釤", 150.36),
    ("Eu", "europium", "铕", "銪", 151.964),
    ("Gd", "gadolinium", "钆", "釓", 157.25),
    ("Tb", "terbium", "铽", "鋱", 158.9254),
    ("Dy", "dysprosium", "镝", "鏑", 162.5),
    ("Ho", "holmium", "钬", "鈥", 164.9303),
    ("Er", "erbium", "铒", "鉺", 167.259),
    ("Tm", "thulium", "铥", "銩", 168.9342),
    ("Yb", "ytterbium", "镱", "鐿", 173.045),
    ("Lu", "lutetium", "镥", "鎦", 174.9668),
    ("Hf", "hafnium", "铪", "鉿", 178.49),
    ("Ta", "tantalum", "钽", "鉭", 180.9479),
    ("W", "tungsten", "钨", "鎢", 183.84),
    ("Re", "rhenium", "铼", "錸", 186.207),
    ("Os", "osmium", "锇", "鋨", 190.23),
    ("Ir", "iridium", "铱", "銥", 192.217),
    ("Pt", "platinum", "铂", "鉑", 195.084),
    ("Au", "gold", "金", "金", 196.9666),
    ("Hg", "mercury", "汞", "汞", 200.592),
    ("Tl", "thallium", "铊", "鉈", 204.38),
    ("Pb", "lead", "铅", "鉛", 207.2),
    ("Bi", "bismuth", "铋", "鉍", 208.9804),
    ("Po", "polonium", "钋", "釙", 209.0),
    ("At", "astatine", "砹", "砈", 210.0),
    ("Rn", "radon", "氡", "氡", 222.0),
    ("Fr", "francium", "钫", "鍅", 223.0),
    ("Ra", "radium", "镭", "鐳", 226.0),
    ("Ac", "actinium", "锕", "錒", 227.0),
    ("Th", "thorium", "钍", "釷", 232.0377),
    ("Pa", "protactinium", "镤", "鏷", 231.0359),
    ("U", "uranium", "铀", "鈾", 238.0289),
    ("Np", "neptunium", "镎", "錼", 237.0),
    ("Pu", "plutonium", "钚", "鈽", 244.0),
];

#[cfg(test)]
mod tests {
    use super::Element;

    #[test]
    fn an_element_is_found_by_any_of_its_names() {
        for name in ["Al", "aluminum", "Aluminium", "铝", "鋁"] {
            assert_eq!(Element::from_name(name).map(Element::symbol), Some("Al"), "{name}");
        }
        assert_eq!(Element::from_name("钚").map(Element::symbol), Some("Pu"));
        assert_eq!([Element::from_name("n"), Element::from_name("No")], [None, None]);
    }
}
