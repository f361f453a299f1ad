"""Steps that the tests of the question editor share."""

from html.parser import HTMLParser


class _Fields(HTMLParser):
    def __init__(self):
        super().__init__()
        self.found, self.textarea, self.select = {}, None, None

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        name = attrs.get("name")
        if tag == "textarea":
            self.textarea = self.found.setdefault(name, [])
            self.textarea.append("")
        elif tag == "select":
            self.select = name
        elif tag == "option" and (self.select not in self.found or "selected" in attrs):
            self.found[self.select] = [attrs["value"]]
        elif tag == "input" and (attrs.get("type") not in ("radio", "checkbox") or "checked" in attrs):
            self.found.setdefault(name, []).append(attrs.get("value", "on" if "checked" in attrs else ""))

    def handle_endtag(self, tag):
        self.textarea = None

    def handle_data(self, data):
        if self.textarea:
            self.textarea[-1] += data.removeprefix("\n")


def fields_in(html):
    """What a browser would send of these fields, a list for each name."""
    parser = _Fields()
    parser.feed(html)
    return parser.found
