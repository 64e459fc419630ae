"""Answers requests in Flask, with Jinja templates and JSON."""

from flask import Flask, jsonify, render_template, request
from jinja2 import DictLoader

app = Flask(__name__)
app.jinja_loader = DictLoader(
    {"list.html": "{% for item in items %}<p>{{ item.name|upper }} {{ item.price }}{% endfor %}"}
)
ITEMS = [{"name": f"item <{n}>", "price": n * 7 % 90} for n in range(2000)]


@app.get("/shop/<int:page>")
def shop(page):
    items = ITEMS[page : page + 30]
    return jsonify(items) if "json" in request.args else render_template("list.html", items=items)


client = app.test_client()
print(sum(len(client.get(f"/shop/{n}{'?json' * (n % 2)}").data) for n in range(1800)))
