"""On PostgreSQL a tenant's writes take turns, and other tenants do not wait for them."""

import asyncio
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import timedelta

import pytest

from handrail.policy.model import Profile
from handrail.store import locks, tallies
from handrail.store.approvals import ApprovalStore, new_approval
from handrail.store.audit import AuditTrail, Search
from handrail.store.columns import now
from handrail.store.database import Database, StoreError
from handrail.store.policies import InForce, PolicyStore
from handrail.store.record import Record
from handrail.store.recorder import Recorder
from handrail.store.responses import ResponseStore
from handrail.store.retention import purge_expired
from handrail.store.sessions import Session, SessionStore
from handrail.store.verification import verify


@pytest.fixture
def replica(postgresql):
    with ExitStack() as stack:
        yield lambda: stack.enter_context(closing(Database(postgresql)))


def exchange(name, tenant):
    return Record(name, tenant, "completed", "pass", {"key": "app", "usage": {"input_tokens": 1}})


def claim(database, tenant):
    return ApprovalStore(database).claim(new_approval(tenant, ("digest", "app"), "batch", {}, 60))


def approve(database, tenant):
    approval = claim(database, tenant)[0].id
    ApprovalStore(database).decide(approval, "approve", by="root", may=lambda _: True)


def test_a_locked_tenant_holds_up_no_other(replica):
    database, other = replica(), replica()

    async def commit():
        recorder = Recorder(database)
        with other.writing("slow"):
            slow = asyncio.gather(*(recorder.commit(exchange(n, "slow")) for n in ("s1", "s2")))
            await asyncio.gather(recorder.commit(exchange("q1", "quick")))  # In the same group.
            await recorder.commit(exchange("q2", "quick"))
            approve(database, "quick")
            PolicyStore(database).take_up({"quick": InForce({None: Profile()})})
            SessionStore(database).open(Session("admin"), {})
            assert not slow.done()
        await recorder.drain()
        await slow

    asyncio.run(commit())
    results = [verify(database, tenant) for tenant in ("slow", "quick")]
    assert [(result.checked, result.problem) for result in results] == [(2, None), (4, None)]


def test_a_tenant_that_stays_locked_fails_alone_and_the_gap_is_on_record(replica, monkeypatch):
    monkeypatch.setattr(locks, "_TIME_OUTS", "set_config('lock_timeout', '50ms', true)")
    recorder = Recorder(database := replica())

    async def commit():
        with pytest.raises(StoreError, match="lock timeout"):
            await recorder.commit(exchange("lost", "slow"))
        await recorder.commit(exchange("kept", "quick"))

    with replica().writing("slow"):
        asyncio.run(commit())
    recorder.probe()
    found = [(record.tenant, record.status) for record in AuditTrail(database).find(Search())]
    assert found == [("*", "store_recovered"), ("quick", "completed")]


def test_a_record_does_not_fail_with_an_earlier_one_that_gave_up_on_the_lock(replica, monkeypatch):
    monkeypatch.setattr(locks, "_TIME_OUTS", "set_config('lock_timeout', '1s', true)")
    recorder = Recorder(database := replica())

    async def commit():
        with replica().writing("slow"):
            early = asyncio.create_task(recorder.commit(exchange("early", "slow")))
            await asyncio.sleep(0.7)
            late = asyncio.create_task(recorder.commit(exchange("late", "slow")))
            with pytest.raises(StoreError):
                await early
        await late

    asyncio.run(commit())
    assert [record.id for record in AuditTrail(database).find(Search())] == ["late"]


@pytest.mark.parametrize(("first", "second"), [((), ("acme",)), (("acme",), ())])
def test_the_whole_stores_lock_and_a_tenants_exclude_each_other(
    replica, monkeypatch, first, second
):
    one, two = replica(), replica()
    monkeypatch.setattr(locks, "_TIME_OUTS", "set_config('lock_timeout', '50ms', true)")
    with one.writing(*first), pytest.raises(StoreError, match="lock timeout"), two.writing(*second):
        pass


def test_thousands_of_tenants_can_be_locked_at_once(replica):
    tenants = [f"tenant{n}" for n in range(20_000)]
    with (
        replica().writing(*tenants),
        replica().writing_some(["tenant7"], wait=False) as (_, locked),
    ):
        assert locked == {"tenant7"}


@pytest.mark.parametrize("isolation", ["read committed", "serializable"])
def test_racing_replicas_keep_each_chain_and_use_each_approval_once(replica, postgresql, isolation):
    tenants, rounds = [f"tenant{n}" for n in range(6)], 8
    with (database := replica()).writing() as connection:
        name = postgresql.rpartition("/")[2]
        setting = f"ALTER DATABASE {name} SET default_transaction_isolation = '{isolation}'"
        connection.exec_driver_sql(setting)
    for tenant in tenants:
        approve(database, tenant)

    async def serve(database, seed):
        recorder, chance, used = Recorder(database), random.Random(seed), []

        async def client(tenant):
            responses = ResponseStore(database, tenant, timedelta(0))  # So purges meet these rows.
            for n in range(rounds):
                items = responses.saving_items({key: {} for key in chance.sample("abcdef", 6)})
                await recorder.commit(exchange(f"{seed}-{tenant}-{n}", tenant), items)

        def chores():
            for tenant in chance.sample(tenants, 6):
                if claim(database, tenant)[1]:
                    used.append(tenant)
                purge_expired(database)
                with database.writing(*chance.sample(tenants, chance.randrange(4))):
                    pass

        await asyncio.gather(asyncio.to_thread(chores), *map(client, tenants))
        return used

    with ThreadPoolExecutor(3) as pool:
        used = pool.map(asyncio.run, [serve(replica(), seed) for seed in range(3)])
        assert sorted(tenant for each in used for tenant in each) == tenants
    for tenant in tenants:
        result, since = verify(database, tenant), now() - timedelta(hours=2)
        assert (result.checked, result.problem) == (1 + 3 * rounds, None)
        assert tallies.tokens_since(database, tenant, since) == {"app": 3 * rounds}
