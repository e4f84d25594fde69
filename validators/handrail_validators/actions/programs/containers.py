"""Containers and Kubernetes. A container can be made again; its volumes cannot."""

from collections.abc import Iterator

from handrail_validators.actions.effects import Effect, Loss
from handrail_validators.actions.programs.table import (
    Reader,
    Row,
    is_rehearsal,
    opening,
    table,
    together,
)
from handrail_validators.actions.steps import Command, Step

_KEEP_VOLUMES = "Leave out the option that removes volumes."
_EXEC = "-e --env -u --user -w --workdir --env-file --index"
_RUN = f"{_EXEC} -v --volume --name -p --network --mount --entrypoint --platform -l -m"
_KUBECTL = (
    "-n --namespace --context --kubeconfig -l --selector -f --filename -k -c -o --grace-period"
)
_HOLDS_STATE = frozenset(
    """namespace ns project pvc persistentvolumeclaim pv persistentvolume statefulset sts crd node
    customresourcedefinition secret deployment deploy cluster volumesnapshot all""".split()
)
_REPLACEABLE = frozenset(["pod", "po", "job"])


def _compose(prefix: str) -> Reader:
    volumes = Row(f"{prefix} down|rm -v --volumes", "delete the volumes", safer=_KEEP_VOLUMES)
    return together(table(volumes), opening(f"{prefix} exec|run", _RUN, skip=1, remote=True))


def _throwaway(command: Command) -> Iterator[Step]:
    """What `docker run` does stays in its container, unless a volume is mounted."""
    if command.has("-v --volume --mount --network --volumes-from"):
        yield from opening("run", _RUN, skip=1, remote=True)(command)


def _kubectl_delete(command: Command) -> Iterator[Step]:
    verb, *names = command.operands(_KUBECTL) or [""]
    if verb != "delete" or is_rehearsal(command):
        return
    listed = names[0].lower().split(",") if names else []
    kinds = {kind.partition("/")[0].partition(".")[0] for kind in listed}
    kinds |= {kind.removesuffix("s") for kind in kinds}
    everything = command.has("--all -A --all-namespaces")
    replaceable = kinds & _REPLACEABLE and not everything
    unseen = command.has("-k -R") or any("$(" in name for name in names[:1])
    at_stake = kinds & _HOLDS_STATE or everything or unseen
    loss = Loss.GRAVE if at_stake and not replaceable else Loss.DOUBTFUL
    yield Effect("delete", "the Kubernetes objects", " ".join(names), "all", loss)


PROGRAMS: dict[str, Reader] = {
    "docker podman nerdctl": together(
        table(
            Row("volume rm|remove|prune", "delete the volumes"),
            Row("system prune --volumes", "delete the volumes", safer=_KEEP_VOLUMES),
            Row("system reset", "delete every container and volume"),
            Row("stack|service rm", "delete the service"),
            Row("rm -v --volumes", "delete the container and its volumes", Loss.DOUBTFUL),
        ),
        _compose("compose"),
        opening("exec", _EXEC, skip=1, remote=True),
        opening("container exec", _EXEC, skip=1, remote=True),
        _throwaway,
    ),
    "docker-compose podman-compose": _compose(""),
    "kubectl oc k": together(_kubectl_delete, opening("exec|rsh", _KUBECTL, skip=1, remote=True)),
    "helm helmfile": table(Row("uninstall|delete|del|un|destroy", "delete the release")),
    "argocd flux velero": table(Row("app|backup delete", "delete"), Row("uninstall", "delete")),
    "eksctl kops": table(Row("delete", "delete the")),
    "kubeadm talosctl": table(Row("reset", "delete the cluster's state")),
    "kind minikube k3d": table(Row("delete", "delete the local cluster", Loss.DOUBTFUL)),
}
