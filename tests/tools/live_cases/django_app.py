"""A Django site with a catalogue that it loads once, for gunicorn's --preload."""

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse, JsonResponse
from django.template import Context, Engine
from django.urls import path

settings.configure(
    ROOT_URLCONF=__name__,
    ALLOWED_HOSTS=["127.0.0.1"],
    INSTALLED_APPS=["django.contrib.contenttypes", "django.contrib.auth"],
    MIDDLEWARE=["django.middleware.common.CommonMiddleware"],
)
application = get_wsgi_application()
CATALOGUE = [{"id": n, "name": f"item {n}", "tags": [n % 7, n % 11]} for n in range(100_000)]
PAGE = Engine().from_string(
    "{% for item in items %}<li>{{ item.name|title }}: {{ item.tags|join:',' }}</li>{% endfor %}"
)


def page(request, seed):
    return HttpResponse(PAGE.render(Context({"items": CATALOGUE[seed * 50 :][:100]})))


def export(request, seed):
    rows = [{"id": n, "parts": [[n], [seed]]} for n in range(40_000)]
    return JsonResponse({"rows": rows})


urlpatterns = [
    path("ping", lambda request: HttpResponse("ok")),
    path("page/<int:seed>", page),
    path("export/<int:seed>", export),
]
