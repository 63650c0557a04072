from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.errors import InputError
from analysis.reports.rounds import SIMULATED
from analysis.reports.writers import FLAT_FORMATS
from annotation.management.documents import DocumentCommand


class Command(DocumentCommand):
    help = "Measure the agreement in any file of judgments, long or wide."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="CSV, TSV, xlsx or JSON Lines")
        parser.add_argument("--item", metavar="COL", help="the item's column, or several split by commas")
        parser.add_argument(
            "--annotator",
            metavar="COL",
            help="the annotator's column; with --wide, all the annotators' columns",
        )
        parser.add_argument("--label", metavar="COL", help="the label's column")
        parser.add_argument("--wide", action="store_true", help="a row an item, and a column an annotator")
        parser.add_argument(
            "--level",
            choices=["nominal", "ordinal", "interval"],
            default="nominal",
            help="how alpha measures the distance between labels (default: %(default)s)",
        )
        parser.add_argument(
            "--missing",
            action="append",
            default=[],
            metavar="TEXT",
            help="a label that means no judgment, besides an empty cell and NA; may be repeated",
        )
        self.add_document_arguments(parser, figures=False)

    def needs_database(self, options: dict[str, Any]) -> bool:
        return False

    def handle(self, *args: Any, **options: Any) -> None:
        from analysis.formats.judgments import read_judgments
        from analysis.reports.agreement import AgreementReport

        format = self.document_format(options)
        layout = {name: options[name] for name in ("item", "annotator", "label", "wide", "missing")}
        judgments = read_judgments(options["file"], numeric=options["level"] != "nominal", **layout)
        for note in judgments.notes:
            self.note(note)
        report = AgreementReport(judgments.frame, options["level"])
        if format not in FLAT_FORMATS:
            document = report.document(f"Agreement in {options['file'].name}")
            document.notices += [SIMULATED] if SIMULATED in judgments.notes else []
            return self.write_document(document, options)
        parts = {"agreement": report.records, "annotators": report.annotator_records}
        part = options["only"] or "agreement"
        if part not in parts:
            raise InputError(f"This report has no part named {part!r}. Its parts are: {', '.join(parts)}.")
        for note in report.result.notes:
            self.note(note)
        self.write_result(_encode(parts[part](), format), options["out"], binary=False)


def _encode(records: list[dict[str, Any]], format: str) -> bytes:
    from analysis.formats.writers import csv_bytes, json_list

    if format == "json":
        return json_list(records)
    header = list(dict.fromkeys(key for record in records for key in record))
    return csv_bytes(header, ([record.get(key) for key in header] for record in records))
