"""What the commands that print a report share: formats, files and figures."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.errors import InputError
from analysis.reports.document import Document, Figure
from analysis.reports.figures import MEDIA_TYPES, render_figure
from analysis.reports.writers import FORMATS, write_document
from annotation.management.output import WritingCommand, choose_format


class DocumentCommand(WritingCommand):
    def add_document_arguments(self, parser: ArgumentParser, *, figures: bool = True) -> None:
        parser.add_argument("--format", choices=list(FORMATS), help="default: by the name of --out, or text")
        parser.add_argument("--out", type=Path, metavar="PATH", help="write to this file")
        parser.add_argument("--only", metavar="NAME", help="one table alone; a wrong name lists them")
        if figures:
            hint = "also save each figure there, as PDF, SVG and PNG"
            parser.add_argument("--figures", type=Path, metavar="FOLDER", help=hint)

    def document_format(self, options: dict[str, Any]) -> str:
        extensions = {name: format.extension for name, format in FORMATS.items()}
        return choose_format(
            asked=options["format"], out=options["out"], extensions=extensions, default="text"
        )

    def write_document(self, document: Document, options: dict[str, Any]) -> None:
        format = self.document_format(options)
        self.write_result(
            write_document(document, format, only=options["only"]), options["out"], format == "xlsx"
        )
        if options.get("figures"):
            self.save_figures(document, options["figures"])

    def save_figures(self, document: Document, folder: Path) -> None:
        figures = [block for block in document.blocks if isinstance(block, Figure)]
        if not figures:
            raise InputError("This report has no figures to save.")
        for figure in figures:
            for format in MEDIA_TYPES:
                picture = render_figure(figure, format, document.notices)
                self.write_result(picture, folder / f"{figure.name}.{format}", binary=True)
