"""Fetches the inference model beside a running site. Converting it takes much memory, so it has its own process."""

from grading_site.cli.resources import fetch_inference_model
from grading_site.cli.site import use_site
from termsim_engine.lexicons.resources import Resources

if __name__ == "__main__":
    use_site()
    fetch_inference_model(Resources.from_environment())
