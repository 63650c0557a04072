from argparse import ArgumentParser
from typing import Any

from annotation.management import base
from annotation.services.accounts import first_account_link
from sensesurvey import installation, server


class Command(base.Command):
    help = "Run the web server and its background jobs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--host",
            default="127.0.0.1",
            help="address to listen on; 0.0.0.0 lets in others on your network (default: %(default)s)",
        )
        parser.add_argument(
            "--port", type=int, default=8000, help="0 picks a free one (default: %(default)s)"
        )
        parser.add_argument(
            "--workers", type=int, default=1, help="web processes, on PostgreSQL (default: %(default)s)"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        server.serve(
            host=options["host"], port=options["port"], workers=options["workers"], on_ready=self.announce
        )

    def announce(self) -> None:
        self.stdout.write(f"Serving at {installation.public_url('/')}")
        if link := first_account_link():
            self.stdout.write(f"Make the first account, with this one-time link: {link}")
        self.stdout.flush()
        self.note("Press Ctrl-C to stop.")
