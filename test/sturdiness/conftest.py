import shutil

import pytest

from support import ADDITIONS, STORED


@pytest.fixture
def stored(tmp_path):
    """A copy of test/data/version_1, which may be damaged."""
    return shutil.copytree(STORED, tmp_path / STORED.name)


@pytest.fixture
def additions(stored):
    """Likewise version_1_additions, some of whose files refer to those of version_1."""
    return shutil.copytree(ADDITIONS, stored.with_name(ADDITIONS.name))
