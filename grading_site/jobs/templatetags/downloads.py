from typing import Any

from django import template

from grading_site.jobs.downloads import current_downloads, grading_waits, lacking_resources

register = template.Library()


@register.inclusion_tag("jobs/downloads.html", takes_context=True)
def downloads_notice(context: template.Context, *, polls: bool = False) -> dict[str, Any]:
    """A line for teachers while grading waits. With `polls` it keeps itself up to date."""
    lacking = lacking_resources()
    downloads = current_downloads(lacking) if grading_waits(lacking) else None
    return {"downloads": downloads, "polls": polls, "request": context["request"]}
