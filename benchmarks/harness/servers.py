"""Servers in processes of their own, on loopback, each with a scratch folder."""

import csv
import io
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import requests

LOOPBACK = "127.0.0.1"
WAIT_SECONDS = 240


def free_port():
    with socket.create_server((LOOPBACK, 0)) as probe:
        return probe.getsockname()[1]


def new_session():
    session = requests.Session()
    session.trust_env = False
    return session


def wait_until(condition, what, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.02)
    return result


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Server:
    ready_path = "/"

    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.url = f"http://{LOOPBACK}:{self.port}"
        self.environment = dict(os.environ)
        self.process = None

    def launch(self, command):
        with (self.folder / "server.log").open("ab") as log:
            self.process = subprocess.Popen(
                command,
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        wait_until(self.answers, "the server to start", WAIT_SECONDS)

    def answers(self):
        if self.process.poll() is not None:
            raise RuntimeError(f"The server ended:\n{self.log()}")
        try:
            return new_session().get(self.url + self.ready_path, timeout=WAIT_SECONDS).ok
        except requests.ConnectionError:
            return False

    def log(self):
        return (self.folder / "server.log").read_text(encoding="utf-8")

    def family(self):
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]

    def cpu_seconds(self):
        """Of all its processes, those that have ended too."""
        return sum(sum(process.cpu_times()[:4]) for process in self.family())

    def kill(self):
        """Every process at once, with no chance to tidy up."""
        if self.process and self.process.poll() is None:
            family = self.family()
            for process in reversed(family):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self.process.wait()
            wait_until(lambda: all(map(has_ended, family)), "the server to end")

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.kill()


class Site(Server):
    """An installation of sensesurvey, used only through its commands and pages."""

    ready_path = "/healthz"

    def __init__(self, folder, *, program=(sys.executable, "-m", "sensesurvey"), **variables):
        super().__init__(folder)
        self.program = list(map(str, program))
        self.data = self.folder / "data"
        ours = ("SENSESURVEY_", "DATABASE_URL", "DJANGO_")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.environment |= {"SENSESURVEY_DATA": str(self.data), **variables}

    def begin(self, *arguments):
        """Start a command, and leave it running."""
        return psutil.Popen(
            [*self.program, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def attempt(self, *arguments):
        with self.begin(*arguments) as command:
            try:
                output, notes = command.communicate(timeout=WAIT_SECONDS)
            except subprocess.TimeoutExpired:
                command.kill()
                raise
        return subprocess.CompletedProcess(arguments, command.returncode, output, notes)

    def run(self, *arguments):
        result = self.attempt(*arguments)
        if result.returncode:
            raise RuntimeError(f"{arguments} ended with {result.returncode}:\n{result.stderr}")
        return result.stdout

    def start(self, *options, command="serve"):
        self.launch([*self.program, command, "--port", str(self.port), *map(str, options)])

    def open_round(self, *options, study="study", name="main"):
        """Draw and open a round, and give its links."""
        self.run("sample", study, "--round", name, "--seed", 1, *options)
        return self.run("invite", study, "--round", name).split()

    def export(self, what="answers", study="study"):
        return list(csv.DictReader(io.StringIO(self.run("export", study, "--what", what))))
