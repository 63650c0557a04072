"""Every address, as everyone. A new address fails here until it has a rule."""

import pytest
from django.apps import apps
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from annotation.selectors.access import allows
from annotation.services import accounts, jobs, links, members, rounds, uploads
from tests import factories
from tests.annotation.views.workspace.visitors import ROUND, STUDY, Visitor, file

PUBLIC, TOKEN, ACCOUNT, ADMINISTRATOR = "public", "token", "account", "administrator"
VIEWER, COLLABORATOR, OWNER = ROLES = "viewer", "collaborator", "owner"
_NAMES = {
    PUBLIC: "healthz sign_in sign_out report_styles survey:mistyped",
    TOKEN: "first_account sign_in_link invitation survey:home survey:item survey:withdraw survey:join",
    ACCOUNT: "home new_study account",
    ADMINISTRATOR: "accounts",
    VIEWER: "study pool candidate members log export senses gold wsd "
    "round preview setup people person items item comments report download",
    COLLABORATOR: "upload match discover judgments job draw thesaurus "
    "state wording example taking_part rules links link_file decide adjudicate",
    OWNER: "change_members delete_study delete_round erase identities",
}
RULES = {name: rule for rule, names in _NAMES.items() for name in names.split()}
# These have a table and a walk of their own, in tests/annotation/api/test_access.py.
WALKED_ELSEWHERE = "api:"
OTHER_TASK = {"judgments", "senses", "gold", "wsd", "thesaurus"}
# The value of every button that changes something.
ACTIONS = (
    "open close make people open_link end_open_link invite exclude revoke reissue erase remove set stop "
    "discard suspend sign_in_link"
)


def addresses(patterns=None, namespace="", parts=()):
    """The full name of each address, and the names of its parts."""
    for pattern in patterns or get_resolver().url_patterns:
        own = (*parts, *pattern.pattern.regex.groupindex)
        if isinstance(pattern, URLResolver):
            yield from addresses(pattern.url_patterns, pattern.namespace or namespace, own)
        elif not (name := f"{namespace}:{pattern.name}".lstrip(":")).startswith(WALKED_ELSEWHERE):
            yield name, own


def short(name):
    return name.removeprefix("workspace:")


def everything():
    models = [*apps.get_app_config("annotation").get_models(), apps.get_model("auth.User")]
    return {model: list(model.objects.order_by("pk").values()) for model in models}


class World:
    """A study with something of every kind in it, and a secret wherever one can be."""

    def __init__(self, round):
        study = round.study
        rounds.edit_round(round=round, actor="test", background=[{"question": "Job"}])
        rounds.set_rules(round=round, actor="test", completion_code="SECRETCODE")
        [self.person] = links.invite_annotators(
            round=round, actor="test", people=[("Secret Name", "secret@example.org")]
        )
        links.set_open_link(round=round, actor="test", enabled=True)
        self.people = factories.finish_round(round)
        round.annotators.update(background={"Job": "Secret Job"})
        round.annotators.filter(pk=self.person.pk).update(platform_id="SECRETPID")
        upload = uploads.store_upload(study=study, files=[file("a.csv", "word,method\nx,y\n")])
        job = jobs.start_import(study=study, upload=upload, actor="test")
        self.parts = {"study": "study", "round": "main", "step": 1, "number": 1, "position": 1}
        self.parts |= {"token": "0" * 32, "name": "answers.csv", "what": "annotators", "format": "csv"}
        self.parts |= {"kind": "a", "rest": "x"}
        self.keys = {"candidate": round.items.first().candidate_id, "match": upload, "job": job.pk, "item": 1}
        self.secrets = {
            COLLABORATOR: [round.open_token, "SECRETCODE", *(person.token for person in self.people)],
            OWNER: ["Secret Name", "secret@example.org", "SECRETPID", "Secret Job"],
        }

    def address(self, name, parts):
        known = self.parts | {"key": self.keys.get(short(name), self.person.pk)}
        return reverse(name, kwargs={part: known[part] for part in parts})


@pytest.fixture
def world(round):
    return World(round)


def test_every_address_has_a_rule():
    assert sorted(short(name) for name, _ in addresses()) == sorted(RULES)


