"""The designed cases. Each is there because some kind of fault bites on it."""

from __future__ import annotations

from typing import Any

from glmkkt.testing.recipes import Recipe

Entry = tuple[str, Recipe]

TAME: list[Entry] = [
    ("one column", Recipe(n=6, p=1, shift=1)),
    ("ordinary data", Recipe(n=8, p=2)),
    ("an elastic net", Recipe(n=8, p=2, l1_ratio=0.5)),
    ("an elastic net", Recipe(p=4, l1_ratio=0.8, depth=0.1, level=-0.5)),
    ("an elastic net", Recipe(p=4, l1_ratio=0.05, depth=0.6, correlation=0.5)),
    ("ridge", Recipe(l1_ratio=0.0)),
    ("uncentered columns", Recipe(shift=2, depth=0.2)),
    ("uncentered columns", Recipe(shift=-2, l1_ratio=0.5, depth=0.7, level=1.5)),
    ("unequally scaled columns", Recipe(n=16, scales=(0.5, 1, 3), depth=0.05)),
    ("unequally scaled columns", Recipe(n=16, scales=(2, 0.3), l1_ratio=0.3, depth=0.05)),
    ("integer arrays", Recipe(integers=True, shift=1)),
    ("integer arrays", Recipe(integers=True, l1_ratio=0.5, depth=0.05, seed=1)),
    ("lam above lambda_max", Recipe(depth=2, level=1, shift=1)),
    ("lam above lambda_max", Recipe(depth=1.02, level=-1, l1_ratio=0.5)),
    *(("lam near lambda_max", Recipe(depth=0.95, shift=1, seed=k)) for k in range(3)),
    *(("lam near lambda_max", Recipe(depth=0.9, shift=-2, level=-1, seed=k)) for k in (3, 4)),
    ("lam near lambda_max", Recipe(depth=0.99, l1_ratio=0.5, scales=(0.5,))),
    ("lam near lambda_max", Recipe(depth=0.9995, scales=(3,), seed=1)),
    ("lam near 0", Recipe(n=40, depth=0.004)),
    ("lam near 0", Recipe(n=40, depth=2e-4, l1_ratio=0.5, noise=0.01, seed=1)),
    ("lam near 0", Recipe(n=40, depth=1e-6, noise=0.01, seed=2)),
    ("a column of zeros", Recipe(extra="zero")),
    ("a constant column", Recipe(extra="constant", shift=1)),
    ("a constant column", Recipe(extra="constant", l1_ratio=0.5, scales=(1, 0.35))),
    ("duplicate columns", Recipe(p=1, extra="duplicate")),
    ("duplicate columns", Recipe(n=20, p=2, extra="duplicate", depth=0.05)),
    ("duplicate columns", Recipe(n=20, p=2, extra="opposite", l1_ratio=0.5, depth=0.2)),
    ("a column that is the sum of two others", Recipe(n=20, extra="sum", depth=0.1)),
    ("as many columns as rows", Recipe(n=5, p=5, shift=1)),
    ("more columns than rows", Recipe(n=5, p=8, depth=0.2)),
    ("more columns than rows", Recipe(n=6, p=14, l1_ratio=0.1, depth=0.05)),
    ("more columns than rows", Recipe(n=8, p=16, depth=0.1, correlation=0.3)),
    *(
        ("correlated columns", Recipe(n=20, p=6, correlation=0.7, depth=0.05, seed=k))
        for k in (0, 1)
    ),
    ("correlated columns", Recipe(n=30, p=10, correlation=0.6, depth=0.1, l1_ratio=0.9)),
    *(
        ("a column that screening rules discard", Recipe(n=n, p=p, design="suppressor", **traits))
        for n, p in [(8, 3), (64, 5)]
        for traits in [
            dict[str, Any](depth=None, noise=0.1),
            dict[str, Any](depth=0.6, noise=0.1),
            dict[str, Any](depth=0.15, noise=0.1, l1_ratio=0.9),
        ]
    ),
    *(
        ("highly correlated columns", Recipe(n=n, p=p, design="twins", correlation=r, depth=0.01))
        for n, p, r in [(20, 2, 0.9), (30, 2, 0.985), (40, 4, 0.95)]
    ),
    ("columns in large units", Recipe(scales=(10,))),
    ("columns in small units", Recipe(n=30, scales=(0.1,), depth=0.1)),
    ("many rows", Recipe(n=1100, p=2, depth=0.1)),
    ("many columns in the fit", Recipe(n=128, p=60, design="orthogonal", depth=0.1)),
    ("many more columns than rows", Recipe(n=12, p=130, depth=0.5, l1_ratio=0.7)),
]

