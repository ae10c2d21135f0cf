import numpy as np
import pytest
from scipy.stats import multivariate_t

from camera_daemon._core import hidden_shares, motion_fits


@pytest.mark.parametrize("seed", range(5))
def test_hidden_shares_match_painted_pixels(seed):
    random = np.random.default_rng(seed)
    corners = random.integers(0, 60, (8, 2))
    people = np.hstack([corners, corners + random.integers(5, 40, (8, 2))])
    painted = []
    for left, top, right, bottom in people:
        layers = np.zeros((100, 100))
        for nearer in people[people[:, 3] > bottom]:
            layers[nearer[1] : nearer[3], nearer[0] : nearer[2]] += 1
        painted.append(min(layers[top:bottom, left:right].mean(), 1))
    assert any(painted)
    assert hidden_shares(people, people) == pytest.approx(painted)


@pytest.mark.parametrize("seed", range(5))
def test_the_motion_fit_is_the_log_density_of_a_t_distribution_plus_a_constant(seed):
    random = np.random.default_rng(seed)
    x, y, height = random.uniform(50, 200, (3, 6))
    found = np.column_stack([x - 9, y - height / 2, x + 9, y + height / 2])
    predictions = np.hstack(
        [random.uniform(50, 200, (4, 2)), np.tile(100, (4, 1)), random.uniform(0, 90, (4, 3))]
    )
    predictions[:, 5] = 0.01
    densities = [
        multivariate_t(
            [*own[:2], np.log(100)], np.diag(own[3:] + np.square([5, 6, 0.09])), df=8
        ).logpdf(np.column_stack([x, y, np.log(height)]))
        for own in predictions
    ]
    assert np.ptp(motion_fits(predictions, found) - densities) < 1e-9
