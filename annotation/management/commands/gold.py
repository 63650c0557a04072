from argparse import ArgumentParser
from typing import Any

from analysis.errors import InputError
from annotation.management.documents import DocumentCommand
from annotation.management.senses import add_gold_arguments, add_source_arguments, judged_of, sources_of
from annotation.services.senses import evaluate_methods


class Command(DocumentCommand):
    help = "Score JCN, DIST and SEGR against the gold standard of a relatedness round."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", nargs="?", metavar="STUDY")
        add_gold_arguments(parser)
        add_source_arguments(parser)
        self.add_document_arguments(parser)

    def needs_database(self, options: dict[str, Any]) -> bool:
        return bool(options["study"])

    def handle(self, *args: Any, **options: Any) -> None:
        self.document_format(options)
        if not (judged := judged_of(options)):
            raise InputError("Give STUDY --round R, or --judgments FILE.")
        with self.progress() as progress:
            document = evaluate_methods(
                judged=judged, sources=sources_of(options), sense_map=options["sense_map"], progress=progress
            )
        self.write_document(document, options)
