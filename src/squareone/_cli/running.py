"""Runs a command's simulation: the progress bar, the cluster, and going on after Ctrl-C."""

from __future__ import annotations

import shlex
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from .._errors import (
    ClusterError,
    InputError,
    Interrupted,
    format_value,
    missing_extra,
)
from .._run.game import Game, check_seed
from .._run.result import Run
from .options import Options

R = TypeVar("R", bound=Run[Any])

CONNECT_SECONDS = 5
QUIET_SECONDS = 0.5  # a shorter run shows no progress bar
MAX_PLOTTED_GAMES = 10**6


@contextmanager
def simulation_arguments(options: Options, trials: int | None) -> Iterator[dict[str, Any]]:
    """What `simulate` and `sweep` take from the options. No `trials` means no progress bar."""
    import numpy  # noqa: F401 (for the intervals; now, so that Ctrl-C need not wait for it)

    options.seed = check_seed(options.seed)
    with ExitStack() as stack:
        yield {
            "seed": options.seed,
            "first_trial": options.first_trial,
            "threads": options.threads,
            "backend": options.backend,
            "max_draws": options.max_draws,
            "executor": options.scheduler and stack.enter_context(cluster(options.scheduler)),
            "progress": progress_bar(trials, stack) if trials and sys.stderr.isatty() else None,
        }


def progress_bar(trials: int, stack: ExitStack) -> Callable[[int], None]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    bar = Progress(console=console, transient=True, redirect_stdout=False, redirect_stderr=False)
    task, started = bar.add_task("simulating", total=trials), time.monotonic()

    def show_progress(finished: int) -> None:
        bar.update(task, completed=finished)
        if not bar.live.is_started and time.monotonic() > started + QUIET_SECONDS:
            stack.callback(bar.stop)  # first, in case Ctrl-C comes while it starts
            bar.start()

    return show_progress


@contextmanager
def cluster(address: str) -> Iterator[Any]:
    try:
        import distributed
        from distributed.comm.addressing import parse_address
        from distributed.comm.registry import get_backend
    except ImportError:
        raise missing_extra("--scheduler", "dask") from None
    connect: Any = distributed.Client
    try:
        get_backend(parse_address(address)[0])  # the client would take long to give up on http://
        client = connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, OverflowError) as error:
        raise ClusterError(
            f"cannot reach a Dask scheduler at {format_value(address)}: {error}"
        ) from None
    with client:
        if not client.nthreads():
            print(f"waiting for a worker to join {address}", file=sys.stderr)
        try:
            yield client
        except (InputError, ClusterError, BrokenPipeError):
            raise
        except Exception as error:  # Dask passes on whatever its scheduler or a worker met
            raise ClusterError(
                f"the cluster at {address} failed, with {type(error).__name__}: {error} "
                "(is it still up, with squareone installed on the scheduler and every worker?)"
            ) from None


def simulate(game: Game[R], trials: int, options: Options, per_game: bool = False) -> R:
    """The run, or after Ctrl-C the part of it that was finished."""
    try:
        with simulation_arguments(options, trials) as arguments:
            return game.simulate(trials, per_game=per_game, **arguments)
    except Interrupted as interruption:
        left = options.first_trial + trials - interruption.next_trial
        run: R = finished_part(interruption, options, trials=left)
        return run


def simulate_to_plot(game: Game[R], trials: int | None, options: Options) -> tuple[R | None, ...]:
    """The run, and its first games one by one if there is a picture to draw."""
    if trials is None:
        return None, None
    run = simulate(
        game, trials, options, per_game=bool(options.plot) and trials <= MAX_PLOTTED_GAMES
    )
    if options.plot and trials > MAX_PLOTTED_GAMES:
        return run, simulate(game, min(run.trials, MAX_PLOTTED_GAMES), options, per_game=True)
    return run, run


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Holds back one Ctrl-C until the block is over. A second gets through at once."""
    held = []

    def hold(*_: object) -> None:
        held.append(signal.signal(signal.SIGINT, usual))

    usual = signal.signal(signal.SIGINT, hold)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if held:
        signal.raise_signal(signal.SIGINT)


def finished_part(interruption: Interrupted, options: Options, **changes: object) -> Any:
    """Has the command end, once it has reported this part, by saying how to go on."""
    context = click.get_current_context()
    again = command_line(context, seed=options.seed, first_trial=interruption.next_trial, **changes)
    done = interruption.next_trial - options.first_trial

    @context.call_on_close
    def say_how_to_go_on() -> None:
        sys.stdout.flush()
        print(f"\nInterrupted after {done} trials. To go on:\n  {again}", file=sys.stderr)
        raise KeyboardInterrupt

    if interruption.finished is None:
        raise interruption
    return interruption.finished


def command_line(context: click.Context, **changes: object) -> str:
    """The command line that was typed, with some values changed."""
    words = context.command_path.split()
    for parameter in context.command.params:
        name = str(parameter.name)
        if name in changes or context.get_parameter_source(name) == ParameterSource.COMMANDLINE:
            value = changes.get(name, context.params[name])
            if isinstance(parameter, click.Option):
                words.append(parameter.opts[0])
            if value is not True:
                words.extend(map(str, value if isinstance(value, tuple) else [value]))
    return shlex.join(words)
