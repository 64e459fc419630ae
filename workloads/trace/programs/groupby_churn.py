"""Load sales from CSV, total them by a tuple key, send that through JSON, and keep 1 row in 40.

Usage: groupby_churn.py [SCALE], where 1 is 190,000 rows in two batches.
"""

import csv
import io
import json
import random
import sys
from collections import defaultdict

type Sale = tuple[int, str, str, int, float, str]


def invent_csv(count: int, rng: random.Random) -> str:
    text = io.StringIO()
    table = csv.writer(text)
    for number in range(count):
        bits = rng.getrandbits(60)
        region, product = f"region-{bits % 20}", f"sku-{(bits >> 8) % 900:05d}"
        year, price = 2020 + (bits >> 20) % 5, (bits >> 24) % 100000 / 100
        table.writerow((number, region, product, year, price, "note " * ((bits >> 44) % 24)))
    return text.getvalue()


def parse_sales(text: str) -> list[Sale]:
    return [
        (int(number), region, product, int(year), float(price), note)
        for number, region, product, year, price, note in csv.reader(text.splitlines())
    ]


def totals_as_json(sales: list[Sale]) -> str:
    groups: defaultdict[tuple[str, str, int], list[Sale]] = defaultdict(list)
    for sale in sales:
        groups[sale[1], sale[2], sale[3]].append(sale)
    return json.dumps(
        [
            {"key": key, "sales": len(group), "total": sum(sale[4] for sale in group)}
            for key, group in sorted(groups.items())
        ]
    )


def main(scale: float) -> list[Sale]:
    rng = random.Random(7)
    kept: list[Sale] = []
    for count in (130_000, 60_000):
        sales = parse_sales(invent_csv(int(count * scale), rng))
        totals = json.loads(totals_as_json(sales))
        print(len(totals), "groups worth", round(sum(group["total"] for group in totals)))
        # Scattered survivors keep their pages from going back to the system.
        kept += sales[::40]
        del sales, totals
    return kept


if __name__ == "__main__":
    survivors = main(float(sys.argv[1]) if len(sys.argv) > 1 else 1)
