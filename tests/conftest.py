import pytest

import askdx
from askdx.data.toy import toy_dataset


@pytest.fixture(scope="session")
def toy_data():
    return toy_dataset()


@pytest.fixture(scope="session")
def toy_planner(toy_data):
    return askdx.train(toy_data, settings={"head_width": 64})
