"""A researcher who reads pages and sends their forms as a browser without JavaScript does."""

from urllib.parse import urljoin

from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from annotation.jobs import run_job
from annotation.models import Job
from annotation.services.accounts import create_account

PASSWORD = "a few plain words"
STUDY = "/studies/study/"
ROUND = STUDY + "rounds/main/"


def file(name, text):
    return SimpleUploadedFile(name, text if isinstance(text, bytes) else text.encode())


def run_jobs():
    for key in Job.objects.filter(state="queued").order_by("pk").values_list("pk", flat=True):
        run_job.call(key)


def words(element):
    return " ".join(element.get_text().split())


class Visitor:
    def __init__(self, **options):
        self.client = Client(enforce_csrf_checks=True, **options)

    @classmethod
    def named(cls, name):
        visitor = cls()
        visitor.user = create_account(name=name, password=PASSWORD)
        visitor.client.force_login(visitor.user, "django.contrib.auth.backends.ModelBackend")
        return visitor

    def open(self, address):
        return self._show(self.client.get(address, follow=True))

    def follow(self, text):
        """The link with this text, or this accessible name."""
        links = [a for a in self.page.select("a") if text in (words(a), a.get("aria-label"))]
        assert links, f"no link {text!r} on {self.address}: {self.text}"
        return self.open(urljoin(self.address, links[0]["href"]))

    def press(self, text, /, nth=0, **typed):
        """The button with this text. Fields keep their values unless `typed` names them."""
        buttons = [button for button in self.page.select("button") if words(button) == text]
        assert buttons, f"no button {text!r} on {self.address}: {self.text}"
        button = buttons[nth]
        form = button.find_parent("form")
        assert set(typed) <= {field["name"] for field in form.select("[name]")}
        data = (
            _values(form) | typed | ({button["name"]: button.get("value", "")} if button.get("name") else {})
        )
        address = urljoin(self.address, form.get("action", ""))
        send = self.client.post if form.get("method") == "post" else self.client.get
        return self._show(send(address, data, follow=True))

    def wait(self):
        run_jobs()
        return self.open(self.address)

    def find(self, selector):
        return [words(element) for element in self.page.select(selector)]

    def value(self, selector):
        return self.page.select_one(selector)["value"]

    def _show(self, response):
        self.status, self.response = response.status_code, response
        if response.streaming:
            self.download = response.getvalue()
            return self
        self.address = response.wsgi_request.get_full_path()
        self.page = BeautifulSoup(response.content, "html.parser")
        self.text = words(self.page.main or self.page)
        return self


def _values(form):
    data = {}
    for field in form.select("input[name], select[name], textarea[name]"):
        kind = field.get("type")
        if field.name == "select":
            value = (field.select_one("option[selected]") or field.option)["value"]
        elif field.name == "textarea":
            value = field.get_text().removeprefix("\n").replace("\n", "\r\n")
        elif kind == "file" or kind in ("radio", "checkbox") and not field.has_attr("checked"):
            continue
        else:
            value = field.get("value", "on" if kind == "checkbox" else "")
        data.setdefault(field["name"], []).append(value)
    return data
