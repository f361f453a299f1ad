import gc
import os
import sys

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

os.environ["DJANGO_SETTINGS_MODULE"] = "grading_site.settings.site"
application = get_wsgi_application()

# Import the views now, not during a student's request, and spare the garbage collector from walking them again.
reverse("home")
gc.freeze()
# A save gives up the interpreter at each query. Beside a teacher's export it would wait 5 ms to get it back each time.
sys.setswitchinterval(0.002)
