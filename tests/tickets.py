"""Made-up support tickets, whose team shows in the message alone."""

import numpy as np
import pandas as pd

WORDS = {
    "billing": ["invoice", "refund", "charged", "payment", "receipt", "price"],
    "login": ["password", "locked", "account", "reset", "username", "verify"],
    "shipping": ["parcel", "courier", "late", "tracking", "delivery", "address"],
}
FILLER = ["please", "help", "with", "my", "the", "again", "today", "hello", "thanks", "urgent"]


def tickets(n_rows, seed=0):
    random = np.random.default_rng(seed)
    team = pd.Series(np.resize([*WORDS], n_rows), name="team")
    messages = (
        random.permutation([*random.choice(WORDS[each], 3), *random.choice(FILLER, 5)]) for each in team
    )
    frame = {
        "ticket id": np.arange(n_rows) + 1000,
        "customer": [
            "{}a {}son".format(*("".join(random.choice([*"bdeiklmor"], 5)).title() for _ in "12"))
            for _ in team
        ],
        "amount": np.where(random.random(n_rows) < 0.1, np.nan, random.lognormal(3, 1, n_rows).round(2)),
        "city": random.choice(["Oslo", "Lima", "Pune"], n_rows),
        "opened": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(90, size=n_rows), "D"),
        "message": [" ".join(words) for words in messages],
        "note": [f"called back on line {row}" if row % 10 == 0 else None for row in range(n_rows)],
    }
    return pd.DataFrame(frame), team
