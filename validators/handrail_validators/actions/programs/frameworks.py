"""Frameworks and migration tools, whose resets contain neither `rm` nor `DROP`."""

import re
from collections.abc import Iterator

from handrail_validators.actions.effects import Loss, grave
from handrail_validators.actions.programs.table import Reader, Row, table, together
from handrail_validators.actions.steps import Command, Language, Script, Step

_ENVIRONMENTS = ("RAILS_ENV", "MIX_ENV")  # These frameworks keep a database just for tests.
_EMPTIES_A_MODEL = re.compile(r"\b([A-Z]\w*+)(?:(?:\.all)?\.de(?:lete|stroy)_all|::truncate)\b")
_MIGRATE = "Write a migration that keeps the data."


def _resets(*subcommands: str) -> Reader:
    rows = [Row(words, "empty the database", safer=_MIGRATE) for words in subcommands]
    read = table(*rows, rehearsal="--sql --show --plan")
    return lambda command: () if _is_for_tests(command) else read(command)


def _is_for_tests(command: Command) -> bool:
    variables = command.place.variables
    named = [*command.values("--env -e"), *(v for n in _ENVIRONMENTS for v in variables.get(n, ()))]
    return any(name in ("test", "testing") for name in named) or "RAILS_ENV=test" in command.words


def _console(language: Language, options: str) -> Reader:
    def read(command: Command) -> Iterator[Step]:
        if {"shell", "shell_plus", "dbshell", "execute"}.intersection(command.words):
            inner = "sql" if "dbshell" in command.words else language
            yield from (Script(inner, source, command.place) for source in command.sources(options))

    return read


_rails_task = _resets(
    "db:drop*|db:reset*|db:purge*|db:truncate_all|db:schema:load|db:migrate:reset|db:seed:replant"
)


def _whole_models(command: Command) -> Iterator[Step]:
    """`rails runner` and `artisan tinker`."""
    if {"runner", "r", "tinker"}.intersection(command.words) and not _is_for_tests(command):
        for model in _EMPTIES_A_MODEL.findall(" ".join(command.words)):
            yield grave("empty", "the table of", model, "Name the records.")


def _rails(command: Command) -> Iterator[Step]:
    if not _is_for_tests(command):
        for task in command.operands():
            yield from _rails_task(Command(["rails", task], command.place))


PROGRAMS: dict[str, Reader] = {
    "manage.py django-admin django": together(
        _resets("flush|reset_db|reset_schema", "migrate * zero"), _console("python", "-c --command")
    ),
    "rails rake": together(_rails, _whole_models),
    "artisan sail": together(
        _resets("migrate:fresh|migrate:reset|migrate:refresh|db:wipe"), _whole_models
    ),
    "console symfony": _resets(
        "doctrine:database:drop|doctrine:schema:drop|d:d:d|doctrine:fixtures:load"
    ),
    "prisma": together(
        _resets("migrate reset", "db push --force-reset --accept-data-loss"), _console("sql", "")
    ),
    "alembic": together(
        _resets("downgrade base"), table(Row("downgrade", "discard a migration", Loss.DOUBTFUL))
    ),
    "flask": _resets("db downgrade base"),
    "sequelize sequelize-cli": _resets("db:drop|db:migrate:undo:all"),
    "typeorm typeorm-ts-node-commonjs mikro-orm": _resets(
        "schema:drop|schema:fresh|migration:fresh"
    ),
    "knex": _resets("migrate:rollback --all"),
    "drizzle-kit": _resets("push --force"),
    "ace": _resets("migration:fresh|migration:reset|migration:refresh|db:wipe|db:truncate"),
    "mix": _resets("ecto.drop|ecto.reset"),
    "dotnet": _resets("ef database drop", "ef database update 0"),
    "flyway liquibase": _resets("clean|drop-all|dropAll"),
    "mvn mvnw gradle gradlew": _resets("flyway:clean|flywayClean|liquibase:dropAll"),
    "diesel sqlx": _resets("database|db reset|drop"),
    "dbmate migrate goose": _resets("drop|reset", "down -all"),
    "atlas": _resets("schema clean"),
    "wp drush": _resets("db reset|drop|clean", "site empty", "sql-drop|sql:drop"),
    "airflow": _resets("db reset"),
    "supabase": _resets("db reset", "stop --no-backup", "projects delete"),
}
