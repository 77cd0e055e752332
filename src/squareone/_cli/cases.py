"""`squareone cases`."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import click

from .._run.game import check_seed
from .._support.errors import InputError, escape
from .._support.format import format_count
from ..contest import solve
from .judging import MARKOV
from .options import Options, option, with_options
from .saving import write_file

FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("kind", type=click.Choice(["solve", *MARKOV]))
@option("--out", type=FOLDER, metavar="FOLDER", help="Where the files go.  [required]")
@click.option("--lenient-ties", is_flag=True, help="solve: leave out what doubles cannot decide.")
@click.option("--strict", is_flag=True, help="The others: add what needs more than doubles.")
@with_options("seed")
def cases(options: Options, kind: str, out: Path | None, lenient_ties: bool, strict: bool) -> None:
    """Write the inputs of `check` and their answers, for any judge.

    The files are inputNN.txt and outputNN.txt. No file is replaced.
    """
    if out is None:
        raise click.UsageError("Missing option '--out'.")
    if strict if kind == "solve" else lenient_ties:
        raise click.UsageError("--lenient-ties is for `solve`, and --strict is for the other kinds")
    seed, files = check_seed(options.seed), {}
    made = (
        boards_and_answers(seed, lenient_ties) if kind == "solve" else problems(kind, seed, strict)
    )
    for number, (text, answers) in enumerate(made):
        files[out / f"input{number:02}.txt"] = text.encode()
        files[out / f"output{number:02}.txt"] = "".join(f"{each}\n" for each in answers).encode()
    try:
        out.mkdir(parents=True, exist_ok=True)
        for path in filter(Path.exists, files):
            if path.read_bytes() != files[path]:
                raise InputError(f"{path} is there already; remove it, or name another folder")
    except OSError as error:
        raise InputError(f"cannot write {error.filename}: {error.strerror}") from None
    for path, data in files.items():
        write_file(path, data)
    written = format_count(len(files) // 2, "input")
    print(f"Wrote {written} with answers to {escape(str(out))}, with --seed {seed}.")


def boards_and_answers(seed: int, lenient_ties: bool) -> Iterator[tuple[str, Sequence[object]]]:
    from .._judge.boards import batches, contest_input

    for batch in batches(seed):
        if not (batch.has_ties and lenient_ties):
            yield (text := contest_input(batch.cases)), solve(text)


def problems(kind: str, seed: int, strict: bool) -> Iterator[tuple[str, Sequence[object]]]:
    from .._judge.markov.draws import lots
    from .._judge.markov.questions import QUESTIONS

    question = QUESTIONS[kind]

    @cache
    def line(problem: Any) -> str:
        return " ".join(map(repr, question.of_arrays(*question.arguments(problem)).tolist()))

    for lot in lots(question.family, seed, strict):
        if not lot.optional:
            yield question.text(lot.problems), [*map(line, lot.problems)]
