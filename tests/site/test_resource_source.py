"""Where a running site fetches its language resources from."""

from grading_site.jobs.downloads import chosen_resources
from grading_site.jobs.models import Download


def test_a_chosen_folder_is_the_source_only_while_it_is_there(resources, tmp_path, monkeypatch):
    monkeypatch.setenv("CAIFEN_SOURCE", "china")
    for chosen in ("official", str(resources.folder)):
        assert chosen_resources(Download(source=chosen)).source == chosen
    assert chosen_resources(Download(source=str(tmp_path / "unplugged"))).source == "china"
