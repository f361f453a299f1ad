import os

from django.core.wsgi import get_wsgi_application

os.environ["DJANGO_SETTINGS_MODULE"] = "grading_site.settings.site"
application = get_wsgi_application()
