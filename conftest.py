import pytest

from unsnarl.errors import MissingExtraError


def pytest_ignore_collect(collection_path, config):
    """Source is imported only for its doctests, since some modules need an extra."""
    is_source = collection_path.is_relative_to(config.rootpath / "src")
    if is_source and collection_path.suffix == ".py":
        return b">>> " not in collection_path.read_bytes()
    return None


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """A module whose extra is not installed has its doctests skipped."""
    report = yield
    failure = report.failed and report.call.excinfo
    if failure and failure.errisinstance(MissingExtraError):
        report.outcome, report.longrepr = "skipped", (str(collector.path), 1, str(failure.value))
    return report
