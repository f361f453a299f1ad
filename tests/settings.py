from grading_site.settings.offline import *  # noqa: F403
