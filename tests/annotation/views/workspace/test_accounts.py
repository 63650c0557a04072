"""Getting an account, signing in, and joining a study."""

import io
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from annotation.models import Invitation
from annotation.services import accounts
from tests.annotation.views.workspace.visitors import PASSWORD, STUDY, Visitor

pytestmark = pytest.mark.django_db
NEW = {"password": "other plain words", "again": "other plain words"}


def path(link):
    return link.removeprefix("http://127.0.0.1:8000")


def sign_in(name, password=PASSWORD, address="10.0.0.1"):
    return Visitor(REMOTE_ADDR=address).open("/").press("Sign in", username=name, password=password)


def test_the_first_link_makes_the_administrator_once():
    accounts.create_account(name="demo", password=None, guest=True)
    link = path(accounts.first_account_link())
    first, second = Visitor().open(link), Visitor().open(link)

    assert "too short" in first.press("Make the account", name="Ada", password="x", again="x").text
    assert "differ" in first.press("Make the account", password=PASSWORD, again="x").text
    assert first.press("Make the account", **NEW).find("h1") == ["Make your first study"]
    assert second.press("Make the account", name="eve", **NEW).status == 404
    assert dict(User.objects.values_list("username", "is_superuser")) == {"demo": False, "ada": True}
    assert accounts.first_account_link() is None


def test_a_sign_in_link_survives_a_scanner_and_works_once(owner):
    link = path(accounts.sign_in_link(user=owner.user))
    assert Visitor().open(link).open("/").address.startswith("/sign-in/")
    visitor = Visitor().open(link).press("Sign in as ada")
    assert visitor.address == "/"
    assert Visitor().open(link).status == 404

    # They have forgotten the old password, so it is not asked for.
    visitor.open("/account/").press("Set the password", **NEW)
    assert sign_in("ada", NEW["password"]).address == "/"
    assert owner.open("/").address.startswith("/sign-in/")


def test_five_wrong_passwords_lock_that_name_at_that_address_only(owner):
    Visitor.named("grace")
    statuses = [sign_in(name, "wrong").status for name in ("ada", "Ada", "ADA", " ada", "ada")]
    assert statuses == [200, 200, 200, 200, 429]
    assert sign_in("ada").find("h1") == ["Too many wrong passwords"]
    assert sign_in("Ada", address="10.0.0.2").address == "/"
    assert sign_in("grace").address == "/"


def test_signing_in_leads_back_but_never_to_another_site(study):
    assert Visitor().open(STUDY).press("Sign in", username="ada", password=PASSWORD).address == STUDY
    elsewhere = Visitor().open("/sign-in/?next=https://example.org/x")
    assert elsewhere.press("Sign in", username="ada", password=PASSWORD).address == "/"
    assert elsewhere.press("Sign out").open("/").address.startswith("/sign-in/")


def test_changing_a_password_needs_the_current_one(owner):
    assert "is wrong" in owner.open("/account/").press("Set the password", current="no", **NEW).text
    assert "is changed" in owner.press("Set the password", current=PASSWORD, **NEW).text
    assert sign_in("ada", NEW["password"]).address == "/"


def test_the_command_resets_a_password_and_lifts_the_lock(monkeypatch):
    def run(*arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed + "\n"))
        call_command("password", *arguments, stdout=(out := io.StringIO()), stderr=out)
        return out.getvalue().strip()

    assert run("Ada", "--create", typed=PASSWORD) == "Made the account ada, the administrator."
    for arguments, cause in [(["ada", "--create"], "taken"), (["adda"], "The accounts are: ada")]:
        with pytest.raises(CommandError, match=cause):
            run(*arguments, typed=PASSWORD)
    with pytest.raises(CommandError, match="too short"):
        run("ada")
    assert [sign_in("ada", "wrong").status for _ in range(5)][-1] == 429
    run("ada", typed=NEW["password"])
    assert sign_in("ada", NEW["password"]).address == "/"
    assert Visitor().open(path(run("ada", "--link"))).press("Sign in as ada").address == "/"


def test_a_token_is_shown_once_and_works_until_it_is_revoked(owner):
    token = owner.open("/account/").press("Make a token").value("#token")
    script = Client(headers={"authorization": f"Token {token}"})
    assert token not in str(owner.open("/account/").page)
    assert script.get("/api/v1/studies/").status_code == 200
    owner.press("Revoke")
    assert script.get("/api/v1/studies/").status_code == 401


def test_the_administrator_invites_suspends_and_lets_back_in(owner):
    link = path(owner.open("/accounts/").press("Make an invitation link").value("#link"))
    newcomer = Visitor().open(link)
    assert "is taken" in newcomer.press("Make the account", name="ADA", **NEW).text
    assert newcomer.press("Make the account", name="grace", **NEW).open("/accounts/").status == 403
    assert Visitor().open(link).status == 404

    owner.open("/accounts/").press("Suspend")
    assert "is wrong" in sign_in("grace", NEW["password"]).text
    link = path(owner.press("Let in again").press("Make a sign-in link").value("#link"))
    assert Visitor().open(link).press("Sign in as grace").address == "/"


def invitation(inviter, role="viewer"):
    return path(inviter.open(STUDY + "members/").press("Make an invitation link", role=role).value("#link"))


def test_an_invitation_to_a_study_gives_its_role_once(owner, study):
    link = invitation(owner)
    assert not Invitation.objects.filter(digest__in=link.split("/")).exists()
    newcomer = Visitor().open(link).press("Make the account", name="grace", **NEW)
    assert (newcomer.address, newcomer.find(".place .tag")[-1]) == (STUDY, "Read only")
    assert Visitor().open(link).status == 404
    assert dict(study.memberships.values_list("user__username", "role")) == {
        "ada": "owner",
        "grace": "viewer",
    }


def test_only_the_administrators_invitation_makes_an_account(study, member):
    link = invitation(member("owner"), "collaborator")
    assert "only this site’s administrator" in Visitor().open(link).text
    assert Client().post(link, {"name": "eve", **NEW}).status_code == 200
    assert accounts.find_user(name="eve") is None
    assert Visitor.named("grace").open(link).press("Join as grace").open(STUDY + "draw/").status == 200


def test_an_invitation_never_lowers_a_role(owner, study):
    owner.open(invitation(owner)).press("Join as ada")
    assert owner.open(STUDY + "delete/").status == 200


@pytest.mark.parametrize("end", ["revoked", "old", "inviter removed"])
def test_an_invitation_ends(owner, member, end):
    inviter = member("owner")
    link = invitation(inviter)
    if end == "revoked":
        owner.open(STUDY + "members/").press("Revoke")
    elif end == "old":
        Invitation.objects.update(created_at=timezone.now() - timedelta(days=8))
    else:
        owner.open(STUDY + "members/").press("Remove", nth=0)
    assert inviter.open(link).status == 404


def test_members_are_added_by_name_and_a_study_keeps_an_owner(owner, study):
    grace = Visitor.named("grace")
    owner.open(STUDY + "members/")
    assert "No account is named 'gracee'" in owner.press("Add", name="gracee").text
    owner.press("Add", name="Grace", role="viewer")
    assert "needs an owner" in owner.press("Remove", nth=0).text
    assert "needs an owner" in owner.press("Change", nth=0, role="viewer").text
    assert owner.press("Change", nth=1, role="owner").press("Remove", nth=0).address == "/"
    assert owner.open(STUDY).status == 404
    assert "removed a member ada" in " ".join(filter(None, grace.open(STUDY + "log/").find("td")))
