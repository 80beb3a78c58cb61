"""Times matminer on a sample of the aluminium alloys in the `descriptor_speed` example, and scales up to all 33,600."""

import random
import time

from matminer.featurizers.composition import ElementProperty, WenAlloys
from matminer.utils.data import MagpieData
from pymatgen.core import Composition

SAMPLE = 40
additions = ["Si", "Fe", "Cu", "Mn", "Mg", "Cr", "Zn", "Ti"]
alloys = [Composition({"Al": 97, **{name: random.randint(1, 7) / 10 for name in additions}}) for _ in range(SAMPLE)]
lists = {"OxidationStates", "IonizationEnergies"}
tables = sorted(set(MagpieData(impute_nan=True).all_elemental_props) - lists)[:58]
statistics = ElementProperty("magpie", tables, ["mean", "range", "std_dev", "minimum", "maximum"], impute_nan=True)
for featurizer in statistics, WenAlloys(impute_nan=True):
    featurizer.featurize(alloys[0])
    start = time.process_time()
    for alloy in alloys:
        featurizer.featurize(alloy)
    seconds = (time.process_time() - start) * 33_600 / SAMPLE
    print(f"{type(featurizer).__name__}: {len(featurizer.feature_labels())} columns, {seconds:.0f} s on one core")
