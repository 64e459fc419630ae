"""Reads, groups, joins and writes a table in pandas."""

import io

import pandas

lines = (
    f"shop {n % 300},2024-{n % 12 + 1:02}-{n % 28 + 1:02},{n * 37 % 999}" for n in range(60000)
)
sales = pandas.read_csv(io.StringIO("\n".join(lines)), names=["shop", "day", "cents"])
sales["month"] = pandas.to_datetime(sales["day"]).dt.month
best = sales.groupby("shop")["cents"].apply(lambda cents: cents.nlargest(3).sum()).rename("best")
print(len(sales.merge(best, on="shop").to_csv()), sales.pivot_table("cents", "shop", "month").shape)
