def pytest_ignore_collect(collection_path, config):
    """Source is imported only for its doctests, since some modules need an extra."""
    is_source = collection_path.is_relative_to(config.rootpath / "src")
    if is_source and collection_path.suffix == ".py":
        return b">>> " not in collection_path.read_bytes()
    return None
