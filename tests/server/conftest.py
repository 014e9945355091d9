import pytest

from tests.server.serving import Site


@pytest.fixture
def serve():
    """Starts a Site, and stops it after the test."""
    sites = []

    def start(*arguments, **options):
        sites.append(Site(*arguments, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.stop()
