import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_diabetes

from glmkkt import Problem, datasets
from tests.checks.cases import FAMILIES


def test_diabetes_is_in_raw_units_with_its_credit():
    data, reference = datasets.diabetes(), load_diabetes(scaled=False)
    np.testing.assert_allclose(data.X, reference.data)
    np.testing.assert_array_equal(data.y, reference.target)
    assert len(data.names) == 10
    assert "Efron" in str(data)


def test_breast_cancer_counts_malignant_as_the_event_and_has_its_credit():
    data, reference = datasets.breast_cancer(), load_breast_cancer()
    np.testing.assert_allclose(data.X, reference.data)
    np.testing.assert_array_equal(data.y, reference.target_names[reference.target] == "malignant")
    assert len(data.names) == 30
    assert "Wolberg" in str(data)


@pytest.mark.parametrize("family", FAMILIES)
def test_simulated_data_is_wide_seeded_and_carries_signal(family):
    data, again, other = (datasets.simulate(family=family, seed=seed) for seed in (3, 3, 4))
    assert Problem(*data, family=family).p == 10 * len(data.y)
    assert np.array_equal(data.X, again.X) and np.array_equal(data.y, again.y)
    assert not np.array_equal(data.X, other.X)
    assert np.unique(data.X).tolist() == [0, 1, 2]
    assert np.count_nonzero(data.coef) == 10
    assert np.corrcoef(data.X @ data.coef, data.y)[0, 1] > 0.4


def test_columns_are_correlated_within_blocks_only():
    X, _ = datasets.simulate(5000, 4, rho=0.8, block=3, genotypes=False)
    np.testing.assert_allclose(np.corrcoef(X.T)[0], [1, 0.8, 0.64, 0], atol=0.04)


@pytest.mark.parametrize(("name", "value"), [("n", 1), ("p", 2.5), ("rho", 2), ("family", "cox")])
def test_bad_settings_are_named(name, value):
    with pytest.raises(ValueError, match=f"{name} is {value!r}"):
        datasets.simulate(**{name: value})
