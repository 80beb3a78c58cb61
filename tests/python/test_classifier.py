import pickle

import numpy as np
from sklearn.utils.estimator_checks import parametrize_with_checks

import jominy
from jominy import Classifier


@parametrize_with_checks([Classifier()])
def test_scikit_learn_s_checks(estimator, check):
    check(estimator)


def test_a_classifier_and_its_saved_model_give_the_same_chances(treatments, tmp_path):
    inputs = treatments.iloc[:, :3]
    grade = np.select([treatments["hardness (HV)"] > 100, treatments["hardness (HV)"] > 93], ["hard", "fair"], "soft")
    classifier = pickle.loads(pickle.dumps(Classifier().fit(inputs, grade)))
    assert classifier.score(inputs, grade) > 0.8
    classifier.save(tmp_path / "m.jominy")
    frame = jominy.predict(tmp_path / "m.jominy", inputs).frame
    chances = frame[[f"y_chance_{word}" for word in classifier.classes_]]
    np.testing.assert_allclose(chances, classifier.predict_proba(inputs), atol=1e-4)
    assert list(frame["y_pred"]) == list(classifier.predict(inputs))
    assert len(jominy.explain(classifier, only="shap")["targets"]) == 3
