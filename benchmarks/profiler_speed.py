"""Times the web app's profiler on the example steels, alone and while a run is going.

python3 benchmarks/profiler_speed.py [PROGRAM]
"""

import http.client
import json
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from typing import Any
from urllib.parse import urlsplit

MOVES = 50


class Steels:
    def __init__(self, address: str) -> None:
        self.address = urlsplit(address)
        self.connection = http.client.HTTPConnection(self.address.netloc)
        self.call("example")

    def call(self, action: str, **body: Any) -> Any:
        self.connection.request(
            "POST", f"/api/{action}?{self.address.query}&study=steels&name=steels", json.dumps(body)
        )
        response = self.connection.getresponse()
        answer = json.load(response)
        if response.status != 200:
            sys.exit(answer["problem"]["text"])
        return answer

    def start_run(self) -> int:
        return self.call("run", revision=self.call("open")["revision"])["id"]

    def is_running(self, job: int) -> bool:
        return self.call("job", id=job)["running"]

    def time_moves(self) -> str:
        times = []
        for move in range(MOVES):
            start = time.perf_counter()
            self.call("profile", moves=[[1, move / 200]])
            times.append(1000 * (time.perf_counter() - start))
        return f"median {statistics.median(times):.1f} ms, slowest {max(times):.1f} ms"


def measure(steels: Steels) -> None:
    job = steels.start_run()
    while steels.is_running(job):
        time.sleep(0.1)
    # The first request loads the model.
    steels.call("profile")
    print("alone:", steels.time_moves())
    job = steels.start_run()
    print("during a run:", steels.time_moves(), "" if steels.is_running(job) else "(the run ended first)")


def main() -> None:
    program = sys.argv[1] if len(sys.argv) > 1 else "target/release/jominy"
    with tempfile.TemporaryDirectory() as folder:
        command = [program, "serve", folder, "--no-open"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            try:
                measure(Steels(server.stdout.readline().split()[-1]))
            finally:
                server.send_signal(signal.SIGINT)


if __name__ == "__main__":
    main()
