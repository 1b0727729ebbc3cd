"""The add-on's version. A test keeps it equal to the manifest's."""

NUMBER = "0.3.0"


def is_older(release: str, than: str) -> bool:
    return [int(part) for part in release.split(".")] < [int(part) for part in than.split(".")]
