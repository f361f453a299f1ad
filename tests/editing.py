"""Steps that the tests of the question editor share."""

import re
from html.parser import HTMLParser

from django.urls import reverse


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


class Editor:
    """The editor as a browser holds it. In `changes`, `s0_p1_text` stands for the field `s0-p1-text`."""

    def __init__(self, client, url):
        self.client, self.url, self.page = client, url, client.get(url)
        self.fields = fields_in(self.page.text.partition('<form id="editor"')[2].partition("</form>")[0])
        del self.fields["csrfmiddlewaretoken"]

    @classmethod
    def of(cls, client, question):
        return cls(client, reverse("grading:rubric", args=[question.pk]))

    def type(self, **changes):
        self.fields |= {re.sub(r"(?<=\d)_", "-", name): value for name, value in changes.items()}
        return self

    def press(self, command):
        """One of the buttons that draw the standard answers again."""
        response = self.client.post(reverse("exams:rubric_rows"), self.fields | {"command": command})
        if response.status_code == 200:
            others = {name: value for name, value in self.fields.items() if not re.match(r"s\d", name)}
            self.fields = others | fields_in(response.text)
        return response

    def send(self, action="save", url=None, **changes):
        return self.client.post(url or self.url, self.type(**changes).fields | {"action": action})

    def preview(self, work, **changes):
        waiting = self.send(**changes)
        work()
        return self.client.get(waiting.context["url"])

    def apply(self, shown):
        return self.send(url=shown.context["url"])
