import os

import paraconv
import pytest


@pytest.fixture(scope="session")
def gpu():
    try:
        paraconv.convolve([1.0, 2.0], sigma=1, device="gpu")
    except paraconv.Error as error:
        (pytest.fail if os.environ.get("PARACONV_REQUIRE_GPU") == "1" else pytest.skip)(str(error))
