#!/usr/bin/env python
"""Caifen's verbs (`serve`, `grade`, ...) and Django's own commands (`migrate`, `check`, ...)."""

import os
import sys


def main() -> None:
    from django.core.management import execute_from_command_line

    from grading_site import cli

    if len(sys.argv) < 2 or sys.argv[1] in (*cli.VERBS, "-h", "--help", "--version"):
        cli.main("python manage.py")
    else:
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "grading_site.settings.site")
        execute_from_command_line()


if __name__ == "__main__":
    main()
