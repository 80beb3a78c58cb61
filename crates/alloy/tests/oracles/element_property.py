"""Writes element_property.csv: matminer 0.10.1's ElementProperty for the properties that come from Magpie."""

from pathlib import Path

from matminer.featurizers.composition import ElementProperty
from pymatgen.core import Composition

FORMULAS = ["Al0.5CoCrFeNi", "Ti86.2Al10.2V3.6", "Fe0.62C0.001Mn0.005Si0.01Ni0.19Mo0.018Co0.146N0.01"]
PROPERTIES = {
    "atomic_number": "Number",
    "mendeleev_number": "MendeleevNumber",
    "covalent_radius": "CovalentRadius",
    "electronegativity": "Electronegativity",
    "melting_point": "MeltingT",
    "d_valence": "NdValence",
    "unfilled": "NUnfilled",
    "dft_volume": "GSvolume_pa",
    "dft_magnetic_moment": "GSmagmom",
    "dft_energy": "GSenergy_pa",
}

lines = ["formula,property,mean,var,min,max"]
for formula in FORMULAS:
    composition = Composition(formula).fractional_composition
    # matminer's deviation carries the small-sample factor 1 / (1 - sum of squared weights).
    bias = 1 - sum(fraction**2 for fraction in composition.values())
    for name, table in PROPERTIES.items():
        featurizer = ElementProperty("magpie", [table], ["mean", "std_dev", "minimum", "maximum"], impute_nan=False)
        mean, deviation, low, high = featurizer.featurize(composition)
        lines.append(",".join([formula, name, *(f"{value:.9g}" for value in (mean, deviation**2 * bias, low, high))]))
Path(__file__).with_suffix(".csv").write_text("\n".join(lines) + "\n")
