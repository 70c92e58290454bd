import sys

import pytest

from .server import Server

collect_ignore = [] if sys.version_info >= (3, 14) else ["test_deferred_annotations.py"]


@pytest.fixture
def server():
    with Server() as running:
        yield running