BY_FAMILY: dict[str, list[Entry]] = {
    "gaussian": [
        ("y far from zero", Recipe(level=50, shift=1)),
        ("y far from zero", Recipe(n=8, design="orthogonal", level=5e5, noise=0.01)),
        ("y in small units", Recipe(correlation=0.7, y_unit=1e-3, depth=0.05)),
        ("y in very small units", Recipe(correlation=0.7, y_unit=1e-6, depth=0.05)),
        ("y in very small units", Recipe(y_unit=1e-6, depth=0.9)),
        ("y in large units", Recipe(y_unit=1e3, l1_ratio=0.5, depth=0.001)),
        ("y in very large units", Recipe(n=8, design="orthogonal", y_unit=1e9)),
        ("an almost perfect fit", Recipe(correlation=0.7, noise=1e-4, depth=1e-4)),
        ("a high-leverage row", Recipe(outlier=12, depth=0.02)),
    ],
    "binomial": [
        ("a rare class", Recipe(n=100, p=2, level=-3.5, depth=0.2)),
        ("a rare class", Recipe(n=100, p=2, level=3.5, depth=0.2, l1_ratio=0.5)),
        ("a rare class", Recipe(n=100, p=1, design="indicator", level=-4, signal=6, scales=(5,))),
        ("separable classes", Recipe(n=10, p=1, signal=50, depth=0.02)),
        ("separable classes", Recipe(n=16, p=2, signal=50, depth=0.01)),
        ("a high-leverage row", Recipe(n=30, p=2, outlier=20, signal=2, depth=0.01)),
        ("a high-leverage row", Recipe(n=30, p=1, outlier=-40, signal=2, depth=0.01)),
    ],
    "poisson": [
        ("mostly zero counts", Recipe(n=60, p=2, level=-2.5, depth=0.1)),
        ("large counts", Recipe(level=4, signal=0.5, depth=0.1)),
        ("large counts", Recipe(p=2, level=7, signal=0.3, l1_ratio=0.5)),
        ("counts of very different sizes", Recipe(n=20, p=2, signal=2, depth=0.02)),
        ("a few large counts", Recipe(n=100, p=1, design="indicator", level=-2, signal=7)),
        ("a high-leverage row", Recipe(n=20, p=1, outlier=-20, depth=0.02)),
    ],
}

STEEP: dict[str, list[Entry]] = {
    "gaussian": [],
    "binomial": [
        ("a huge linear predictor", Recipe(n=30, p=1, outlier=3000, signal=2, depth=1e-4)),
    ],
    "poisson": [
        ("a huge linear predictor", Recipe(n=20, p=1, outlier=-2000, depth=1e-4)),
    ],
}

PROBE: Entry = ("columns in very different units", Recipe(n=20, p=2, scales=(1, 1e5), depth=1e-7))

UNITS: list[Entry] = [
    ("columns in very small units", Recipe(n=20, scales=(1e-3,), depth=0.1, correlation=0.5)),
    ("columns in very small units", Recipe(n=20, p=2, scales=(1e-5,), depth=0.1)),
    ("columns in very large units", Recipe(n=20, scales=(1e3,), depth=0.1, correlation=0.7)),
    ("columns in very large units", Recipe(n=20, scales=(1e5,), depth=0.1, correlation=0.7)),
]
