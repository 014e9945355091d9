"""`keptword worker`."""

import logging
import signal
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

import typer

from keptword.cli.options import AsJson, ModelOption, StoreOption, wire_command
from keptword.cli.output import FINDING, show, show_json, show_note
from keptword.errors import StoreError
from keptword.extras import missing_extra

if TYPE_CHECKING:
    from keptword.wiring import Wiring

Work = Callable[[], Coroutine[Any, Any, None]]


def worker(
    once: Annotated[bool, typer.Option("--once", help="Do what is due now, and stop. For cron.")] = False,
    concurrency: Annotated[
        int, typer.Option(metavar="N", min=1, max=256, help="How many people at a time, on PostgreSQL.")
    ] = 4,
    model: ModelOption = None,
    store: StoreOption = None,
    as_json: AsJson = False,
) -> None:
    """Do the background work: each person's daily compile, expiry, analysis, recovery and budget alerts.

    On PostgreSQL, run as many as you need. On SQLite, `keptword serve` does this work too.

    Example: keptword worker --store postgresql://localhost/keptword
    """
    import asyncio

    from keptword.worker.timer import run_on_timer

    wiring = wire_command(store, None, model)
    if once:
        return _work_once(wiring, as_json)
    work: Work = (
        (lambda: run_on_timer(wiring)) if wiring.store.is_sqlite else _from_queue(wiring, concurrency)
    )

    async def until_stopped() -> None:
        loop, working = asyncio.get_running_loop(), asyncio.create_task(work())
        loop.set_exception_handler(_warn)
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: loop.call_soon_threadsafe(working.cancel))
        if as_json:
            show_json({"store": wiring.store.name})
        else:
            show(f"Working on {wiring.store.name}")
            show_note("Ctrl-C stops it.")
        with suppress(asyncio.CancelledError):
            await working

    # psycopg cannot use the loop that Windows has by default.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        return runner.run(until_stopped())


def _work_once(wiring: "Wiring", as_json: bool) -> None:
    from keptword.worker.budgets import alert_on_budgets
    from keptword.worker.recovery import recover_interrupted
    from keptword.worker.timer import see_to_mornings

    recovered, mornings = recover_interrupted(wiring), see_to_mornings(wiring)
    counts = {"recovered": recovered, "compiled": mornings["compiled"], "failed": mornings["failed"]}
    alerts = [alert.to_json() for alert in alert_on_budgets(wiring)]
    if as_json:
        show_json(counts | {"budget_alerts": alerts})
    else:
        show("Compiles: {compiled}. Failed: {failed}. Interrupted actions: {recovered}.".format(**counts))
    raise typer.Exit(FINDING if mornings["failed"] else 0)


def _from_queue(wiring: "Wiring", concurrency: int) -> Work:
    try:
        from keptword.worker.queue import Pace, install_queue, work_from_queue
    except ImportError:
        raise StoreError(missing_extra("a worker on PostgreSQL", "postgres")) from None
    for library in ("procrastinate", "psycopg"):  # the worker says the same, without their tracebacks
        logging.getLogger(library).addHandler(logging.NullHandler())
    install_queue(wiring.store)
    return lambda: work_from_queue(wiring, concurrency, Pace())


def _warn(_: object, context: dict[str, Any]) -> None:
    logging.getLogger("keptword").warning("%s", context["message"], exc_info=context.get("exception"))
