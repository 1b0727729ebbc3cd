"""The toolbox author's own blends, and the sources that each was made from."""

SOURCES = {
    "k_limp_sad_k_walk_sad": ["k_limp_sad_k_walk_sad_100_000", "k_limp_sad_k_walk_sad_000_100"],
    "k_run_fast_k_run_slow": ["k_run_fast_k_run_slow_100_000", "k_run_fast_k_run_slow_000_100"],
    "k_walk_fast_k_walk_angry_k_walk_regular": [
        "k_walk_fast_k_walk_angry_k_walk_regular_100_000_000",
        "k_limp_angry_k_walk_angry_000_100",
        "k_run_slow_k_limp_fast_k_walk_regular_000_000_100",
    ],
}


def blends(data):
    """His file, the sources' files, and their weights."""
    for series, names in SOURCES.items():
        for path in sorted(data.glob(f"forger-2013/{series}_*.bvh")):
            weights = [int(part) for part in path.stem.removeprefix(series + "_").split("_")]
            if 100 not in weights:
                yield path, [path.with_stem(name) for name in names], [weight / sum(weights) for weight in weights]
