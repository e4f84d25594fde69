"""Searches the audit trail on behalf of an admin, from a query string."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

from handrail.moments import read_moment_or_age
from handrail.policy.admins import Admin
from handrail.server.admin.access import may_read, record_for, tenants_for
from handrail.server.worker import Worker
from handrail.store.audit import Search
from handrail.store.record import Record
from handrail.verdicts import Verdict


@dataclass(frozen=True)
class Filters:
    tenant: str = ""
    verdict: Literal["", Verdict] = ""
    status: str = ""
    key: str = ""
    user: str = ""
    finding: str = ""
    text: str = ""
    since: str = ""
    until: str = ""
    before: str = ""


def matching(
    worker: Worker, admin: Admin, filters: Filters, *, oldest_first: bool = False
) -> Iterator[Record]:
    """Mistakes are raised here, and not once a response has begun."""
    if filters.before:
        record_for(worker, admin, filters.before)
    words = (
        filters.verdict,
        filters.status,
        filters.key,
        filters.user,
        filters.finding,
        filters.text,
    )
    verdict, status, key, user, finding, text = (word.strip()[:500] for word in words)
    period = read_moment_or_age(filters.since), read_moment_or_age(filters.until)
    tenants = tenants_for(worker, admin, filters.tenant)
    search = Search(tenants, verdict, status, key, user, finding, text, *period, filters.before)
    return filter(partial(may_read, admin), worker.audit.find(search, oldest_first=oldest_first))
