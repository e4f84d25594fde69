"""Tells the store which policies and keys have come into force on this worker."""

import threading
from collections.abc import Mapping

from handrail.policy.admins import Admin
from handrail.policy.keys import Credential
from handrail.policy.tenants import Tenants
from handrail.store.policies import InForce, PolicyStore
from handrail.store.record import EVERY_TENANT


class Changes:
    """Only its own changes, so that replicas whose files differ for a while do not take turns."""

    def __init__(self, store: PolicyStore, tenants: Tenants, admins: Mapping[str, Admin]) -> None:
        self._store, self._tenants = store, tenants
        self._admins = InForce(
            {}, dict(_described(d, admin.name, admin) for d, admin in admins.items())
        )
        self._recorded: dict[str, InForce] = {}
        self._seen: object = None
        self._lock = threading.Lock()

    def record(self) -> None:
        """Raises StoreError, and then tries again at the next call."""
        with self._lock:
            if (callers := self._tenants.callers) is self._seen:
                return
            keys: dict[str, dict[str, dict[str, object]]] = {}
            for digest, caller in callers.items():
                keys.setdefault(caller.tenant, {}).update(
                    [_described(digest, caller.key.label, caller.key)]
                )
            current = {
                name: InForce(tenant.profiles, keys.get(name, {}))
                for name, tenant in self._tenants.in_force.items()
            } | {EVERY_TENANT: self._admins}
            known = self._recorded or self._store.retention()
            gone = dict.fromkeys(known.keys() - current.keys(), InForce())
            changed = {
                name: now for name, now in current.items() if now != self._recorded.get(name)
            }
            self._store.take_up(changed | gone)
            self._recorded, self._seen = current, callers


def _described(digest: str, name: str, key: Credential) -> tuple[str, dict[str, object]]:
    return digest[:12], key.model_dump(mode="json", exclude={"key"}) | {"name": name}
