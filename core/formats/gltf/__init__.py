"""glTF 2.0, with GLB, VRM and VRM animations."""
