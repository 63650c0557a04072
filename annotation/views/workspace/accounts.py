"""A person's own account, the administrator's list of accounts, and invitations."""

from django.contrib import messages
from django.contrib.auth import authenticate, update_session_auth_hash
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache

from analysis.errors import InputError
from annotation.forms.accounts import AccountForm, ChangePasswordForm
from annotation.selectors.access import Forbidden
from annotation.services import accounts, members
from annotation.views.workspace.base import Request, account_page, action, mistakes, number, posted, show
from annotation.views.workspace.entry import BY_LINK, admit, used_link


@account_page
def own_account(request: Request) -> HttpResponse:
    user, token = request.user, None
    needs_current = user.has_usable_password() and not request.session.get(BY_LINK)
    form = ChangePasswordForm(posted(request, "password"), needs_current=needs_current)
    if form.is_valid():
        with mistakes(form):
            # Through the throttle, or an open session could be used to guess the password.
            current = form.cleaned_data.get("current")
            if needs_current and not authenticate(request, username=user.username, password=current):
                raise InputError("The current password is wrong.")
            accounts.set_password(user=user, password=form.cleaned_data["password"])
            update_session_auth_hash(request, user)
            request.session.pop(BY_LINK, None)
            messages.success(request, "Your password is changed.")
            return redirect("workspace:account")
    if action(request) == "make_token":
        with mistakes(request):
            token = accounts.create_api_token(user=user)
    if action(request) == "revoke_token":
        accounts.revoke_api_token(user=user, key=request.POST.get("key", ""))
        messages.success(request, "The token is revoked.")
        return redirect("workspace:account")
    context = {"form": form, "token": token, "tokens": accounts.api_tokens(user=user)}
    return show(request, "workspace/accounts/account.html", context)


@account_page
def all_accounts(request: Request) -> HttpResponse:
    if not request.user.is_superuser:
        raise Forbidden("Only the administrator sees the accounts.")
    link, person, do = None, None, action(request)
    if do == "invite":
        link = members.invite_researcher(by=request.user)
    elif do == "sign_in_link":
        person = User.objects.get(pk=number(request.POST.get("key")))
        link = accounts.sign_in_link(user=person)
    elif do == "revoke":
        members.revoke_invitation(study=None, key=number(request.POST.get("key")))
        return redirect("workspace:accounts")
    elif do in ("suspend", "restore"):
        with mistakes(request):
            accounts.set_active(
                user=User.objects.get(pk=number(request.POST.get("key"))), active=do == "restore"
            )
        return redirect("workspace:accounts")
    context = {
        "people": User.objects.order_by("username"),
        "invitations": members.open_invitations().filter(study=None),
        "link": link,
        "person": person,
    }
    return show(request, "workspace/accounts/accounts.html", context)


@never_cache
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    found = members.find_invitation(token=token)
    if found is None:
        return used_link(request)
    user = request.user if isinstance(request.user, User) else None
    form = AccountForm(None if user else posted(request))
    landing = redirect("workspace:study", found.study.name) if found.study else redirect("workspace:home")
    if user and found.study and request.method == "POST":
        with mistakes(request):
            members.accept_invitation(invitation=found, user=user)
        return landing
    if form.is_valid():
        with mistakes(form):
            name, password = form.cleaned_data["name"], form.cleaned_data["password"]
            admit(request, members.accept_as_newcomer(invitation=found, name=name, password=password))
            return landing
    return show(request, "workspace/accounts/invitation.html", {"invitation": found, "form": form})
