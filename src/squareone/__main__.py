"""The `squareone` command: its start, and how it ends when something goes wrong."""

import os
import sys

from ._errors import ClusterError, InputError, MissingExtraError


def main() -> int:
    arguments = sys.argv[1:]
    if sys.stdout is sys.__stdout__:
        # UTF-8 in every locale. And buffered even under -u, where a signal can cut a write short.
        sys.stdout = open(1, "w", encoding="utf-8", closefd=False)  # noqa: SIM115
    try:
        try:
            return _dispatch(arguments)
        finally:
            sys.stdout.flush()
    except (InputError, ClusterError, MissingExtraError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # What is still buffered cannot be written either, and Python would say so on leaving.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 0
        print(f"error: {error}", file=sys.stderr)
        return 2


def _dispatch(arguments: list[str]) -> int:
    # Loading Click takes longer than solving 45 MB, so the plain `solve` does without it.
    if arguments[:1] == ["solve"] and len(arguments) <= 2:
        file = arguments[1] if arguments[1:] else "-"
        if file == "-" or not file.startswith("-"):
            from ._cli.solve import print_answers

            print_answers(file, "fast")
            return 0

    from ._cli.commands import run

    return run(arguments)


if __name__ == "__main__":
    sys.exit(main())
