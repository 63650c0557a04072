import gzip

import openpyxl
import pytest


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file, gzipped if its name says so."""

    def write(content, name="data.csv"):
        data = content.encode() if isinstance(content, str) else content
        path = tmp_path / name
        path.write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return path

    return write


@pytest.fixture
def save_book(tmp_path):
    """Write sheets of rows with a library that the product does not use."""

    def write(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "data.xlsx")
        return tmp_path / "data.xlsx"

    return write
