"""A visitor who reads pages and fills in their forms, as a browser without scripts would."""

from html.parser import HTMLParser

from starlette.testclient import TestClient

TOKEN = "the-dashboard-token"
_VOID = {"input", "meta", "link", "img", "option"}


class Element:
    def __init__(self, tag, attributes):
        self.tag, self.attributes, self.children = tag, attributes, []

    def __getitem__(self, name):
        return self.attributes[name]

    @property
    def text(self):
        return " ".join(self._raw().split())

    def _raw(self):
        text = "".join(c if isinstance(c, str) else c._raw() for c in self.children)
        return "" if self.tag == "svg" else text if self.tag == "code" else f" {text} "

    def all(self, tag=None, cls=None, **attributes):
        found = []
        for child in self.children:
            if isinstance(child, Element):
                wanted = all(child.attributes.get(k.replace("_", "-")) == v for k, v in attributes.items())
                classes = (child.attributes.get("class") or "").split()
                if wanted and tag in (None, child.tag) and cls in (None, *classes):
                    found.append(child)
                found += child.all(tag, cls, **attributes)
        return found

    def one(self, tag=None, cls=None, **attributes):
        [found] = self.all(tag, cls, **attributes)
        return found

    def link(self, text):
        return next(a["href"] for a in self.all("a") if text in a.text)


class Page(Element, HTMLParser):
    def __init__(self, response):
        Element.__init__(self, "document", {})
        HTMLParser.__init__(self)
        self.response, self.code, self._open = response, response.status_code, [self]
        self.feed(response.text)

    def handle_starttag(self, tag, attributes):
        self._open[-1].children.append(element := Element(tag, dict(attributes)))
        if tag not in _VOID:
            self._open.append(element)

    def handle_endtag(self, tag):
        assert self._open.pop().tag == tag, f"</{tag}> closes something else"

    def handle_data(self, data):
        self._open[-1].children.append(data)

    @property
    def ids(self):
        return [row.one("a").text for row in self.all("th", scope="row")]

    @property
    def offers(self):
        return [field["value"] for field in self.all("input", name="action")]

    @property
    def timeline(self):
        return [row.text for row in self.one("ol", "timeline").all("li")]

    def group(self, title):
        return [name.text for name in self.one("section", aria_label=title).all("code")]

    def form(self, button):
        """The address and the preset fields of the form with that button, or of a form itself."""
        form = button
        if isinstance(button, str):
            [form] = [f for f in self.all("form") if any(b.text.startswith(button) for b in f.all("button"))]
        fields = {}
        for field in form.all("input"):
            if field.attributes.get("type") not in ("checkbox", "radio") or "checked" in field.attributes:
                fields.setdefault(field["name"], []).append(field.attributes.get("value", "on"))
        return form.attributes.get("action", str(self.response.url)), fields


class Visitor:
    def __init__(self, app, origin="http://127.0.0.1:8000", root=""):
        self.client, self.root = TestClient(app, base_url=origin), root

    def sign_in(self, token=TOKEN):
        self.submit(self.open(f"{self.root}/"), "Sign in", token=token)
        return self

    def open(self, url, **query):
        return Page(self.client.get(url, params=query or None))

    def transaction(self, id, **query):
        return self.open(f"{self.root}/transaction", id=id, **query)

    def submit(self, page, button, headers=None, **typed):
        url, fields = page.form(button)
        data = {name: value for name, value in (fields | typed).items() if value is not None}
        return Page(self.client.post(url, data=data, headers=headers))

    def act(self, page, button, **typed):
        return self.submit(page, button, **{"reason": "it is safe now", "actor": "on-call"} | typed)
