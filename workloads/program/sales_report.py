"""Reads CSV into records, groups and copies them, and saves JSON and a pickle"""

import binascii
import copy
import csv
import io
import json
import pickle
import random
from collections import defaultdict
from dataclasses import asdict, dataclass
from datetime import date, timedelta


@dataclass
class Sale:
    customer: str
    day: date
    cents: int
    tags: list[str]


def write_sales(chance: random.Random) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["customer", "day", "cents", "tags"])
    tags = "gift bulk online repeat export late".split()
    for _ in range(14000):
        day = date(2020, 1, 1) + timedelta(days=chance.randrange(1000))
        customer = f"Customer {chance.randrange(1500)}, Ltd"
        writer.writerow([customer, day, chance.randrange(10**5), " ".join(chance.sample(tags, 2))])
    return text.getvalue()


def main() -> None:
    sales = [
        Sale(
            row["customer"], date.fromisoformat(row["day"]), int(row["cents"]), row["tags"].split()
        )
        for row in csv.DictReader(io.StringIO(write_sales(random.Random(4))))
    ]
    accounts: defaultdict[str, list[Sale]] = defaultdict(list)
    for sale in sorted(sales, key=lambda sale: (sale.day, sale.customer)):
        accounts[sale.customer].append(sale)
    restored: dict[str, list[Sale]] = pickle.loads(pickle.dumps(accounts))
    best = sorted(restored, key=lambda name: -sum(sale.cents for sale in restored[name]))[:200]
    forecast = copy.deepcopy({name: restored[name] for name in best})
    report = {name: [asdict(sale) for sale in account] for name, account in forecast.items()}
    print(best[:3], binascii.crc32(json.dumps(report, default=str).encode()))


if __name__ == "__main__":
    main()
