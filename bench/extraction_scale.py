"""How long `extract` takes, and in how much memory, when the model takes no time.

    python -m bench.extraction_scale --files 1000

The model is a stand-in on loopback, in this process. Seconds of CPU are the command's own.
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.standins.agent import command
from tests.standins.ollama import FakeOllama

FIELDS = {
    "owner": "text",
    "port": "text",
    "total": "number",
    "date": "date",
    "goods": "list",
}


def instant(body: dict) -> dict | str:
    if not (schema := body.get("format")):
        return "Yes"
    prompt = body["messages"][-1]["content"]
    said = {name: re.search(f"{name.title()}: (.*)", prompt)[1] for name in schema["properties"]}
    return {name: it.split(", ") if FIELDS[name] == "list" else it for name, it in said.items()}


def bill(number: int) -> str:
    head = f"Owner: Holm {number}\nPort: Ribe\nDate: {number % 28 + 1}/04/2024\nGoods: nails, rope"
    items = "".join(f"\nItem {n}  {n + number}.25" for n in range(30))
    return f"{head}{items}\nTotal: ${number * 31}.50\n"


def measure(arguments: list[str], environment: dict[str, str]) -> str:
    started, peak, cpu = time.perf_counter(), 0, 0.0
    with psutil.Popen(arguments, env=environment, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak, cpu = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
            time.sleep(0.1)
        code = process.returncode
    seconds = time.perf_counter() - started
    return f"{seconds:.0f} s, {cpu:.0f} s of CPU, {peak / 1e6:.0f} MB at most, exit code {code}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=1000)
    count = parser.parse_args().files
    with tempfile.TemporaryDirectory() as root, FakeOllama(instant) as server:
        (folder := Path(root, "bills")).mkdir()
        for number in range(count):
            (folder / f"{number:05}.txt").write_text(bill(number))
        environment = {k: v for k, v in os.environ.items() if not k.startswith("SUREFOOT_")}
        environment |= {"SUREFOOT_HOME": f"{root}/home", "SUREFOOT_SETTINGS_FOLDER": root}
        environment |= {"OLLAMA_HOST": server.url, "SUREFOOT_SPECIALISTS": "false"}
        flags = [f"--field={name}:{kind}:What is the {name}?" for name, kind in FIELDS.items()]
        arguments = command("extract", folder, *flags, "--out", f"{root}/bills.xlsx")
        for run in ("first run", "rerun"):
            server.requests.clear()
            figures = measure([*arguments, "--model", "instant"], environment)
            print(f"{count} files, {run}: {figures}, {len(server.requests)} requests", flush=True)


if __name__ == "__main__":
    main()
