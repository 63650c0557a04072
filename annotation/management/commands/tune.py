from argparse import ArgumentParser
from typing import Any

from analysis.errors import InputError
from analysis.sampling.requests import TUNING_SIZE, Request, TuningRequest
from annotation.management.drawing import DrawingCommand


class Command(DrawingCommand):
    help = "Draw a round that finds the best thresholds for one method's scores."

    def add_request_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--method", default="", help="the method whose thresholds are tuned")
        parser.add_argument(
            "--grid",
            action="append",
            default=[],
            metavar="'SCORE>a,b,c'",
            help="a score and its thresholds, with > or <, in quotes; give it once or twice",
        )
        parser.add_argument("--size", type=int, metavar="N", help=f"items to draw (default: {TUNING_SIZE})")
        parser.add_argument("--balance", choices=["corpus"], help="draw equally many from each corpus")
        parser.add_argument("--periods", default="", metavar="P1=N,P2=N", help="each period's share")
        parser.add_argument(
            "--allocation",
            default="",
            metavar="N,N,N",
            help="each band's items, in the order of the thresholds",
        )
        parser.add_argument(
            "--top-up",
            default="",
            metavar="ROUND",
            help="add items to a tuning round, with its method and grid",
        )
        parser.add_argument("--confirm", action="store_true", help="test one threshold on fresh items")

    def request(self, options: dict[str, Any]) -> Request:
        if not (options["top_up"] or options["method"] and options["grid"]):
            raise InputError("Give --method and --grid, as in: --method lau --grid 'similarity<0.3,0.35,0.4'")
        names = ("method", "grid", "size", "periods", "allocation", "top_up", "confirm")
        return TuningRequest(balance=bool(options["balance"]), **{name: options[name] for name in names})
