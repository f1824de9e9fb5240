"""A small and a large job for each engine, which no other benchmark uses, to time through every interface."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Workload:
    command: str
    size: str
    n: int
    """Rows, atoms or discs."""
    n_columns: int = 0
    n_searches: int = 0
    """A budget of work, so that every interface does the same."""

    @property
    def description(self) -> str:
        if self.n_columns:
            return f"{self.n:,} × {self.n_columns}"
        return f"N = {self.n}, {self.n_searches} searches"

    def frame(self) -> pd.DataFrame:
        """An id, measurements in different units, a category, and last `label` (2% known) or `target`."""
        rng = np.random.default_rng(self.n)
        z = rng.standard_normal((self.n, self.n_columns - 1))
        site = rng.choice(["north", "south", "west"], self.n)
        if self.command == "s3vm":
            is_faulty = rng.random(self.n) < 0.4
            z[is_faulty, :4] += 2
            label = pd.Series(np.where(is_faulty, "faulty", "sound"))
            outcome = {"label": label.where(label.index < max(10, self.n // 50))}
        else:
            signal = np.sin(2 * z[:, 0]) + z[:, 1] * z[:, 2] + 0.5 * z[:, 3] + (site == "west")
            outcome = {"target": signal + 0.2 * rng.standard_normal(self.n)}
        measurements = pd.DataFrame(z * 10.0 ** rng.integers(0, 4, z.shape[1])).add_prefix("m")
        measurements.insert(0, "id", [f"U{row:06}" for row in range(self.n)])
        return measurements.assign(site=site, **outcome).round(4)

    def arguments(self, folder: Path) -> list[str]:
        """What follows `interplay`, with an export. A table is written to `folder` first."""
        stem = folder / f"{self.command}-{self.size}"
        out = f"--out={stem}-result{'.xyz' if self.command == 'cluster' else '.csv'}"
        if not self.n_columns:
            return [self.command, str(self.n), f"--searches={self.n_searches}", out]
        self.frame().to_csv(f"{stem}.csv", index=False)
        column = "--label=label" if self.command == "s3vm" else "--target=target"
        return [self.command, f"{stem}.csv", column, out]


WORKLOADS = [
    Workload("s3vm", "small", 300, n_columns=8),
    Workload("s3vm", "large", 10_000, n_columns=40),
    Workload("rank", "small", 300, n_columns=8),
    Workload("rank", "large", 10_000, n_columns=40),
    Workload("cluster", "small", 17, n_searches=100),
    Workload("cluster", "large", 180, n_searches=500),
    Workload("pack", "small", 14, n_searches=20),
    Workload("pack", "large", 230, n_searches=20),
]
