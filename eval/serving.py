"""Put `serve` under load from another process, on loopback, and fuzz it with schemathesis.

python eval/serving.py DATA WORK [--parts load schema]

WORK is that of suite.py. The server has the first core, and the client the second.
"""

import asyncio
import gc
import json
import os
import re
import subprocess
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle, product
from pathlib import Path

import numpy as np
from documents import clusters_for
from measure import NERCLUST, print_header, print_row, run_parts, scratch, write_lines
from speed import raw_records
from suite import SUITE, Lab
from tokenizer import typeset

import nerclust

NEWS, CONNECTIONS = SUITE[0], 16


@contextmanager
def served(run, *flags):
    """Yield the server's process ID and its port."""
    command = [*NERCLUST, "serve", run, "--port", "0", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            line = next(line for line in server.stderr if "serving" in line)
            yield server.pid, int(line.rpartition(":")[2])
        finally:
            server.terminate()


async def post(connection, path, body):
    reader, writer = connection
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
    reply = await reader.readuntil(b"\r\n\r\n")
    length = int(re.search(rb"content-length: (\d+)", reply)[1])
    return int(reply.split()[1]), await reader.readexactly(length)


async def flood(port, bodies, count, rate):
    """Each request's seconds, status and reply. At a `rate`, time counts from when it is due."""
    start, work, results = time.perf_counter(), zip(range(count), cycle(bodies)), [None] * count

    async def client():
        connection = await asyncio.open_connection("127.0.0.1", port)
        for number, body in work:
            due = start + number / rate if rate else time.perf_counter()
            await asyncio.sleep(due - time.perf_counter())
            reply = await post(connection, "/tag", body)
            results[number] = time.perf_counter() - due, *reply
        connection[1].close()

    await asyncio.gather(*(client() for _ in range(CONNECTIONS)))
    return results, time.perf_counter() - start


async def annotate(port, texts):
    """Submit an annotation every second. Returns the models that were in use."""
    connection, versions = await asyncio.open_connection("127.0.0.1", port), set()
    for number, text in enumerate(texts):
        value = {"start": 0, "end": text.index(" "), "labels": ["PER"]}
        result = [{"type": "labels", "from_name": "label", "to_name": "text", "value": value}]
        event = {"action": "ANNOTATION_CREATED", "annotation": {"id": number, "result": result}}
        event |= {"project": {"id": 1}, "task": {"id": number, "data": {"text": text}}}
        _, reply = await post(connection, "/webhook", json.dumps(event))
        versions.add(json.loads(reply)["model_version"])
        await asyncio.sleep(1)
    return versions


def megabytes(pid):
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) // 1000


def large_body(lab, count):
    """8 MB of running text in so many documents."""
    text = " ".join(json.loads(record)["text"] for record in raw_records(lab, 2000)[0])[:7_800_000]
    parts = (text[len(text) * n // count : len(text) * (n + 1) // count] for n in range(count))
    return json.dumps(
        {"documents": [{"text": part} for part in parts]}, ensure_ascii=False
    ).encode()


def load(lab):
    run = lab.run(NEWS, clusters_for(NEWS))
    texts = [typeset(own.tokens)[0] for own in nerclust.read_labelled(lab.data / NEWS.dev)]
    records = [json.dumps({"id": number, "text": text}) for number, text in enumerate(texts)]
    bodies = [f'{{"documents": [{record}]}}' for record in records]

    def report(name, results, seconds, period=None):
        times, codes, replies = zip(*results, strict=True)
        answers = zip(map(json.loads, replies), cycle(expected[:period]))
        other = sum(reply.get("documents") != [right] for reply, right in answers)
        rate, slow = f"{len(times) / seconds:,.0f}", f"{1000 * np.percentile(times, 99):.1f}"
        print_row(
            name, len(times), rate, slow, len(codes) - codes.count(200), other, megabytes(pid)
        )

    async def while_learning():
        return await asyncio.gather(flood(port, bodies, 10_000, 500), annotate(port, texts[:18]))

    async def beside(path, large):
        """Small requests for as long as the large one takes."""
        connection, results, start = HTTPConnection("127.0.0.1", port), [], time.perf_counter()

        def send():
            connection.request("POST", path, large)
            with closing(connection), connection.getresponse() as reply:
                return reply.status, reply.read()

        waiting = asyncio.create_task(asyncio.to_thread(send))
        while not waiting.done():
            results += (await flood(port, bodies, 250, 500))[0]
        assert waiting.result()[0] == 200
        return results, time.perf_counter() - start

    with scratch() as folder:
        nerclust.tag(run, write_lines(folder / "in.jsonl", records), folder / "out", format="spans")
        expected = list(map(json.loads, (folder / "out").read_bytes().splitlines()))
        os.sched_setaffinity(0, {0})
        with served(run) as (pid, port):
            os.sched_setaffinity(0, {1})
            gc.disable()  # The client's pauses would count as the server's.
            print_header("Load", "Requests", "A second", "p99, ms", "Failed", "Unlike `tag`", "MB")
            report("500 a second", *asyncio.run(flood(port, bodies, 10_000, 500)))
            for _ in range(3):
                report("All it takes", *asyncio.run(flood(port, bodies, 20_000, None)))
            for count, path in product((1800, 9), ("/tag", "/redact")):
                name = f"500 a second, beside 8 MB in {count:,} documents for `{path}`"
                report(name, *asyncio.run(beside(path, large_body(lab, count))), 250)
        os.sched_setaffinity(0, {0})
        with served(run, "--learn", folder / "new.jsonl") as (pid, port):
            os.sched_setaffinity(0, {1})
            flooded, versions = asyncio.run(while_learning())
            report(f"500 a second, over {len(versions)} models", *flooded)


def schema(lab):
    with scratch() as folder, served(lab.run(NEWS), "--learn", folder / "new.jsonl") as (_, port):
        command = ["schemathesis", "run", f"http://127.0.0.1:{port}/openapi.json", "--seed", "0"]
        subprocess.run([*command, "--checks", "not_a_server_error"], cwd=folder, check=True)


if __name__ == "__main__":
    run_parts(__doc__, Lab, load, schema)
