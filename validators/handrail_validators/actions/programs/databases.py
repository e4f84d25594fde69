"""Database clients, and the SQL that they are given."""

from collections.abc import Iterator

from handrail_validators.actions.programs.table import Reader, Row, table
from handrail_validators.actions.steps import Command, Script, Step, Stream


def _client(options: str = "", files: str = "", after_operands: int | None = None) -> Reader:
    """SQL comes in `options`, in `files`, on standard input, or after the first operands."""

    def read(command: Command) -> Iterator[Step]:
        place = command.place
        lines = command.values(options)
        if after_operands is not None:
            lines += command.operands(f"{options} -separator")[after_operands:]
        sources = [*map(Stream, lines), command.stdin]
        sources += [place.files.get(place.path(name)) for name in command.values(files)]
        for source in sources:
            if source and source.text:
                yield Script("sql", source, place)

    return read


PROGRAMS: dict[str, Reader] = {
    "psql pgcli": _client("-c --command", "-f --file"),
    "mysql mariadb mycli cqlsh cockroach": _client("-e --execute"),
    "sqlite3 sqlite duckdb": _client("-cmd -c", after_operands=1),
    "sqlcmd snowsql clickhouse-client": _client("-Q -q --query", "-i -f"),
    "dropdb": table(Row("", "delete the database")),
    "mysqladmin": table(Row("drop", "delete the database")),
}
