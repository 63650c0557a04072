import sys
from argparse import ArgumentParser
from getpass import getpass
from typing import Any

from django.contrib.auth.models import User

from analysis.errors import InputError
from annotation.management import base
from annotation.services import accounts


class Command(base.Command):
    help = "Set a researcher's password, or make an account. It is asked for, or read from standard input."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user", metavar="USER")
        what = parser.add_mutually_exclusive_group()
        what.add_argument(
            "--create", action="store_true", help="make the account; the first one is the administrator"
        )
        what.add_argument(
            "--link",
            action="store_true",
            help="print a one-time sign-in link, after which they choose a password",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["create"]:
            made = accounts.create_account(name=options["user"], password=_read_password())
            self.note(
                f"Made the account {made.username}{', the administrator' if made.is_superuser else ''}."
            )
            return
        user = accounts.find_user(name=options["user"])
        if user is None:
            names = ", ".join(User.objects.order_by("pk").values_list("username", flat=True)[:20])
            known = f" The accounts are: {names}." if names else ""
            raise InputError(f"No account is named {options['user']!r}.{known} To make it, add --create.")
        if not user.is_active:
            raise InputError(f"{user.username} is suspended. The administrator can undo that under Accounts.")
        if options["link"]:
            self.stdout.write(accounts.sign_in_link(user=user))
        else:
            accounts.set_password(user=user, password=_read_password())
            self.note(f"Changed the password of {user.username}.")


def _read_password() -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    password = getpass("New password: ")
    if getpass("Again: ") != password:
        raise InputError("The two passwords differ. Nothing was changed.")
    return password
