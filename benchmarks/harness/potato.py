"""The same study in Potato, which is installed in a virtual environment of its own."""

import json
import re
import subprocess
from pathlib import Path

import requests

from benchmarks.harness import pools
from benchmarks.harness.annotators import REQUEST_SECONDS
from benchmarks.harness.servers import LOOPBACK, Server, new_session


def _question(name, text, **more):
    radios = {"annotation_type": "radio", "labels": ["Yes", "No"], "label_requirement": {"required": True}}
    return {"name": name, "description": text, **radios, **more}


CONFIG = {
    "annotation_task_name": "Sense survey",
    "task_dir": ".",
    "output_annotation_dir": "out",
    "data_files": ["items.jsonl"],
    "item_properties": {"id_key": "id", "text_key": "word"},
    "login": {"type": "url_direct", "url_argument": "who"},
    "num_annotators_per_item": 3,
    "max_annotations_per_user": 20,
    "assignment_strategy": "fixed_order",
    "instance_display": {
        "fields": [
            {"key": "word", "type": "text", "label": "Target word"},
            {"key": "cluster", "type": "html", "label": "Candidate sense"},
            {"key": "others", "type": "html", "label": "Senses in the other corpus"},
        ]
    },
    "annotation_schemes": [
        _question("representative", "Is this cluster a good representative sense of the target word?"),
        _question(
            "distinct",
            "Is this sense different from all the senses in the other corpus?",
            display_logic={"show_when": [{"schema": "representative", "operator": "equals", "value": "Yes"}]},
        ),
    ],
}


def _cloud(words):
    """Potato draws no clouds, so a researcher would make them beforehand."""
    sized = sorted((word, 28 - rank * 15 // len(words)) for rank, word in enumerate(words))
    return (
        "<p>" + " ".join(f'<span style="font-size:{size}px">{word}</span>' for word, size in sized) + "</p>"
    )


class Potato(Server):
    def __init__(self, folder, *, venv):
        super().__init__(folder)
        self.programs = Path(venv).resolve() / "bin"

    def version(self):
        code = "from importlib.metadata import version; print(version('potato-annotation'))"
        return subprocess.check_output([self.programs / "python", "-c", code], text=True).strip()

    def write_study(self, candidates, *, clouds):
        show = _cloud if clouds else " ".join
        items = (
            {
                "id": f"i{number}",
                "method": candidate["method"],
                "word": candidate["word"],
                "cluster": show(candidate["cluster"]),
                "others": "<hr>".join(map(show, candidate["other_clusters"])),
            }
            for number, candidate in enumerate(candidates)
        )
        pools.write_lines(self.folder / "items.jsonl", items)
        # JSON is YAML too.
        (self.folder / "config.yaml").write_text(json.dumps(CONFIG), encoding="utf-8")

    def start(self):
        """Potato has no import step. It reads its items at every start."""
        self.launch(
            [self.programs / "potato", "start", "config.yaml", "--host", LOOPBACK, "-p", str(self.port)]
        )

    def link(self, name):
        return f"{self.url}/?who={name}"


class PotatoAnnotator:
    """Sends what Potato's own page sends for one answer."""

    def __init__(self, server, name):
        self.server, self.name, self.session, self.item = server, name, new_session(), None

    def arrive(self):
        self._show(f"/?who={self.name}")

    def answer(self, choices):
        labels = {f"{question}:{choice.title()}": choice.title() for question, choice in choices.items()}
        body = {"instance_id": self.item, "annotations": labels, "span_annotations": []}
        reply = self._call("POST", "/updateinstance", json=body)
        if reply.json().get("status") == "error":
            raise requests.HTTPError(response=reply)

    def go_on(self):
        body = {"action": "next_instance", "instance_id": self.item}
        self._call("POST", "/annotate", json=body, headers={"X-Potato-Navigation": "1"})
        self._show("/annotate")

    def _call(self, method, path, **options):
        reply = self.session.request(method, self.server.url + path, timeout=REQUEST_SECONDS, **options)
        reply.raise_for_status()
        return reply

    def _show(self, path):
        tag = re.search(r'<input[^>]*id="instance_id"[^>]*>', self._call("GET", path).text)
        value = tag and re.search(r'value="(i\d+)"', tag.group())
        self.item = value and value.group(1)
