"""The release gate's options and fixtures come from its plugin. This is the place to override them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from releasegate import Model


@pytest.fixture(scope="session")
def model(model: Model) -> Iterator[Model]:
    """To gate a model that you build yourself, yield it here instead: `with Model(load_my_engine) as mine`."""
    with model:
        yield model
