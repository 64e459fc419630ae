"""Fills a table through Django's ORM, and renders pages of it."""

import django
from django.conf import settings
from django.db import connection, models
from django.template import Context, Engine

settings.configure(
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
)
django.setup()


class Article(models.Model):
    title = models.CharField(max_length=80)
    votes = models.IntegerField()

    class Meta:
        app_label = "news"


with connection.schema_editor() as editor:
    editor.create_model(Article)
Article.objects.bulk_create(Article(title=f"story <{n}>", votes=n * 37 % 400) for n in range(8000))
page = Engine().from_string(
    "{% for a in articles %}<li>{{ a.title|title }}: {{ a.votes }}</li>{% endfor %}"
)
pages = [page.render(Context({"articles": Article.objects.filter(votes=n)})) for n in range(300)]
print(sum(map(len, pages)))
