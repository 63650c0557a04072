"""Every call, as everyone. A new address or method fails here until it has a rule."""

import pytest
from django.db import transaction
from django.urls import reverse

from annotation.api.urls import urlpatterns
from annotation.models import Job
from annotation.selectors.access import allows
from tests import factories

V, C, OWNER = "viewer", "collaborator", "owner"
PUBLIC = {"docs", "schema"}
RULES = {
    "studies": {"get": None, "post": None},
    "study": {"get": V, "delete": OWNER},
    "imports": {"post": C},
    "jobs": {"get": C},
    "job": {"get": C, "delete": C},
    "candidates": {"get": V},
    "events": {"get": V},
    "export": {"get": V},
    "identities": {"get": OWNER},
    "rounds": {"get": V, "post": C},
    "round": {"get": V, "patch": C, "delete": OWNER},
    "links": {"get": C, "post": C},
    "link": {"post": C, "delete": C},
    "open_link": {"get": C, "patch": C},
    "progress": {"get": V},
    "items": {"get": V},
    "annotators": {"get": V},
    "exclusion": {"post": C, "delete": C},
    "answers": {"get": V},
    "report": {"get": V},
    "downloads": {"get": V},
    "download": {"get": V},
}


def test_every_call_has_a_rule():
    calls = {
        pattern.name: {
            name for name in ("get", "post", "put", "patch", "delete") if hasattr(pattern.callback.cls, name)
        }
        for pattern in urlpatterns
        if pattern.name not in PUBLIC
    }
    assert calls == {name: set(methods) for name, methods in RULES.items()}


@pytest.mark.parametrize("who", ["stranger", "annotator", "outsider", V, C, OWNER])
def test_each_gets_only_what_is_theirs(round, token_for, api_as, who):
    link = round.annotators.get(pseudonym="a01").token
    tokens = {
        "stranger": None,
        "annotator": link,
        "outsider": token_for("x", factories.make_study("own"), OWNER),
    }
    client = api_as(tokens[who] if who in tokens else token_for(who, round.study, who))
    parts = {
        "study": "study",
        "round": "main",
        "annotator": "a01",
        "name": "answers.csv",
        "job": Job.objects.get().pk,
    }
    secrets = {C: [link, round.open_token, "SECRETCODE"], OWNER: ["Secret Name", "secret@example.org"]}

    for pattern in urlpatterns:
        url = reverse(f"api:{pattern.name}", kwargs={key: parts[key] for key in pattern.pattern.converters})
        for method, needs in RULES.get(pattern.name, {}).items():
            with transaction.atomic():
                response = getattr(client, method)(url + "?what=answers" * (pattern.name == "export"))
                body = response.getvalue().decode()
                transaction.set_rollback(True)
            if who in ("stranger", "annotator"):
                expected = {401}
            elif needs and who == "outsider":
                expected = {404}
            elif needs and not allows(who, needs):
                expected = {403}
            else:
                expected = {200} if method == "get" else {200, 201, 204, 400}
            assert response.status_code in expected, (method, url, body)
            for role, texts in secrets.items():
                if who in tokens or not allows(who, role):
                    assert not any(text in body for text in texts), url
            assert who != "outsider" or '"study"' not in body
