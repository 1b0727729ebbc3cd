"""The add-on's version. A test keeps it equal to the manifest's."""

NUMBER = "0.3.0"
