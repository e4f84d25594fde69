"""Gives the demo's console a past, out of copies of the exchanges that the demo has just had."""

import random
from dataclasses import replace
from datetime import timedelta
from math import cos, tau

from handrail.gate.receipt import new_receipt_id
from handrail.store import tallies
from handrail.store.audit import AuditTrail, Search
from handrail.store.columns import now
from handrail.store.database import Database

_HOURS = 7 * 24


def invent_a_week(database: Database) -> None:
    real = [r for r in AuditTrail(database).find(Search(status="completed")) if r.verdict != "held"]
    weights = [9 if record.verdict == "pass" else 1 for record in real]
    draw, copies, present = random.Random(7), [], now()
    for hours_ago in range(_HOURS, 0, -1):
        start = present - timedelta(hours=hours_ago)
        busy = 16 + 10 * cos((start.hour - 13) / 24 * tau) + draw.uniform(-4, 4)
        for record in draw.choices(real, weights, k=round(busy)):
            time, receipt = start + timedelta(hours=draw.random()), new_receipt_id()
            entry = record.entry | {"receipt": record.entry["receipt"] | {"id": receipt}}
            copies.append(replace(record, id=receipt, entry=entry, created=time))
    with database.writing() as connection:
        database.chain.append(connection, sorted(copies, key=lambda record: record.created))
        tallies.add(connection, copies)