@pytest.mark.parametrize("who", ["stranger", "annotator", "outsider", *ROLES])
def test_each_gets_only_what_is_theirs(world, member, who):
    client, role = Client(), who if who in ROLES else None
    if who == "annotator":
        assert client.get(reverse("survey:home", args=[world.person.token])).status_code == 200
    elif who != "stranger":
        user = (member(who) if role else Visitor.named(who)).user
        members.create_own_study(user=user, name="their own")
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    secrets = [text for needs, texts in world.secrets.items() if not allows(role, needs) for text in texts]
    before = everything()

    for name, parts in addresses():
        rule, address = RULES[short(name)], world.address(name, parts)
        refusal = _refusal(rule, who, role)
        replies = [client.get(address)]
        if refusal or role == VIEWER and rule == VIEWER:
            actions = ACTIONS.split() if role or rule == ADMINISTRATOR else ["erase"]
            sent = {"name": "main", "role": OWNER, "reason": "x", "key": 1, "people": "x"}
            replies += [client.post(address, sent | {"do": do}) for do in actions[: None if refusal else 1]]
        for reply in replies:
            if refusal:
                assert reply.status_code == refusal, address
                assert refusal != 302 or reply.url.startswith("/sign-in/?next="), address
            elif short(name) in OTHER_TASK:
                assert reply.status_code == 404, address
            elif rule != PUBLIC:
                assert reply.status_code in (200, 302, 303, 400), address
            body = reply.getvalue().decode()
            assert not [text for text in secrets if text in body], address
            assert role or "word0x" not in body and STUDY not in body, address
    assert everything() == before


def _refusal(rule, who, role):
    if rule in (PUBLIC, TOKEN):
        return 404 if rule == TOKEN else None
    if who in ("stranger", "annotator"):
        return 302
    if rule in (ACCOUNT, ADMINISTRATOR):
        return 403 if rule == ADMINISTRATOR else None
    return None if allows(role, rule) else 403 if role else 404


def test_no_download_of_a_viewer_holds_a_secret(world, member):
    viewer = member(VIEWER).open(ROUND + "report/")
    names = [link["href"] for link in viewer.page.select(".downloads a")]
    plain = [name for name in names if name.endswith((".csv", ".jsonl", "report.txt", "report.json"))]
    assert {"answers.csv", "annotators.jsonl", "report.txt"} <= {name.rpartition("/")[2] for name in plain}
    for name in plain:
        text = viewer.open(name).download.decode()
        assert not [secret for texts in world.secrets.values() for secret in texts if secret in text], name


def test_keys_of_another_study_open_nothing(world):
    outsider = Visitor.named("outsider")
    theirs = factories.make_round(factories.make_study("theirs")).study
    members.set_role(study=theirs, name="outsider", role=OWNER, actor="test")
    world.parts["study"] = "theirs"
    for name, parts in addresses():
        if "key" in parts and short(name) != "item":
            outsider.open(world.address(name, parts))
            assert outsider.status == 404 or "Upload them again" in outsider.text, name


def test_the_administrator_does_not_see_a_study_that_has_an_owner(owner, study):
    members.create_own_study(user=Visitor.named("grace").user, name="private")
    assert owner.open("/").find("h2") == ["study"]
    assert owner.open("/studies/private/").status == 404


def test_a_collaborator_sees_links_but_handles_no_names(world, member):
    collaborator = member(COLLABORATOR).open(ROUND + "links/")
    assert world.person.token in str(collaborator.page)
    token = collaborator.value("[name=csrfmiddlewaretoken]")
    sent = {"do": "people", "people": "x@example.org", "csrfmiddlewaretoken": token}
    assert collaborator.client.post(ROUND + "links/", sent).status_code == 403


def test_a_form_from_another_site_changes_nothing(world, owner):
    reply = owner.client.post(ROUND + "state/", {"do": "close"})
    assert (reply.status_code, b"That form has run out" in reply.content) == (403, True)
    assert owner.open(ROUND).find(".place .tag") == ["Open"]


def test_a_suspended_account_loses_its_session(member):
    viewer = member(VIEWER)
    accounts.set_active(user=viewer.user, active=False)
    assert viewer.open(STUDY).address.startswith("/sign-in/")


@pytest.mark.slow
@pytest.mark.parametrize(
    "junk", ["", "9" * 30, "\x00", "-1<b>'\"%" * 500], ids=["empty", "huge", "nul", "long"]
)
def test_junk_in_any_field_or_query_is_no_server_error(world, owner, junk):
    client = Client()
    client.force_login(owner.user, "django.contrib.auth.backends.ModelBackend")
    names = (
        "page after show kind where word order method key name item role extra reason was note people idle"
    )
    data = dict.fromkeys(names.split(), junk)
    buttons = {
        "accounts": "suspend",
        "account": "revoke_token",
        "adjudicate": "rule",
        "change_members": "remove",
    }
    for name, parts in addresses():
        if RULES[short(name)] not in (PUBLIC, TOKEN):
            address = world.address(name, parts)
            with transaction.atomic():
                assert client.get(address, data).status_code < 500
                assert client.post(address, data | {"do": buttons.get(short(name), "make")}).status_code < 500
                transaction.set_rollback(True)
