from pathlib import Path

import pytest


@pytest.fixture
def project():
    return Path(__file__).parents[2]
