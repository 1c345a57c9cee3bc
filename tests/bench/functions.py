"""One function's start, warm CPU and memory."""

import time
from functools import partial
from statistics import median

from bench.instance import Instance, encoded, succeeded
from bench.meters import cpu_seconds, metered, peak_megabytes, postgres_server, running_cpu_seconds
from bench.report import Table
from bench.routes import SIZES, uploaded
from bench.serving import new_site
from support.command import binary
from support.gateway import function_for
from support.space import record_path

STARTS, WARM_CALLS = 31, 300


def functions(stack, options):
    """Each HTTP function's start, warm CPU and memory."""
    with new_site(stack, min(SIZES[1], options.objects)) as site:
        site.catalog.settle()
        requests = usual_requests(site, uploaded(site))
        rows = [_costs(stack, site.gateway.env, what, request) for what, request in requests.items()]
    yield Table("Function binaries", rows)


def usual_requests(site, file):
    new = {"filename": "plan.pdf", "size_bytes": 1024}
    return {
        "list 100 files": site.request("GET", f"/api/files/{site.mailbox}"),
        "sign an upload": site.request("POST", f"/api/files/{site.conversation}/upload", json=new),
        "sign a download": site.request("GET", file["url"], params={"redirect": False}),
        "one File": site.request("GET", record_path(file)),
        "a turn": site.request("POST", f"/api/turns/{site.conversation}", json={"files": [file["uri"]]}),
    }


def cold_start(stack, command, env, event):
    """Milliseconds to the first reply, and of CPU in the function, its Postgres process and this driver."""
    server = postgres_server(stack)
    older = set(server.children())
    with Instance(command, env) as instance:
        with metered(driver=time.thread_time) as spent:
            reply = instance.invoke(event)
        spent["function"] = cpu_seconds(instance.pid)
        spent["postgres"] = running_cpu_seconds(set(server.children()) - older)
    succeeded(reply)
    return {clock: seconds * 1000 for clock, seconds in spent.items()}


def _costs(stack, env, what, request):
    name, event = function_for(request), encoded(request)
    starts = [cold_start(stack, [binary(name)], env, event) for _ in range(STARTS)]
    with Instance([binary(name)], env) as instance:
        instance.invoke(event)
        with metered(cpu=partial(cpu_seconds, instance.pid)) as spent:
            for _ in range(WARM_CALLS):
                succeeded(instance.invoke(event))
        peak = peak_megabytes(instance.pid)
    return {
        "Function": f"`{name}`",
        "Request": what,
        "Start to first reply, ms": median(start["wall"] for start in starts),
        "Its CPU, ms": median(start["function"] for start in starts),
        "Warm CPU, ms": spent["cpu"] / WARM_CALLS * 1000,
        "Peak MB": peak,
    }
