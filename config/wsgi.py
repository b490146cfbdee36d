import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
application = get_wsgi_application()
get_resolver().reverse_dict  # noqa: B018  # load every view now, not during the first request

# A class's gradebook is 100,000s of short-lived objects, which the collector would scan over and
# over, along with all that was imported.
gc.freeze()
gc.set_threshold(100_000)
