"""Database clients and queues, and what they are given to run."""

from collections.abc import Iterator

from handrail_validators.actions.effects import Effect, Loss, grave
from handrail_validators.actions.programs.table import Reader, Row, is_rehearsal, table, together
from handrail_validators.actions.steps import Command, Language, Script, Step, Stream


def _client(
    options: str = "", files: str = "", skip: int | None = None, language: Language = "sql"
) -> Reader:
    """SQL comes in `options`, in `files`, on standard input, or in the operands after `skip`."""

    def read(command: Command) -> Iterator[Step]:
        others = [command.place.file(name) for name in command.values(files)]
        if skip is not None:
            others += map(Stream, command.operands(f"{options} -separator")[skip:])
        sources = command.sources(options) + [other for other in others if other and other.text]
        yield from (Script(language, source, command.place) for source in sources)
        if not sources:
            yield Effect("run", "the program", command.program)

    return read


def _redis(command: Command) -> Iterator[Step]:
    lines = command.stdin.text.splitlines() if command.stdin and command.stdin.text else []
    for words in (command.rest("-h -p -a -n -u --user --pattern"), *map(str.split, lines)):
        name, keys = words[0].lower() if words else "", " ".join(words[1:])
        if name in ("flushall", "flushdb"):
            yield grave("empty", "the Redis database", safer="Delete keys by name.")
        elif name in ("del", "unlink"):
            loss = Loss.DOUBTFUL if "$(" in keys else Loss.NONE
            yield Effect("delete", "the keys", keys, "some", loss)


def _bq_query(command: Command) -> Iterator[Step]:
    if "query" in command.words and not is_rehearsal(command):
        yield from _client(skip=1)(command)


PROGRAMS: dict[str, Reader] = {
    "psql pgcli usql": _client("-c --command", "-f --file"),
    "mysql mariadb mycli cqlsh hive spark-sql": _client("-e --execute"),
    "cockroach trino presto beeline": _client("-e --execute"),
    "sqlite3 sqlite duckdb": _client("-cmd -c", skip=1),
    "sqlcmd snowsql snow clickhouse-client clickhouse": _client("-Q -q --query", "-i -f"),
    "sqlplus": _client(),
    "cypher-shell": _client("-u -p -a -d", "-f --file", skip=0),
    "mongo mongosh": _client("--eval", "-f --file", language="javascript"),
    "redis-cli valkey-cli keydb-cli": _redis,
    "bq": together(_bq_query, table(Row("rm", "delete the BigQuery data"))),
    "dropdb": table(Row("", "delete the database")),
    "pg_dropcluster": table(Row("", "delete the cluster")),
    "pg_resetwal": table(Row("", "discard the write-ahead log", unless="-n")),
    "pg_restore": table(Row("-c --clean", "overwrite the database", unless="-l -f")),
    "mongorestore mongoimport": table(
        Row("--drop", "overwrite the database"), rehearsal="--dryRun"
    ),
    "mysqladmin mariadb-admin": table(Row("drop", "delete the database")),
    "influx": table(Row("bucket|org delete", "delete the data"), Row("delete", "delete points")),
    "etcdctl": table(Row("del --prefix --from-key", "delete every key under")),
    "kafka-topics": table(Row("--delete", "delete the topic")),
    "kafka-delete-records": table(Row("", "delete records")),
    "rpk nats": table(Row("topic|stream|kv delete|rm|del|purge", "delete the messages of")),
    "rabbitmqctl rabbitmqadmin": table(
        Row("reset|force_reset|purge*|delete*", "delete the messages of")
    ),
    "celery": table(Row("purge", "delete every waiting task")),
}
